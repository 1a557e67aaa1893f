"""The tool `run_python`."""

import asyncio
import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any

from pydantic import Field

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.calls import ToolFailed
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.object_cleanup import DeleteObjects
from counterfoil_skills import Call, Reply, Tool, tool
from orchestrator.calls import results
from orchestrator.calls.call import RecordedCall
from orchestrator.records import run_rows
from orchestrator.registry.office import OFFICE
from orchestrator.sandbox import workspace
from orchestrator.tables import runs


class PythonOutput(Model):
    stdout: str
    stderr: str
    files: dict[str, int] = Field(description="The workspace's first 100 files, with their sizes")


def _reply(output: PythonOutput) -> Reply:
    return Reply(answer=output.stdout or ", ".join(output.files))


@tool(level="draft_write", reply=_reply)
async def run_python(code: Annotated[str, Field(max_length=1_000_000)], call: Call) -> PythonOutput:
    """Runs Python 3, with no network. It has the standard library and openpyxl. Files written to
    the current folder are kept for later calls and for export_file. /tmp/results.json lists this
    run's tool results as {id, tool, output, receipts}: read figures there, don't retype them.
    """
    call = RecordedCall.of(call)
    run = await run_rows.load(call.reads, call.run.id)
    before = run.workspace
    earlier = [results.shown_to_a_model(call, row) for row in await results.stored(call)]
    files_before = await workspace.fetch(call.work, before)
    async with call.state.folders.copy_of(
        run.route.chosen if run.route.lob == OFFICE else None
    ) as skill:
        executed = await call.state.sandbox.run(code, files_before, earlier, skill)
    printed = executed.printed
    if printed.exit_code:
        raise ToolFailed(
            Text(
                "The code ended with {exit_code}, and the workspace is as it was before.\n{stderr}",
                exit_code=printed.exit_code,
                stderr=printed.stderr[-2000:],
            )
        )
    listed = await asyncio.to_thread(workspace.sizes, executed.workspace)
    after = await call.work.objects.own.put(str(new_id()), io.BytesIO(executed.workspace))

    key = runs.c.workspace["key"].as_string()
    unchanged = runs.update().filter_by(id=call.run.id)
    unchanged = unchanged.where(key.is_not_distinct_from(before and before.key))
    if not (await call.db.execute(unchanged.values(workspace=after))).rowcount:
        raise ToolFailed(Text("Another call changed the workspace meanwhile. Run the code again."))
    if before:
        call.start(DeleteObjects(keys=(before.key,)))
    files = dict(islice(listed.items(), 100))
    return PythonOutput(stdout=printed.stdout, stderr=printed.stderr, files=files)


def with_packages(names: Sequence[str]) -> Tool[Any, PythonOutput]:
    """The tool, with a description that names the operator's further packages."""
    listed = ", ".join(("openpyxl", *names))
    return replace(run_python, description=run_python.description.replace("openpyxl", listed))
