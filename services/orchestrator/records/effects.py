"""What runs have changed, read from the records of their calls and those of their children."""

from collections import defaultdict
from collections.abc import Collection
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Effect
from counterfoil_runtime.ledger import Db
from orchestrator.records.run_rows import CallRow
from orchestrator.tables import runs, tool_calls

WITHIN_THE_RUN = ("run_python", "start_child_run")
"""These change only a run's own workspace and children."""

_LISTED = 60
_CHARACTERS = 6000  # for all the summaries of a run, whose reply must fit in one message


class _Write(Effect):
    summary: Text | None  # type: ignore[assignment]
    run_id: UUID
    ancestors: tuple[UUID, ...]

    def effect(self, characters: int) -> Effect:
        summary = self.summary or Text("A call of {tool}", tool=self.tool)
        if self.status == "unknown":
            summary = Text("{call}, which may or may not have taken effect", call=summary)
        return Effect(**dict(self) | {"summary": summary.shortened(characters)})


def is_write(call: CallRow) -> bool:
    return call.permission_level != "read" and call.tool_name not in WITHIN_THE_RUN


async def of_run(db: Db, run_id: UUID) -> tuple[Effect, ...]:
    return (await of_runs(db, [run_id])).get(run_id, ())


async def of_runs(db: Db, run_ids: Collection[UUID]) -> dict[UUID, tuple[Effect, ...]]:
    """The last 60 of each run, which is all that a run with the default budget can have."""
    children = sa.and_(runs.c.ancestors != sa.text("'{}'"), runs.c.ancestors.overlap([*run_ids]))
    writes = (
        sa.select(
            tool_calls.c.id.label("call_id"),
            tool_calls.c.tool_name.label("tool"),
            *tool_calls.c["run_id", "status", "summary", "approved_by"],
            runs.c.ancestors,
        )
        .join(runs)
        .where(
            sa.or_(runs.c.id.in_(run_ids), children),
            tool_calls.c.permission_level != "read",
            tool_calls.c.status.in_(("succeeded", "unknown")),
            tool_calls.c.tool_name.not_in(WITHIN_THE_RUN),
        )
        .order_by(tool_calls.c.id.desc())
        .limit(_LISTED * len(run_ids))
    )
    by_run: defaultdict[UUID, list[_Write]] = defaultdict(list)
    for write in reversed(await db.all(_Write, writes)):
        for id in (*write.ancestors, write.run_id):
            by_run[id].append(write)
    return {
        id: tuple(write.effect(_CHARACTERS // min(len(made), _LISTED)) for write in made[-_LISTED:])
        for id, made in by_run.items()
    }
