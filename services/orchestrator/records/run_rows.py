"""Runs and tool calls as the ledger holds them."""

from datetime import datetime
from typing import Literal, TypeVar
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor, Party
from counterfoil_contracts.artifact_store import File, Origin
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.models import Model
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
from counterfoil_contracts.refusals import NotFound, Problem
from counterfoil_contracts.services import PATROL
from counterfoil_contracts.values import Blob
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work
from orchestrator.records.checkpoints import Checkpoint
from orchestrator.tables import runs, tool_calls

_BY_ID = runs.select().where(runs.c.id == sa.bindparam("run"))


Row = TypeVar("Row", bound="RunRow")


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
    checkpoint: Checkpoint | None = None
    revoked: bool = False
    closed_at: datetime | None = None

    def was_asked_by(self, actor: Actor) -> bool:
        """As its account, or as the administrator who acted for that."""
        return actor.id in (self.account_id, self.acted_by and self.acted_by.id)

    def marked_answer(self) -> Text:
        """For plain text, where only a label can tell where a model's words begin."""
        answer, words = self.result.answer, self.result.model_words
        if not words:
            return answer
        statement = answer.render(self.language).removesuffix(words).rstrip()
        label = Text("In the words of the language model")
        return Text.lines([statement, Text("{label}: {value}", label=label, value=words)])


class CallRow(ToolCall):
    run_id: UUID
    expected_version: int | None
    dispatched: bool
    remote_task_id: str | None = None
    answered: bool = False
    status: CallStatus = "running"
    origins: tuple[Origin, ...] = ()
    files: tuple[File, ...] = ()
    summary: Text | None = None

    @property
    def may_have_written(self) -> bool:
        return self.dispatched and self.permission_level != "read"


async def insert(db: Db, run: RunRow) -> None:
    await db.execute(runs.insert(), dict(run))


async def find(db: Db, run_id: UUID) -> RunRow | None:
    return await db.first(RunRow, _BY_ID, {"run": run_id})


async def load(db: Db, run_id: UUID) -> RunRow:
    if run := await find(db, run_id):
        return run
    raise LookupError(f"no run {run_id}")


async def load_call(db: Db, call_id: UUID) -> CallRow:
    if row := await db.first(CallRow, tool_calls.select().filter_by(id=call_id)):
        return row
    raise NotFound(Text("You have no tool call {id}.", id=call_id))


async def calls_of(db: Db, run_id: UUID) -> list[CallRow]:
    return await db.all(CallRow, tool_calls.select().filter_by(run_id=run_id).order_by("id"))


async def lock(db: Db, run_id: UUID) -> None:
    """Whoever changes both a run and its confirmations locks the run first."""
    await db.execute(sa.select(runs.c.id).filter_by(id=run_id).with_for_update(key_share=True))


async def open_family(db: Db, run_id: UUID) -> list[RunRow]:
    """Those of a run and its descendants that are still running, the youngest first."""
    family = runs.select().where(sa.or_(runs.c.id == run_id, descends_from(run_id)))
    return await db.all(RunRow, family.filter_by(status="running").order_by(runs.c.id.desc()))


def require_visible(run: Row | None, run_id: UUID, work: Work) -> Row:
    if run is None or not _may_see(run, work.actor, work.sender):
        raise NotFound(Text("You have no run {id}.", id=run_id))
    return run


def _may_see(run: RunRow, actor: Actor, sender: str) -> bool:
    if sender == PATROL:
        return run.sender == PATROL and run.account_id == actor.id
    return run.account_id == actor.id or actor.holds("admin")


def descends_from(run_id: UUID) -> sa.ColumnElement[bool]:
    """The first clause lets PostgreSQL use the partial index."""
    return sa.and_(runs.c.ancestors != sa.text("'{}'"), runs.c.ancestors.contains([run_id]))
