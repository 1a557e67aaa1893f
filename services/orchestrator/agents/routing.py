"""Chooses the skill or the remote agent for a message, by the router and the skills' parsers."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from pydantic import ValidationError

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Parse, RouteRecord
from counterfoil_contracts.refusals import NotFound, Refusal
from counterfoil_contracts.supervisor_router import decisions
from counterfoil_contracts.supervisor_router.decisions import Decision, RouteMessage
from counterfoil_contracts.validation import invalid
from counterfoil_skills import Fit, ParsedMessage, Request, Skill
from orchestrator.agents.skill_parsers import parse_all
from orchestrator.calls.turn import RecordedTurn
from orchestrator.records.checkpoints import Route
from orchestrator.records.history import ConversationHistory
from orchestrator.registry.office import OFFICE

_ROUTED_CHARACTERS = 2000
_OFFICE_SECONDS = 25  # the router may be asking a model; after this the skills decide alone
_ROUTER_FIELDS = {"decision_id", "outcome", "agent", "reason", "candidates", "sop_hash", "degraded"}


@dataclass(frozen=True)
class RoutedMessage:
    lob: str
    reason: Text
    decision: Decision | None = None
    skill: Skill | None = None
    parsed: ParsedMessage = ParsedMessage(Fit.NONE)  # noqa: RUF009
    degraded: bool = False

    @property
    def scenario(self) -> str | None:
        if self.skill:
            return self.skill.name
        remote = self.decision and (self.lob != OFFICE or self.decision.agent_url)
        return self.decision.agent if self.decision and remote else None

    def kept(self) -> Route:
        """Holds all that `route_again` needs to give this same result."""
        return Route(**vars(self) | {"skill": self.skill and self.skill.name})

    def parse(self) -> Parse:
        parsed, remote = self.parsed, self.scenario and not self.skill
        return Parse(
            scenario=self.scenario,
            intent="operate" if remote else parsed.intent,
            slots=parsed.slots,
            missing_slots=parsed.missing_slots,
            clarification_required=not remote and (not parsed.intent or bool(parsed.missing_slots)),
        )

    def route(self) -> RouteRecord:
        router = self.decision and self.decision.model_dump(mode="json", include=_ROUTER_FIELDS)
        return RouteRecord(lob=self.lob, chosen=self.scenario, reason=self.reason, router=router)


def request_for(skill: Skill, request: Request, history: ConversationHistory) -> Request:
    memory = history.memories.get(skill.name, {})
    before = history.memories.get(history.scenario or "", {})
    return replace(
        request, memory=memory, follows=history.scenario == skill.name, previous_memory=before
    )


async def route_message(turn: RecordedTurn, history: ConversationHistory) -> RoutedMessage:
    await _describe_attachments(turn)
    request, skills = turn.request, turn.offers.skills
    lob = (request.context.lob or history.lob or OFFICE).strip().upper()
    if lob != OFFICE:
        remote = await _ask_router(turn, lob, history)
        return RoutedMessage(lob, remote.reason, remote)
    decision, routed = None, bool(request.message.strip()) and not request.review_action
    if routed:
        with suppress(Refusal, TimeoutError):
            async with asyncio.timeout(_OFFICE_SECONDS):
                decision = await _ask_router(turn, lob, history)
    if decision and decision.agent_url:
        return RoutedMessage(lob, decision.reason, decision)
    requests = {name: request_for(skill, request, history) for name, skill in skills.items()}
    parses = await parse_all(skills, requests)
    name, reason = _choose(decision, parses, skills, history.scenario)
    found = RoutedMessage(lob, reason, decision, degraded=routed and decision is None)
    return replace(found, skill=skills[name], parsed=parses[name]) if name else found


async def route_again(
    turn: RecordedTurn, history: ConversationHistory, route: Route
) -> RoutedMessage:
    """Follows the route of a run's first start. The router is not asked."""
    await _describe_attachments(turn)
    found = RoutedMessage(route.lob, route.reason, route.decision, degraded=route.degraded)
    if route.skill is None:
        return found
    if (skill := turn.offers.skills.get(route.skill)) is None:
        raise NotFound(Text("The skill {name} is no longer installed.", name=route.skill))
    request = request_for(skill, turn.request, history)
    parses = await parse_all({skill.name: skill}, {skill.name: request})
    return replace(found, skill=skill, parsed=parses.get(skill.name, found.parsed))


def _choose(
    decision: Decision | None,
    parses: Mapping[str, ParsedMessage],
    skills: Mapping[str, Skill],
    previous: str | None,
) -> tuple[str | None, Text]:
    """The router's choice stands unless another skill reads the message better than that one."""
    picked = decision.agent if decision and decision.agent in parses else None
    if decision and picked and _by_an_operator(decision, skills):
        return picked, decision.reason
    candidates = [candidate.agent for candidate in decision.candidates] if decision else []
    ranked = [name for name in (picked, *candidates, previous, *parses) if name in parses]
    best = max(filter(None, ranked), key=lambda name: parses[name].fit, default=None)
    fit = parses[best].fit if best else Fit.NONE
    if decision and best == picked and fit:
        return best, decision.reason
    if fit == Fit.SURE:
        return best, Text("The message has the words of the skill {skill}.", skill=best)
    if previous and previous in parses and parses[previous].fit:
        return previous, Text(
            "It follows on from the last message, which went to {skill}.", skill=previous
        )
    return None, Text("No skill can read the message.")


def _by_an_operator(decision: Decision, skills: Mapping[str, Skill]) -> bool:
    basis = decision.basis
    shipped = any(f'"{basis.example}"' in skill.sop for skill in skills.values())
    return basis.kind == "correction" or (basis.kind == "sop_example" and not shipped)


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
