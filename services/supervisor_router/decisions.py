"""Routes messages, and records, lists and deletes the decisions."""

import logging
from datetime import timedelta
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.conversations import MessagesDeleted
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.supervisor_router.decisions import (
    Basis,
    Decision,
    GetDecision,
    ListDecisions,
    RecordedDecision,
    RouteChoice,
    RouteMessage,
)
from counterfoil_contracts.values import Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.language_model import ModelFailed
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.pools import ThreadPool
from counterfoil_runtime.retention import delete_in_batches
from counterfoil_runtime.telemetry import trace_id
from counterfoil_runtime.work import Work
from counterfoil_text.language import language_of
from supervisor_router import versions
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.prompt import ask_model
from supervisor_router.routers import FittedLob
from supervisor_router.state import RouterState
from supervisor_router.tables import decisions
from supervisor_router.versions import StoredLobVersion

feature = Feature()
log = logging.getLogger(__name__)

_RECORD = decisions.insert()
_REASON_CHARACTERS = 300
_decision_threads = ThreadPool(4)


@feature.handles(RouteMessage)
async def route_message(command: RouteMessage, work: Work[RouterState]) -> Decision:
    fitted = await work.state.routers.live(command.lob)
    request = RoutingRequest.of(command.query, command.history)
    choice, version = await _decide(fitted, request, work.state), fitted.version
    urls = (card.url for card in version.definition.agents if card.name == choice.agent)
    decision = Decision(
        **dict(choice),
        decision_id=new_id(),
        lob=version.lob,
        version_no=version.version_no,
        sop_hash=version.sop_hash,
        agent_url=next(urls, None),
    )
    sender = {"account_id": work.actor.id, "acted_by": work.actor.acted_by}
    record = sender | {"decided_at": work.now, "trace_id": trace_id()}
    await work.db.execute(_RECORD, dict(decision) | dict(request) | record)
    return decision


@feature.handles(GetDecision)
async def get_decision(query: GetDecision, work: Work[RouterState]) -> RecordedDecision:
    return _in_message_language(await get_readable(work.db, query.decision_id, work.actor))


@feature.handles(ListDecisions)
async def list_decisions(query: ListDecisions, work: Work[RouterState]) -> Page[RecordedDecision]:
    seen = readable(await versions.get(work.db, query.lob), work.actor)
    if query.outcome:
        seen = seen.filter_by(outcome=query.outcome)
    page = await work.db.page(RecordedDecision, seen, decisions.c.decision_id, query.paging)
    if query.in_message_language:
        return Page(items=tuple(map(_in_message_language, page.items)), next=page.next)
    return page


@feature.on(MessagesDeleted)
async def forget_deleted_messages(event: MessagesDeleted, work: Work[RouterState]) -> None:
    await work.db.execute(decisions.delete().where(decisions.c.decision_id.in_(event.decision_ids)))


@feature.repeats(every=3600)
async def forget_old_decisions(lease: Lease[RouterState]) -> None:
    """Decisions hold users' messages, so they are kept for a limited time."""
    oldest = lease.now - timedelta(days=lease.state.settings.router_decision_days)
    await delete_in_batches(lease, decisions, decisions.c.decided_at < oldest)


def readable(live: StoredLobVersion, reader: Actor) -> sa.Select[Any]:
    """A default LOB routes the assistant's messages, so only `admin` reads other users' ones."""
    of_lob = decisions.select().filter_by(lob=live.lob)
    if reader.holds("admin" if live.definition.shipment.agents else "routing"):
        return of_lob
    return of_lob.filter_by(account_id=reader.id)


async def get_readable(db: Db, id: UUID, reader: Actor) -> RecordedDecision:
    if lob := await db.value(sa.select(decisions.c.lob).filter_by(decision_id=id)):
        wanted = readable(await versions.get(db, lob), reader).filter_by(decision_id=id)
        if found := await db.first(RecordedDecision, wanted):
            return found
    raise NotFound(Text("There is no decision {decision_id}.", decision_id=id))


def _in_message_language(decision: RecordedDecision) -> RecordedDecision:
    reason = decision.reason.render(language_of(decision.query))
    return decision.model_copy(update={"reason": Text.verbatim(reason)})


async def _decide(fitted: FittedLob, request: RoutingRequest, state: RouterState) -> RouteChoice:
    choice, close_call = await _decision_threads.run(fitted.router.decide, request)
    wanted = close_call or state.settings.router_model_decides == "all"
    # The model is neither shown corrections nor offered a fallback, and so may not overrule them.
    fallbacks = {card.name for card in fitted.version.definition.agents if card.is_builtin}
    settled = choice.basis.kind == "correction" or choice.agent in fallbacks
    if state.model is None or not wanted or settled:
        return choice
    seconds = state.settings.router_model_seconds
    try:
        answer = await ask_model(state.model, fitted.version.definition, request, seconds)
    except ModelFailed as failure:
        log.warning("decided without the language model: %s", failure)
        why = Text.sentences([choice.reason, failure.detail])
        return choice.model_copy(update={"degraded": True, "reason": why})
    candidates = choice.candidates[: 2 if answer.agent == "clarify" else None]
    choice = fitted.router.choice(answer.agent, Basis(kind="model"), candidates)
    reason = "".join(filter(str.isprintable, answer.reason))[:_REASON_CHARACTERS]
    return choice.model_copy(update={"reason": Text.verbatim(reason) or choice.reason})
