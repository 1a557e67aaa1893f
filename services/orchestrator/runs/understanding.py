"""From a message to its scenario, intent and slots."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from pydantic import ValidationError

from counterfoil_contracts.orchestrator.runs import Parse, RouteRecord
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.supervisor_router import decisions
from counterfoil_contracts.supervisor_router.decisions import Decision, RouteMessage
from counterfoil_contracts.validation import invalid
from orchestrator.registry.office import OFFICE
from orchestrator.runs.history import History
from orchestrator.runs.skill_parsing import parse_all
from orchestrator.runs.turn import Turn
from orchestrator.skill import Fit, Reading, Request, Skill

_ROUTED_CHARACTERS = 2000
_OFFICE_SECONDS = 25  # the router may be asking a model; after this the skills decide alone
_ROUTER_FIELDS = {"decision_id", "outcome", "agent", "reason", "candidates", "sop_hash", "degraded"}


@dataclass(frozen=True)
class Understanding:
    lob: str
    reason: str
    decision: Decision | None = None
    skill: Skill | None = None
    reading: Reading = Reading(Fit.NONE)  # noqa: RUF009
    degraded: bool = False

    @property
    def scenario(self) -> str | None:
        if self.skill:
            return self.skill.name
        remote = self.decision and (self.lob != OFFICE or self.decision.agent_url)
        return self.decision.agent if self.decision and remote else None

    def parse(self) -> Parse:
        reading, remote = self.reading, self.scenario and not self.skill
        return Parse(
            scenario=self.scenario,
            intent="operate" if remote else reading.intent,
            slots=reading.slots,
            missing_slots=reading.missing_slots,
            clarification_required=not remote
            and (not reading.intent or bool(reading.missing_slots)),
        )

    def route(self) -> RouteRecord:
        router = self.decision and self.decision.model_dump(mode="json", include=_ROUTER_FIELDS)
        return RouteRecord(lob=self.lob, chosen=self.scenario, reason=self.reason, router=router)


def request_for(skill: Skill, request: Request, history: History) -> Request:
    memory = history.memories.get(skill.name, {})
    before = history.memories.get(history.scenario or "", {})
    return replace(request, memory=memory, follows=history.scenario == skill.name, before=before)


async def understand(turn: Turn, history: History) -> Understanding:
    await _describe_attachments(turn)
    request, skills = turn.request, turn.state.skills
    lob = (request.context.lob or history.lob or OFFICE).strip().upper()
    if lob != OFFICE:
        remote = await _route(turn, lob, history)
        return Understanding(lob, remote.reason, remote)
    decision, routed = None, bool(request.message.strip()) and not request.review_action
    if routed:
        with suppress(Refusal, TimeoutError):
            async with asyncio.timeout(_OFFICE_SECONDS):
                decision = await _route(turn, lob, history)
    if decision and decision.agent_url:
        return Understanding(lob, decision.reason, decision)
    requests = {name: request_for(skill, request, history) for name, skill in skills.items()}
    readings = await parse_all(turn.state, requests)
    name, reason = _choose(decision, readings, skills, history.scenario)
    found = Understanding(lob, reason, decision, degraded=routed and decision is None)
    return replace(found, skill=skills[name], reading=readings[name]) if name else found


def _choose(
    decision: Decision | None,
    readings: Mapping[str, Reading],
    skills: Mapping[str, Skill],
    previous: str | None,
) -> tuple[str | None, str]:
    """The router's choice stands unless another skill reads the message better than that one."""
    picked = decision.agent if decision and decision.agent in readings else None
    if decision and picked and _by_an_operator(decision, skills):
        return picked, decision.reason
    candidates = [candidate.agent for candidate in decision.candidates] if decision else []
    ranked = [name for name in (picked, *candidates, previous, *readings) if name in readings]
    best = max(filter(None, ranked), key=lambda name: readings[name].fit)
    fit = readings[best].fit
    if decision and best == picked and fit:
        return best, decision.reason
    if fit == Fit.SURE:
        return best, f"The message has the words of the skill {best}."
    if previous and previous in readings and readings[previous].fit:
        return previous, f"It follows on from the last message, which went to {previous}."
    return None, "No skill can read the message."


def _by_an_operator(decision: Decision, skills: Mapping[str, Skill]) -> bool:
    basis = decision.basis
    shipped = any(f'"{basis.example}"' in skill.sop for skill in skills.values())
    return basis.kind == "correction" or (basis.kind == "sop_example" and not shipped)


async def _route(turn: Turn, lob: str, history: History) -> Decision:
    """Answers stay here, so that the router's ledger holds no figure to erase."""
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


async def _describe_attachments(turn: Turn) -> None:
    ids = turn.request.context.attachment_ids
    for skill in turn.state.skills.values():
        if ids and skill.attachments:
            known = await skill.attachments(ids, turn.actor, turn.context)
            turn.request = replace(turn.request, attachments=(*turn.request.attachments, *known))
