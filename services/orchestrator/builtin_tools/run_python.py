"""The tool `run_python`."""

import asyncio
import io
from itertools import islice
from typing import Annotated

from pydantic import Field

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.calls import ToolFailed
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.object_cleanup import DeleteObjects
from counterfoil_skills import Call, Reply, tool
from orchestrator.calls import results
from orchestrator.calls.call import RecordedCall
from orchestrator.records import run_rows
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
    """Runs Python 3, with the standard library and no network, in this run's workspace
    (/workspace, the current folder). Files written there are kept for later calls, but nobody gets
    one until export_file exports it. /tmp/results.json holds this run's earlier tool results, as a
    list of {id, tool, output, receipts}: read figures from there instead of retyping them. Gives
    what the code printed, and the workspace's files.
    """
    call = RecordedCall.of(call)
    before = (await run_rows.load(call.reads, call.run.id)).workspace
    earlier = [results.shown_to_a_model(call, row) for row in await results.stored(call)]
    executed = await call.state.sandbox.run(code, await workspace.fetch(call.work, before), earlier)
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
