"""Blanks the answers, calls and notifications that were based on an erased day or snapshot."""

from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_jsonable_python
from sqlalchemy.dialects.postgresql import JSON, JSONB

from counterfoil_contracts.arr_ingest.days import DayErased
from counterfoil_contracts.arr_ingest.snapshots import SnapshotErased
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Result
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.object_cleanup import DeleteObjects
from counterfoil_runtime.work import Task, Work
from orchestrator.records import checkpoints
from orchestrator.tables import confirmations, notifications, run_origins, runs, tool_calls

feature = Feature()

# A run that had read the data before the erasure may write it down after.
_REPEAT_AFTER = (timedelta(seconds=30), timedelta(minutes=30))


class BlankAgain(Task):
    receipt_ids: tuple[str, ...]


async def blank_erased(event: DayErased | SnapshotErased, work: Work) -> None:
    await _blank(work, event.receipt_ids)
    for delay in _REPEAT_AFTER:
        work.start(BlankAgain(receipt_ids=event.receipt_ids), at=work.now + delay)


feature.on(DayErased)(blank_erased)
feature.on(SnapshotErased)(blank_erased)


@feature.works(BlankAgain)
async def blank_again(task: BlankAgain, lease: Lease) -> None:
    async with lease.step(last=True) as work:
        await _blank(work, task.receipt_ids)


async def _blank(work: Work, receipt_ids: tuple[str, ...]) -> None:
    erased = run_origins.c.receipt_id.in_(receipt_ids)
    resting = sa.select(run_origins.c.run_id).where(erased, ~run_origins.c.unread)
    note = Text("This answer rested on data that has since been erased.")
    held = sa.select(runs.c.workspace["key"].as_string()).where(runs.c.id.in_(resting))
    work.start(DeleteObjects(keys=tuple(filter(None, await work.db.values(held)))))
    await checkpoints.erase(work.db, resting)
    child = sa.func.cardinality(runs.c.ancestors) > 0  # its parent may have retyped figures for it
    for statement in (
        runs.update()
        .where(runs.c.id.in_(resting))
        .values(workspace=None, result=Result(answer=note)),
        runs.update().where(runs.c.id.in_(resting), child).values(message="", context={}),
        tool_calls.update()
        .where(tool_calls.c.run_id.in_(resting), tool_calls.c.status != "running")
        .values(request_json=None, response_json=None, summary=None),
        *(
            table.update()
            .where(run_id.in_(resting), table.c.error.is_not(None))
            .values(error=_with_detail(table.c.error, note))
            for table, run_id in ((tool_calls, tool_calls.c.run_id), (runs, runs.c.id))
        ),
        confirmations.update()
        .where(confirmations.c.run_id.in_(resting), confirmations.c.status != "pending")
        .values(arguments={}, summary=note),
        notifications.update().where(notifications.c.run_id.in_(resting)).values(body=note),
        # The conversation no longer holds the data, so it may go on and make files. An outside
        # agent still holds it, and so does a run under way: their exports stay refused.
        run_origins.delete().where(
            erased,
            run_origins.c.run_id.in_(
                sa.select(runs.c.id).where(
                    runs.c.status != "running", runs.c.agent_key_id.is_(None)
                )
            ),
        ),
    ):
        await work.db.execute(statement)


def _with_detail(error: sa.ColumnElement[Any], detail: Text) -> sa.ColumnElement[Any]:
    """An error may quote what failing code had read."""
    replaced = sa.literal({"detail": to_jsonable_python(detail)}, JSONB)
    return error.cast(JSONB).concat(replaced).cast(JSON)
