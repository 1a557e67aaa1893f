"""One version of one LOB, fitted and ready to decide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from counterfoil_contracts.supervisor_router.decisions import Basis, Candidate, Outcome, Verdict
from supervisor_router.deciding import gate
from supervisor_router.deciding.matcher import Match, Matcher
from supervisor_router.deciding.precedents import Precedents
from supervisor_router.deciding.reasons import reason_for
from supervisor_router.deciding.situation import Situation
from supervisor_router.deciding.tuning import Tuning

NO_AGENT: tuple[Literal["clarify"], Literal["out_of_scope"]] = ("clarify", "out_of_scope")

_CANDIDATES = 5
_FIRST_TURN_WEIGHT = 12
_SURE_CHANCE = 0.8
_SCOPE_DOUBT = 0.1


class Ruling(NamedTuple):
    verdict: Verdict
    close_call: bool


@dataclass(frozen=True)
class Router:
    matcher: Matcher
    precedents: Precedents
    tuning: Tuning

    @property
    def degraded(self) -> bool:
        return self.matcher.encode is None

    def decide(self, situation: Situation) -> Ruling:
        """A precedent comes first, then the conversation, and only then scope and the cards.

        A follow-up such as "yes, at five" resembles no card, and is not out of scope.
        """
        match = self.matcher.match(situation.query)
        previous = situation.previous_agent() or self._implied_agent(situation)
        order, candidates = self._ranked(match, situation, previous)
        stays = bool(candidates) and candidates[0].agent == previous

        def ruling(target: str, basis: Basis, close_call: bool = False) -> Ruling:
            shown = self._tied(match, order, candidates) if target == "clarify" else candidates
            return Ruling(self.verdict(situation, target, basis, shown), close_call)

        if precedent := self.precedents.find(situation, match, previous, stays):
            return ruling(precedent.target, precedent.basis)
        if not candidates:
            return ruling("out_of_scope", Basis(kind="cards"))
        best = candidates[0]
        if stays:
            return ruling(best.agent, Basis(kind="history"), best.score < _SURE_CHANCE)
        room = self.matcher.confidence(match, order[0]) - self.tuning.scope
        if room < 0:
            return ruling("out_of_scope", Basis(kind="cards"), room > -_SCOPE_DOUBT)
        if len(order) > 1 and candidates[1].agent != previous and self._ties(match, *order[:2]):
            return ruling("clarify", Basis(kind="cards"), close_call=True)
        basis = Basis(kind="cards", example=self.matcher.nearest_card_example(match, order[0]))
        return ruling(best.agent, basis, best.score < _SURE_CHANCE or room < _SCOPE_DOUBT)

    def verdict(
        self, situation: Situation, target: str, basis: Basis, candidates: Sequence[Candidate]
    ) -> Verdict:
        """`target` is an agent, `clarify` or `out_of_scope`."""
        outcome: Outcome = next((word for word in NO_AGENT if word == target), "route")
        if outcome == "route" and basis.kind not in ("cards", "history"):
            others = (candidate for candidate in candidates if candidate.agent != target)
            candidates = [Candidate(agent=target, score=1), *others][:_CANDIDATES]
        return Verdict(
            outcome=outcome,
            agent=target if outcome == "route" else None,
            reason=reason_for(situation.query, outcome, basis, candidates),
            candidates=tuple(candidates),
            basis=basis,
            degraded=self.degraded,
        )

    def _ranked(
        self, match: Match, situation: Situation, previous: str | None
    ) -> tuple[list[int], list[Candidate]]:
        agents = self.matcher.agents
        if not agents:
            return [], []
        if previous in agents:
            logits = (
                gate.features(match, situation.query, agents.index(previous)) @ self.tuning.gate
            )
        else:
            logits = _FIRST_TURN_WEIGHT * match.scores
        chances = gate.softmax(logits)
        order = np.argsort(-logits)[:_CANDIDATES].tolist()
        return order, [Candidate(agent=agents[i], score=round(float(chances[i]), 4)) for i in order]

    def _ties(self, match: Match, best: int, other: int) -> bool:
        return bool(match.scores[other] >= self.tuning.tie * match.scores[best])

    def _tied(self, match: Match, order: list[int], ranked: list[Candidate]) -> list[Candidate]:
        more = zip(order[2:], ranked[2:], strict=True)
        return ranked[:2] + [candidate for i, candidate in more if self._ties(match, order[0], i)]

    def _implied_agent(self, situation: Situation) -> str | None:
        """For a caller that doesn't say which agents took the earlier turns."""
        for place, turn in reversed(list(enumerate(situation.history))):
            if turn.role == "user":
                earlier = Situation(query=turn.text, history=situation.history[:place])
                return self.decide(earlier).verdict.agent
        return None


def target_of(verdict: Verdict) -> str:
    return verdict.agent or verdict.outcome
