"""`counterfoil arr-worker`."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from pydantic import ValidationError

from counterfoil import Client
from counterfoil_contracts.arr_ingest.agents import AgentAnswer, ProgramInput
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.validation import invalid

app = typer.Typer(rich_help_panel="Agents")


@app.command()
def arr_worker(
    program_input: Annotated[typer.FileBinaryRead, typer.Argument(help="A file, or - for stdin.")],
    output_dir: Annotated[Path, typer.Option(file_okay=False)] = Path("arr-jobs"),
) -> None:
    """Take one job from its program input to its receipt over MCP, as an outside agent would."""
    try:
        job = ProgramInput.model_validate_json(program_input.read())
    except ValidationError as error:
        cause = invalid(error.errors()[:1]).detail
        raise InvalidRequest(Text("This is no program input: {cause}.", cause=cause)) from None
    output = (output_dir / f"{job.job_id}-{job.attempt_no}").absolute()
    with Client.from_environment() as client, TemporaryDirectory() as sources:
        client.accounts.me()
        answer = asyncio.run(_run(job, client, Path(sources), output))
    print(answer.model_dump_json(indent=2))
    raise typer.Exit(answer.status != "success")


async def _run(job: ProgramInput, client: Client, sources: Path, output: Path) -> AgentAnswer:
    from arr_ingest.agent.worker import run_job
    from counterfoil.mcp_connection import connect

    async with connect(client, sources) as gateway:
        return await run_job(job, gateway, output)
