"""Records a new run and hands it to the executor."""

from typing import Any
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor, Party
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.refusals import Forbidden
from counterfoil_contracts.services import PATROL
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.telemetry import carrier, trace_id
from counterfoil_runtime.work import Context, Task, Work
from counterfoil_text.language import language_of
from orchestrator.records import run_rows
from orchestrator.records.run_rows import RunRow
from orchestrator.state import Orchestrator
from orchestrator.tables import preferences

_CHOSEN = sa.select(preferences.c.language).where(preferences.c.account_id == sa.bindparam("id"))


class ExecuteRun(Task):
    run_id: UUID


def new_run(context: Context[Orchestrator], id: UUID, account_id: UUID, /, **given: Any) -> RunRow:
    settings = context.state.settings
    defaults = {"language": settings.language, "budget": settings.run_tool_calls}
    return RunRow(
        id=id,
        account_id=account_id,
        requested_by=context.actor.id,
        sender=context.sender,
        trace=carrier(),
        trace_id=trace_id(),
        started_at=context.now,
        **defaults | given,
    )


async def launch(work: Work, run: RunRow) -> None:
    await run_rows.insert(work.db, run)
    work.start(ExecuteRun(run_id=run.id))


async def chosen_language(db: Db, account_id: UUID) -> Language | None:
    language: Language | None = await db.value(_CHOSEN, {"id": account_id})
    return language


def message_language(message: str, otherwise: Language) -> Language:
    """The first line decides, since what is pasted below it may be in any language."""
    return language_of(message.strip().partition("\n")[0], language_of(message, otherwise))


def acting_for(account_id: UUID, work: Work) -> Party | None:
    """Who acts for the account, or None if it acts for itself."""
    if work.sender == PATROL:
        return Actor.service(PATROL).party()
    if account_id == work.actor.id:
        return None
    if work.actor.kind == "agent":
        raise Forbidden(Text("An agent's key can't act for another account. Use a person's key."))
    return work.actor.party()
