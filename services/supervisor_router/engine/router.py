"""The router of one version of a LOB."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from counterfoil_contracts.supervisor_router.decisions import Basis, Candidate, Outcome, RouteChoice
from supervisor_router.engine import gate
from supervisor_router.engine.matcher import Match, Matcher
from supervisor_router.engine.precedents import Precedents
from supervisor_router.engine.reasons import reason_for
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.engine.rules import Rules
from supervisor_router.engine.ruling import Force, Ruling
from supervisor_router.engine.tuning import Tuning

NO_AGENT: tuple[Literal["clarify"], Literal["out_of_scope"]] = ("clarify", "out_of_scope")

_CANDIDATES = 5
_FIRST_TURN_WEIGHT = 12
_SURE_CHANCE = 0.8
_SCOPE_DOUBT = 0.1
_SPLIT = 0.85


class RouterResult(NamedTuple):
    choice: RouteChoice
    close_call: bool
    """Whether the choice is doubtful enough to ask a language model."""


@dataclass(frozen=True)
class Router:
    matcher: Matcher
    precedents: Precedents
    rules: Rules
    tuning: Tuning
    calibrated: bool = False
    """Whether `tuning` comes from the LOB's calibration."""

    @property
    def degraded(self) -> bool:
        return self.matcher.encode is None

    def decide(self, request: RoutingRequest) -> RouterResult:
        """Tries the SOP, then the previous agent, and only then the scope and the cards.

        A follow-up such as "yes, at five" resembles no card, but is not out of scope.
        """
        match = self.matcher.match(request.query)
        previous = request.previous_agent() or self._implied_agent(request)
        order, candidates = self._ranked(match, request, previous)
        stays = bool(candidates) and candidates[0].agent == previous
        rulings = [
            *self.precedents.rulings(request, match, previous, stays),
            *self.rules.rulings(request, match, previous, stays),
        ]
        ruling = max(
            rulings, key=lambda each: (each.force > Force.HINTS, each.strength), default=None
        )
        if ruling is None or ruling.force < Force.DECIDES:
            result = self._by_cards(match, order, candidates, previous)
            agent = result.choice.agent
            if ruling is None or (ruling.force == Force.HINTS and stays):
                return result
            is_doubtful = agent is not None or ruling.force == Force.HINTS
            if is_doubtful and ruling.target not in (agent, *NO_AGENT):
                return self._ask([*_considered(result.choice), ruling.target], candidates)
            if ruling.force == Force.HINTS:
                return result
        if len(named := _equal_rules(ruling, rulings)) > 1:
            agents = [target for target in named if target not in NO_AGENT]
            return self._ask(agents or [each.agent for each in candidates[:2]], candidates)
        shown = self._tied(match, order, candidates) if ruling.target == "clarify" else candidates
        return RouterResult(self.choice(ruling.target, ruling.basis, shown), close_call=False)

    def choice(self, target: str, basis: Basis, candidates: Sequence[Candidate]) -> RouteChoice:
        """`target` is an agent, `clarify` or `out_of_scope`."""
        outcome: Outcome = next((word for word in NO_AGENT if word == target), "route")
        leads = basis.kind in ("cards", "history") and candidates and candidates[0].agent == target
        if outcome == "route" and not leads:
            others = (candidate for candidate in candidates if candidate.agent != target)
            candidates = [Candidate(agent=target, score=1), *others][:_CANDIDATES]
        return RouteChoice(
            outcome=outcome,
            agent=target if outcome == "route" else None,
            reason=reason_for(outcome, basis, candidates),
            candidates=tuple(candidates),
            basis=basis,
            degraded=self.degraded,
        )

    def _by_cards(
        self, match: Match, order: list[int], candidates: list[Candidate], previous: str | None
    ) -> RouterResult:
        def result(target: str, basis: Basis, close_call: bool) -> RouterResult:
            return RouterResult(self.choice(target, basis, candidates), close_call)

        if not candidates:
            return result("out_of_scope", Basis(kind="cards"), close_call=False)
        best, leaders = candidates[0], [candidate.agent for candidate in candidates[:2]]
        if previous in leaders and _is_split(match, order, candidates):
            return self._ask(leaders, candidates)
        if best.agent == previous:
            return result(best.agent, Basis(kind="history"), best.score < _SURE_CHANCE)
        margin = self._margin(match, order[0])
        if margin < 0:
            return result("out_of_scope", Basis(kind="cards"), margin > -_SCOPE_DOUBT)
        if len(order) > 1 and previous not in leaders and self._ties(match, *order[:2]):
            return self._ask([c.agent for c in self._tied(match, order, candidates)], candidates)
        basis = Basis(kind="cards", example=self.matcher.nearest_card_example(match, order[0]))
        return result(best.agent, basis, best.score < _SURE_CHANCE or margin < _SCOPE_DOUBT)

    def _ask(self, agents: Sequence[str], candidates: Sequence[Candidate]) -> RouterResult:
        ranked = {candidate.agent: candidate for candidate in candidates}
        close = [
            ranked.get(agent) or Candidate(agent=agent, score=0) for agent in dict.fromkeys(agents)
        ]
        return RouterResult(self.choice("clarify", Basis(kind="cards"), close), close_call=True)

    def _ranked(
        self, match: Match, request: RoutingRequest, previous: str | None
    ) -> tuple[list[int], list[Candidate]]:
        agents = self.matcher.agents
        if not agents:
            return [], []
        if previous in agents:
            logits = gate.features(match, request, agents.index(previous)) @ self.tuning.gate
        else:
            logits = _FIRST_TURN_WEIGHT * match.scores
        chances = gate.softmax(logits)
        order = np.argsort(-logits)[:_CANDIDATES].tolist()
        return order, [
            Candidate(
                agent=agents[i],
                score=round(float(chances[i]), 4),
                margin=round(self._margin(match, i), 4),
            )
            for i in order
        ]

    def _margin(self, match: Match, agent: int) -> float:
        return self.matcher.confidence(match, agent) - self.tuning.scope

    def _ties(self, match: Match, best: int, other: int) -> bool:
        return match.ties(best, other, self.tuning.tie)

    def _tied(self, match: Match, order: list[int], ranked: list[Candidate]) -> list[Candidate]:
        more = zip(order[2:], ranked[2:], strict=True)
        return ranked[:2] + [candidate for i, candidate in more if self._ties(match, order[0], i)]

    def _implied_agent(self, request: RoutingRequest) -> str | None:
        """Routes the previous message, for a caller whose history names no agent."""
        for place, turn in reversed(list(enumerate(request.history))):
            if turn.role == "user":
                earlier = RoutingRequest(query=turn.text, history=request.history[:place])
                return self.decide(earlier).choice.agent
        return None


def _considered(choice: RouteChoice) -> list[str]:
    """The agents that a choice by the cards is for: one, the tied ones, or none."""
    tied = choice.candidates if choice.outcome == "clarify" else ()
    return [choice.agent] if choice.agent else [candidate.agent for candidate in tied]


def _equal_rules(ruling: Ruling, rulings: Sequence[Ruling]) -> list[str]:
    """The targets that rule lines name on the same evidence, such as the same value."""
    rules = (each for each in rulings if each.basis.kind == ruling.basis.kind == "sop_rule")
    equal = (e for e in rules if (e.force, e.strength) == (ruling.force, ruling.strength))
    return list(dict.fromkeys(each.target for each in equal))


def _is_split(match: Match, order: Sequence[int], candidates: Sequence[Candidate]) -> bool:
    """Whether staying and leaving are about as likely, on no better evidence than descriptions."""
    if len(order) < 2 or not match.scarcity[order[:2]].any():
        return False
    return candidates[1].score >= _SPLIT * candidates[0].score


def target_of(choice: RouteChoice) -> str:
    return choice.agent or choice.outcome
