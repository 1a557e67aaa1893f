"""Offers a message to the agents of OFFICE, and makes a route of how they would take it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.supervisor_router.decisions import Decision
from counterfoil_contracts.supervisor_router.lobs import GetLob
from counterfoil_skills import Fit, ParsedMessage, Skill
from counterfoil_text import plain
from orchestrator.agents import follow_ups
from orchestrator.agents.candidates import Bid, plausible, settle, settle_alone
from orchestrator.agents.forms.actions import action_of
from orchestrator.agents.forms.matching import match_tool
from orchestrator.agents.skill_parsers import parse_all, parse_for, request_for
from orchestrator.agents.tool_choice import margins_of
from orchestrator.calls.turn import RecordedTurn
from orchestrator.records.checkpoints import Choice, Route
from orchestrator.records.history import ConversationHistory, EarlierRun
from orchestrator.registry.office import OFFICE

_MAX_CHOICES = 8
_ANSWERS_FORM = Text("The message answers a form.")


class Bidding:
    def __init__(self, turn: RecordedTurn, history: ConversationHistory) -> None:
        self._turn, self._history, self._skills = turn, history, turn.offers.skills
        self._last = history.exchanges[-1] if history.exchanges else None
        answered = next((run for run in reversed(history.exchanges) if run.scenario), None)
        self._previous = answered.scenario if answered and answered.route.lob == OFFICE else None
        self._details: dict[str, dict[str, Any]] = {}
        """By skill without a parser, the fields of its route."""
        self.parses: dict[str, ParsedMessage] = {}
        """By skill with a parser."""

    async def as_an_answer(self) -> Route | None:
        """An answer to a form or to a choice is no new request, so the router isn't asked."""
        request = self._turn.request
        if request.review_action:
            return await self._to_form_owner()
        if made := follow_ups.choice_made(request.message, self._history):
            return await self._as_chosen(*made)
        if (route := self._to_form(self._last)) and await self._fit_of(route) == Fit.SURE:
            return route
        return None

    async def after(self, decision: Decision) -> Route:
        bids = await self._bids(plausible(decision, self._previous), decision)
        kept = bids[:1] if self._by_an_operator(decision) else []
        winners = kept or settle(decision, bids, self._previous)
        request = self._turn.request
        if not winners and (request.attachments or request.review_action):
            return await self.without_router(decision)
        return await self._route(winners, decision)

    async def without_router(self, decision: Decision | None = None) -> Route:
        """For a message without words, too: a receipt goes to the skill that has read it."""
        own = [name for name, skill in self._skills.items() if skill.chat or name == self._previous]
        winners = settle_alone(await self._bids(own, None), self._previous)
        route = await self._route(winners, decision)
        if winners or decision or not self._turn.request.message.strip():
            return route
        return route.model_copy(
            update={"choices": self._choices(filter(self._usable, self._skills))}
        )

    async def _route(self, winners: Sequence[Bid], decision: Decision | None) -> Route:
        if len(winners) != 1:
            names = [bid.agent for bid in winners]
            reason = Text("No skill can read the message.")
            reason = (
                Text("The message could be for {agents:or}.", agents=names) if names else reason
            )
            return self._new(reason, decision=decision, choices=self._choices(names))
        agent = winners[0].agent
        if decision and agent == decision.agent:
            return await self._to(agent, decision.reason, decision=decision)
        reason = Text("Of the skills that might be meant, {skill} can take it.", skill=agent)
        if agent == self._previous:
            reason = Text(
                "It follows on from the last message, which went to {skill}.", skill=agent
            )
        return await self._to(agent, reason, decision=decision)

    async def _to(self, agent: str, reason: Text, **fields: Any) -> Route:
        if agent in self._skills:
            return self._new(reason, skill=agent, **self._details.get(agent, {}) | fields)
        if (decision := fields.get("decision")) and decision.agent == agent:
            return self._new(reason, remote_agent=agent, url=decision.agent_url, **fields)
        cards = (await self._turn.context.ask(GetLob(lob=OFFICE))).agents
        url = next((card.url for card in cards if card.name == agent), None)
        return self._new(reason, remote_agent=agent, url=url, **fields)

    def _new(self, reason: Text, **fields: Any) -> Route:
        submits = self._turn.request.review_action is not None
        return Route(lob=OFFICE, reason=reason, is_submission=submits, **fields)

    async def _bids(self, agents: Sequence[str], decision: Decision | None) -> list[Bid]:
        """A remote agent can't decline, nor can a skill that only a model answers for."""
        await self._parse(agents)
        margins = {each.agent: each.margin for each in decision.candidates} if decision else {}
        bids = []
        for agent in agents:
            margin, skill = margins.get(agent), self._skills.get(agent)
            in_scope = margin is not None and margin >= 0
            asked = bool(
                self._last and self._last.scenario == agent and follow_ups.asks(self._last)
            )
            chosen = decision is not None and decision.agent == agent
            fit = Fit.SURE if in_scope or chosen else Fit(asked)
            needs: tuple[str, ...] = ()
            if parsed := self.parses.get(agent):
                fit, needs = parsed.fit, parsed.needs
            elif skill and skill.tools:
                fit, needs = await self._bid_with_a_tool(skill, in_scope, routed=bool(decision))
                asked = asked and "form" in self._details[agent]
            allowed = not any(map(self._turn.offers.why_not, (agent, *needs)))
            bids.append(Bid(agent, fit, margin, allowed, asked))
        return bids

    async def _parse(self, agents: Iterable[str]) -> None:
        own = (self._skills[x] for x in agents if x in self._skills and x not in self.parses)
        request, history = self._turn.request, self._history
        if requests := {x.name: request_for(x, request, history) for x in own if x.chat}:
            self.parses |= await parse_all(self._skills, requests)

    async def _bid_with_a_tool(
        self, skill: Skill, in_scope: bool, *, routed: bool
    ) -> tuple[Fit, tuple[str, ...]]:
        request, form = self._turn.request, self._to_form(self._last)
        if form and form.skill == skill.name and not (in_scope and action_of(request.message)):
            self._details[skill.name] = {"tool": form.tool, "form": form.form}
            return Fit.POSSIBLE, ()
        margins = await margins_of(self._turn, skill.tools) if routed else {}
        tool, others = match_tool(request.message, skill, margins, request.today)
        if tool:
            self._details[skill.name] = {"tool": tool.name}
            return Fit.SURE, (tool.name,)
        usable = (each for each in others if not self._turn.offers.why_not(each.name))
        choices = tuple(Choice(label=x.label, agent=skill.name, tool=x.name) for x in usable)
        self._details[skill.name] = {"choices": choices}
        return Fit.POSSIBLE, () if choices else tuple(each.name for each in others)

    async def _as_chosen(self, choice: Choice, message: str) -> Route:
        self._turn.request = replace(self._turn.request, message=message)
        if choice.tool:
            self._details[choice.agent] = {"tool": choice.tool}
        elif (skill := self._skills.get(choice.agent)) and skill.tools and not skill.chat:
            await self._bid_with_a_tool(skill, in_scope=True, routed=True)
        return await self._to(choice.agent, Text("The person chose this."), message=message)

    async def _to_form_owner(self) -> Route | None:
        """A tool's form that was submitted is not submitted again, and goes to no other skill."""
        exchanges, closed = self._history.exchanges, self._new(_ANSWERS_FORM)
        of_a_tool = self._turn.request.context.review_tool is not None
        if any(map(follow_ups.form_of, exchanges)) and exchanges[-1].status == "running":
            return closed
        for run in reversed(exchanges):
            if (skill := self._skills.get(run.scenario or "")) is None:
                continue
            if not skill.chat:
                return self._to_form(run) or closed
            await self._parse([skill.name])
            needed = Fit.POSSIBLE if run.result.review_payload else Fit.SURE
            if self.parses[skill.name].fit >= needed and not of_a_tool:
                return self._new(_ANSWERS_FORM, skill=skill.name)
        return closed if of_a_tool else None

    def _to_form(self, run: EarlierRun | None) -> Route | None:
        form = follow_ups.form_of(run) if run and run.scenario in self._skills else None
        if run is None or form is None:
            return None
        if self._turn.request.context.review_tool not in (None, form["tool"]):
            return None
        return self._new(_ANSWERS_FORM, skill=run.scenario, tool=form["tool"], form=form)

    async def _fit_of(self, route: Route) -> Fit:
        return (await parse_for(self._skills[route.skill or ""], self._turn.request, route)).fit

    def _by_an_operator(self, decision: Decision) -> bool:
        """An operator's own example, rule or correction stands, even if the skill would decline."""
        basis = decision.basis
        written = f'"{basis.example}"' if basis.kind == "sop_example" else basis.example or ""
        shipped = any(plain(written) in plain(skill.sop) for skill in self._skills.values())
        own = basis.kind == "correction" or (basis.line is not None and not shipped)
        return own and decision.agent is not None

    def _usable(self, name: str) -> bool:
        why_not, skill = self._turn.offers.why_not, self._skills[name]
        return not why_not(name) and not (skill.tools and all(why_not(t.name) for t in skill.tools))

    def _choices(self, agents: Iterable[str]) -> tuple[Choice, ...]:
        labels = {
            x: self._skills[x].label if x in self._skills else Text.verbatim(x) for x in agents
        }
        return tuple(Choice(label=label, agent=x) for x, label in labels.items())[:_MAX_CHOICES]
