"""The tool `run_python`."""

import asyncio
import io
from itertools import islice

from pydantic import Field

from counterfoil_contracts.messages import Model
from counterfoil_contracts.orchestrator.calls import ToolFailed
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.object_cleanup import DeleteObjects
from counterfoil_text.data_files import data_file
from orchestrator.runs import rows
from orchestrator.tables import runs
from orchestrator.tool import Arguments, Call, Reply, Tool
from orchestrator.workspace import files, results


class Program(Arguments):
    code: str = Field(max_length=1_000_000)


class Ran(Model):
    stdout: str
    stderr: str
    files: dict[str, int] = Field(description="The workspace's first 100 files, with their sizes")


async def _run(program: Program, call: Call) -> Ran:
    turn, work = call.turn, call.work
    before = (await rows.load(work.reads, turn.run.id)).workspace
    earlier = [results.shown_to_a_model(turn, row) for row in await results.stored(turn)]
    executed = await turn.state.sandbox.run(program.code, await files.fetch(work, before), earlier)
    printed = executed.printed
    if printed.exit_code:
        raise ToolFailed(
            f"The code ended with {printed.exit_code}, and the workspace is as it was before.\n"
            f"{printed.stderr[-2000:]}"
        )
    listed = await asyncio.to_thread(files.sizes, executed.workspace)
    after = await work.objects.own.put(str(new_id()), io.BytesIO(executed.workspace))

    unchanged = runs.c.workspace["key"].as_string().is_not_distinct_from(before and before.key)
    keep = runs.update().where(runs.c.id == turn.run.id, unchanged).values(workspace=after)
    if not (await work.db.execute(keep)).rowcount:
        raise ToolFailed("Another call changed the workspace meanwhile. Run the code again.")
    if before:
        work.start(DeleteObjects(keys=(before.key,)))
    return Ran(
        stdout=printed.stdout, stderr=printed.stderr, files=dict(islice(listed.items(), 100))
    )


run_python = Tool(
    "run_python",
    data_file("orchestrator.workspace", "run_python.md"),
    "draft_write",
    Program,
    Ran,
    _run,
    tell=lambda ran, _: Reply(answer=ran.stdout or ", ".join(ran.files)),
)
