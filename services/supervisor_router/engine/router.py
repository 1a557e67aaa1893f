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
from supervisor_router.engine.tuning import Tuning

NO_AGENT: tuple[Literal["clarify"], Literal["out_of_scope"]] = ("clarify", "out_of_scope")

_CANDIDATES = 5
_FIRST_TURN_WEIGHT = 12
_SURE_CHANCE = 0.8
_SCOPE_DOUBT = 0.1


class RouterResult(NamedTuple):
    choice: RouteChoice
    close_call: bool
    """Whether the choice is doubtful enough to ask a language model."""


@dataclass(frozen=True)
class Router:
    matcher: Matcher
    precedents: Precedents
    tuning: Tuning
    calibrated: bool = False
    """Whether `tuning` comes from the LOB's calibration."""

    @property
    def degraded(self) -> bool:
        return self.matcher.encode is None

    def decide(self, request: RoutingRequest) -> RouterResult:
        """Tries the precedents, then the previous agent, and only then the scope and the cards.

        A follow-up such as "yes, at five" resembles no card, but is not out of scope.
        """
        match = self.matcher.match(request.query)
        previous = request.previous_agent() or self._implied_agent(request)
        order, candidates = self._ranked(match, request, previous)
        stays = bool(candidates) and candidates[0].agent == previous

        def result(target: str, basis: Basis, close_call: bool = False) -> RouterResult:
            shown = self._tied(match, order, candidates) if target == "clarify" else candidates
            return RouterResult(self.choice(target, basis, shown), close_call)

        if precedent := self.precedents.find(request, match, previous, stays):
            return result(precedent.target, precedent.basis)
        if not candidates:
            return result("out_of_scope", Basis(kind="cards"))
        best = candidates[0]
        if stays:
            return result(best.agent, Basis(kind="history"), best.score < _SURE_CHANCE)
        margin = self._margin(match, order[0])
        if margin < 0:
            return result("out_of_scope", Basis(kind="cards"), margin > -_SCOPE_DOUBT)
        if len(order) > 1 and candidates[1].agent != previous and self._ties(match, *order[:2]):
            return result("clarify", Basis(kind="cards"), close_call=True)
        basis = Basis(kind="cards", example=self.matcher.nearest_card_example(match, order[0]))
        return result(best.agent, basis, best.score < _SURE_CHANCE or margin < _SCOPE_DOUBT)

    def choice(self, target: str, basis: Basis, candidates: Sequence[Candidate]) -> RouteChoice:
        """`target` is an agent, `clarify` or `out_of_scope`."""
        outcome: Outcome = next((word for word in NO_AGENT if word == target), "route")
        if outcome == "route" and basis.kind not in ("cards", "history"):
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

    def _ranked(
        self, match: Match, request: RoutingRequest, previous: str | None
    ) -> tuple[list[int], list[Candidate]]:
        agents = self.matcher.agents
        if not agents:
            return [], []
        if previous in agents:
            logits = gate.features(match, request.query, agents.index(previous)) @ self.tuning.gate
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
        return bool(match.scores[other] >= self.tuning.tie * match.scores[best])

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


def target_of(choice: RouteChoice) -> str:
    return choice.agent or choice.outcome
