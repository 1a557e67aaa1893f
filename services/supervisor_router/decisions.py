"""Routes a message, and keeps the decision."""

import logging
from datetime import timedelta
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.orchestrator.conversations import MessagesDeleted
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.supervisor_router.decisions import (
    Basis,
    Decision,
    GetDecision,
    ListDecisions,
    RecordedDecision,
    RouteMessage,
    Verdict,
)
from counterfoil_contracts.values import Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.language_model import ModelFailed
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.pools import ThreadPool
from counterfoil_runtime.retention import forget
from counterfoil_runtime.telemetry import trace_id
from counterfoil_runtime.work import Work
from supervisor_router import versions
from supervisor_router.deciding.situation import Situation
from supervisor_router.prompt import ask_model
from supervisor_router.routers import Fitted
from supervisor_router.state import State
from supervisor_router.tables import decisions
from supervisor_router.versions import Version

feature = Feature()
log = logging.getLogger(__name__)

_RECORD = decisions.insert()
_REASON_CHARACTERS = 300
_deciding = ThreadPool(4)


@feature.handles(RouteMessage)
async def route_message(command: RouteMessage, work: Work[State]) -> Decision:
    fitted = await work.state.routers.live(command.lob)
    situation = Situation.of(command.query, command.history)
    verdict, version = await _decide(fitted, situation, work.state), fitted.version
    urls = (card.url for card in version.definition.agents if card.name == verdict.agent)
    decision = Decision(
        **dict(verdict),
        decision_id=new_id(),
        lob=version.lob,
        version_no=version.version_no,
        sop_hash=version.sop_hash,
        agent_url=next(urls, None),
    )
    sender = {"account_id": work.actor.id, "acted_by": work.actor.acted_by}
    record = sender | {"decided_at": work.now, "trace_id": trace_id()}
    await work.db.execute(_RECORD, dict(decision) | dict(situation) | record)
    return decision


@feature.handles(GetDecision)
async def get_decision(query: GetDecision, work: Work[State]) -> RecordedDecision:
    return await recorded(work.db, query.decision_id, work.actor)


@feature.handles(ListDecisions)
async def list_decisions(query: ListDecisions, work: Work[State]) -> Page[RecordedDecision]:
    seen = readable(await versions.get(work.db, query.lob), work.actor)
    if query.outcome:
        seen = seen.filter_by(outcome=query.outcome)
    return await work.db.page(RecordedDecision, seen, decisions.c.decision_id, query.paging)


@feature.on(MessagesDeleted)
async def forget_deleted_messages(event: MessagesDeleted, work: Work[State]) -> None:
    await work.db.execute(decisions.delete().where(decisions.c.decision_id.in_(event.decision_ids)))


@feature.repeats(every=3600)
async def forget_old_decisions(lease: Lease[State]) -> None:
    """They hold what people wrote."""
    oldest = lease.now - timedelta(days=lease.state.settings.router_decision_days)
    await forget(lease, decisions, decisions.c.decided_at < oldest)


def readable(live: Version, reader: Actor) -> sa.Select[Any]:
    """A shipped LOB hears what people say to the assistant, which is as private as their runs."""
    of_lob = decisions.select().filter_by(lob=live.lob)
    if reader.holds("admin" if live.definition.shipment.agents else "routing"):
        return of_lob
    return of_lob.filter_by(account_id=reader.id)


async def recorded(db: Db, id: UUID, reader: Actor) -> RecordedDecision:
    if lob := await db.value(sa.select(decisions.c.lob).filter_by(decision_id=id)):
        wanted = readable(await versions.get(db, lob), reader).filter_by(decision_id=id)
        if found := await db.first(RecordedDecision, wanted):
            return found
    raise NotFound(f"There is no decision {id}.")


async def _decide(fitted: Fitted, situation: Situation, state: State) -> Verdict:
    verdict, close_call = await _deciding.run(fitted.router.decide, situation)
    wanted = close_call or state.settings.router_model_decides == "all"
    # The model is neither shown corrections nor offered a fallback, and so may not overrule them.
    fallbacks = {card.name for card in fitted.version.definition.agents if card.is_builtin}
    settled = verdict.basis.kind == "correction" or verdict.agent in fallbacks
    if state.model is None or not wanted or settled:
        return verdict
    try:
        opinion = await ask_model(state.model, fitted.version.definition, situation)
    except ModelFailed as failure:
        log.warning("decided without the language model: %s", failure)
        return verdict.model_copy(update={"degraded": True})
    candidates = verdict.candidates[: 2 if opinion.agent == "clarify" else None]
    verdict = fitted.router.verdict(situation, opinion.agent, Basis(kind="model"), candidates)
    reason = "".join(filter(str.isprintable, opinion.reason))[:_REASON_CHARACTERS]
    return verdict.model_copy(update={"reason": reason or verdict.reason})
