"""Finds who answers a message. The router decides, and the agent that it chooses may decline."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Json, Parse, RouteRecord
from counterfoil_contracts.refusals import NotFound, Refusal
from counterfoil_contracts.supervisor_router import decisions
from counterfoil_contracts.supervisor_router.decisions import Decision, RouteMessage
from counterfoil_contracts.validation import invalid
from counterfoil_skills import Fit, ParsedMessage, Skill
from orchestrator.agents import follow_ups
from orchestrator.agents.bids import Bidding
from orchestrator.agents.skill_parsers import parse_for, request_for
from orchestrator.calls.turn import RecordedTurn
from orchestrator.records.checkpoints import Route
from orchestrator.records.history import ConversationHistory
from orchestrator.registry import office
from orchestrator.registry.office import OFFICE

_ROUTED_CHARACTERS = 2000
_OFFICE_SECONDS = 25  # the router may be asking a model; after this it counts as down
_ROUTER_FIELDS = {"decision_id", "outcome", "agent", "reason", "candidates", "sop_hash", "degraded"}


@dataclass(frozen=True)
class RoutedMessage:
    way: Route
    skill: Skill | None = None
    parsed: ParsedMessage = ParsedMessage(Fit.NONE)  # noqa: RUF009

    @property
    def lob(self) -> str:
        return self.way.lob

    @property
    def decision(self) -> Decision | None:
        return self.way.decision

    @property
    def degraded(self) -> bool:
        return self.way.degraded

    @property
    def scenario(self) -> str | None:
        return self.way.skill or self.way.remote_agent

    @property
    def for_model(self) -> bool:
        """Whether a language model, if one is set, gets to answer first."""
        if self.lob != OFFICE or self.way.confirmation_ids or self.way.is_submission:
            return False
        return self.parsed.for_model or not self.skill

    def kept(self) -> Route:
        """Holds all that `route_again` needs to give this same result."""
        return self.way

    def parse(self) -> Parse:
        parsed, remote = self.parsed, self.way.remote_agent
        slots: Json = parsed.slots | follow_ups.slots_of(self.way)
        missing = ("choice",) if self.way.choices else parsed.missing_slots
        return Parse(
            scenario=self.scenario,
            intent="operate" if remote else parsed.intent,
            slots=slots,
            missing_slots=missing,
            clarification_required=not remote and (not parsed.intent or bool(missing)),
        )

    def route(self) -> RouteRecord:
        router = self.decision and self.decision.model_dump(mode="json", include=_ROUTER_FIELDS)
        reason = self.way.reason
        return RouteRecord(lob=self.lob, chosen=self.scenario, reason=reason, router=router)


async def route_message(turn: RecordedTurn, history: ConversationHistory) -> RoutedMessage:
    await _describe_attachments(turn)
    lob = (turn.request.context.lob or history.lob or OFFICE).strip().upper()
    if agreed := await follow_ups.confirmations_agreed_to(turn, history):
        reason = Text("The message agrees to something that waits for a confirmation.")
        return RoutedMessage(Route(lob=lob, reason=reason, confirmation_ids=agreed))
    if lob != OFFICE:
        decision = await _ask_router(turn, lob, history)
        remote: dict[str, Any] = {"remote_agent": decision.agent, "url": decision.agent_url}
        return RoutedMessage(Route(lob=lob, reason=decision.reason, decision=decision, **remote))
    bidding = Bidding(turn, history)
    route = await bidding.as_an_answer()
    if route is None and not turn.request.message.strip():
        route = await bidding.without_router()
    elif route is None and (decided := await _ask_office(turn, history)):
        route = await bidding.after(decided)
    elif route is None:
        route = (await bidding.without_router()).model_copy(update={"degraded": True})
    return await _follow(turn, history, route, bidding.parses.get(route.skill or ""))


async def route_again(
    turn: RecordedTurn, history: ConversationHistory, route: Route
) -> RoutedMessage:
    """Follows the route of a run's first start. The router is not asked."""
    await _describe_attachments(turn)
    return await _follow(turn, history, route)


async def _follow(
    turn: RecordedTurn,
    history: ConversationHistory,
    route: Route,
    parsed: ParsedMessage | None = None,
) -> RoutedMessage:
    turn.request = replace(turn.request, message=route.message or turn.request.message)
    if route.skill is None:
        return RoutedMessage(route)
    if (skill := turn.offers.skills.get(route.skill)) is None:
        raise NotFound(Text("The skill {name} is no longer installed.", name=route.skill))
    request = request_for(skill, turn.request, history)
    parsed = parsed or await parse_for(skill, request, route)
    if turn.state.model and not skill.chat and parsed.for_model:
        parsed = replace(parsed, needs=())  # the model may choose another of the skill's tools
    return RoutedMessage(route, skill, parsed)


async def _ask_office(turn: RecordedTurn, history: ConversationHistory) -> Decision | None:
    """None while the router is down."""
    with suppress(Refusal, TimeoutError):
        async with asyncio.timeout(_OFFICE_SECONDS):
            await office.ship_once(turn.context)
            return await _ask_router(turn, OFFICE, history)
    return None


async def _ask_router(turn: RecordedTurn, lob: str, history: ConversationHistory) -> Decision:
    """The router gets earlier messages but no answers, so its ledger holds no figure to erase."""
    before = tuple(
        decisions.Turn(text=earlier.message[:_ROUTED_CHARACTERS], agent=earlier.scenario)
        for earlier in history.exchanges
        if earlier.message.strip()
    )
    asked = {"lob": lob, "query": turn.request.message.strip()[:_ROUTED_CHARACTERS]}
    try:
        command = RouteMessage.model_validate(asked | {"history": before})
    except ValidationError as error:
        raise invalid(error.errors()) from None
    return await turn.context.ask(command, actor=turn.actor)


async def _describe_attachments(turn: RecordedTurn) -> None:
    ids = turn.request.context.attachment_ids
    for skill in turn.state.skills.values():
        if ids and skill.chat and skill.chat.describe_attachments:
            known = await skill.chat.describe_attachments(ids, turn)
            turn.request = replace(turn.request, attachments=(*turn.request.attachments, *known))
