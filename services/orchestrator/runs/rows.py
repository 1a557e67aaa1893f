"""Runs and tool calls as the ledger holds them."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor, Party
from counterfoil_contracts.artifact_store import File, Origin
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.messages import Model
from counterfoil_contracts.orchestrator.runs import (
    CallStatus,
    Json,
    Level,
    Parse,
    Result,
    ReviewAction,
    RouteRecord,
    RunContext,
    RunStatus,
    Source,
    ToolCall,
)
from counterfoil_contracts.refusals import Problem
from counterfoil_contracts.services import PATROL
from counterfoil_contracts.values import Blob
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.telemetry import carrier, trace_id
from counterfoil_runtime.work import Context
from orchestrator.state import Orchestrator
from orchestrator.tables import runs

_BY_ID = runs.select().where(runs.c.id == sa.bindparam("run"))


class RunRow(Model):
    id: UUID
    account_id: UUID
    requested_by: UUID
    sender: str
    language: Language
    budget: int
    trace: dict[str, str]
    trace_id: str | None
    started_at: datetime
    acted_by: Party | None = None
    conversation_id: UUID | None = None
    ancestors: tuple[UUID, ...] = ()
    task_id: UUID | None = None
    agent_key_id: UUID | None = None
    source: Source = "user_message"
    message: str = ""
    context: RunContext = RunContext()
    review_action: ReviewAction | None = None
    review_form_values: Json | None = None
    status: RunStatus = "running"
    selected_agent: str | None = None
    permission_level: Level | Literal["forbidden"] = "read"
    parse: Parse | None = None
    route: RouteRecord = RouteRecord()
    result: Result = Result()
    error: Problem | None = None
    used: int = 0
    reserved: int = 0
    tokens: int = 0
    workspace: Blob | None = None
    revoked: bool = False
    closed_at: datetime | None = None


class CallRow(ToolCall):
    run_id: UUID
    expected_version: int | None
    dispatched: bool
    answered: bool = False
    status: CallStatus = "running"
    origins: tuple[Origin, ...] = ()
    files: tuple[File, ...] = ()


def new_run(context: Context[Orchestrator], id: UUID, account_id: UUID, /, **given: Any) -> RunRow:
    settings = context.state.settings
    usual = {"language": settings.language, "budget": settings.run_tool_calls}
    return RunRow(
        id=id,
        account_id=account_id,
        requested_by=context.actor.id,
        sender=context.sender,
        trace=carrier(),
        trace_id=trace_id(),
        started_at=context.now,
        **usual | given,
    )


async def record(db: Db, run: RunRow) -> None:
    await db.execute(runs.insert(), dict(run))


async def find(db: Db, run_id: UUID) -> RunRow | None:
    return await db.first(RunRow, _BY_ID, {"run": run_id})


async def load(db: Db, run_id: UUID) -> RunRow:
    if run := await find(db, run_id):
        return run
    raise LookupError(f"no run {run_id}")


async def lock(db: Db, run_id: UUID) -> None:
    """Whoever changes both a run and its confirmations locks the run first."""
    await db.execute(sa.select(runs.c.id).filter_by(id=run_id).with_for_update(key_share=True))


def may_see(run: RunRow, actor: Actor, sender: str) -> bool:
    if sender == PATROL:
        return run.sender == PATROL and run.account_id == actor.id
    return run.account_id == actor.id or actor.holds("admin")


def descends_from(run_id: UUID) -> sa.ColumnElement[bool]:
    """The first clause is that of the index."""
    return sa.and_(runs.c.ancestors != sa.text("'{}'"), runs.c.ancestors.contains([run_id]))
