"""What came before a run in its conversation."""

from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import Json, Parse, Result, RouteRecord, RunStatus
from counterfoil_runtime.ledger import Db
from orchestrator.records.run_rows import RunRow
from orchestrator.tables import conversations, runs

EXCHANGES = 8

_HELD = sa.or_(
    runs.c.conversation_id == conversations.c.id,
    runs.c.id == sa.any_(conversations.c.earlier_run_ids),
)
_EARLIER = (
    sa.select(*runs.c["id", "status", "message", "parse", "route", "result"], conversations.c.state)
    .join_from(conversations, runs, _HELD)
    .where(conversations.c.id == sa.bindparam("conversation"), runs.c.id < sa.bindparam("run"))
    .order_by(runs.c.id.desc())
    .limit(EXCHANGES)
)
_REMEMBER = (
    conversations.update()
    .where(conversations.c.id == sa.bindparam("conversation"))
    .values(state=conversations.c.state.concat(sa.bindparam("memories", type_=JSONB)))
)


class EarlierRun(Model):
    id: UUID
    status: RunStatus
    message: str
    parse: Parse | None
    route: RouteRecord
    result: Result

    @property
    def scenario(self) -> str | None:
        return self.parse.scenario if self.parse else None


@dataclass(frozen=True)
class ConversationHistory:
    exchanges: tuple[EarlierRun, ...] = ()
    """The oldest first."""
    memories: dict[str, Json] = field(default_factory=dict)

    @property
    def scenario(self) -> str | None:
        return next((e.scenario for e in reversed(self.exchanges) if e.scenario), None)

    @property
    def lob(self) -> str | None:
        return next((e.route.lob for e in reversed(self.exchanges) if e.route.lob), None)


async def before(db: Db, run: RunRow) -> ConversationHistory:
    if run.conversation_id is None:
        return ConversationHistory()
    found = (await db.execute(_EARLIER, {"conversation": run.conversation_id, "run": run.id})).all()
    exchanges = tuple(EarlierRun.model_validate(row._asdict()) for row in reversed(found))
    current = found[0].state if found else {}
    return ConversationHistory(exchanges, run.checkpoint.memories if run.checkpoint else current)


async def run_ids_before(db: Db, conversation_id: UUID, run_id: UUID) -> list[UUID]:
    ids = _EARLIER.with_only_columns(runs.c.id)
    return await db.values(ids.params(conversation=conversation_id, run=run_id))


async def remember(db: Db, run: RunRow, memories: dict[str, Any]) -> None:
    if run.conversation_id:
        changes = {"memories": memories, "language": run.language}
        await db.execute(_REMEMBER, {"conversation": run.conversation_id} | changes)


async def has_moved_on(db: Db, run: RunRow) -> bool:
    """Whether the run's agent has answered a later message, whose memory is the newer one."""
    later = sa.select(runs.c.id).where(
        runs.c.conversation_id == run.conversation_id,
        runs.c.id > run.id,
        runs.c.route["chosen"].as_string() == run.route.chosen,
    )
    return bool(run.conversation_id and await db.value(later.limit(1)))
