"""Calibrates a LOB on labelled cases: its examples, its gate and its thresholds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from counterfoil_contracts.supervisor_router.trials import Case, Scores
from supervisor_router.definition import Calibration, Definition, LearnedExample
from supervisor_router.engine import gate
from supervisor_router.engine.builder import fit
from supervisor_router.engine.lexicon import Floats
from supervisor_router.engine.matcher import Encode, Match, Matcher
from supervisor_router.engine.request import TURN_CHARACTERS
from supervisor_router.engine.router import Router
from supervisor_router.engine.scoring import is_switch, request_of, scores_of
from supervisor_router.engine.tuning import Tuning

FOLDS = 5
_GATE_PULL = 2  # a few dozen turns must not overturn the default weights
_SCOPE_PULL = 20
_SCOPE_BLUR = 0.02
_TIES = (0.8, 0.85, 0.9, 0.95, 0.98)
_WORTH_OF_ASKING = 0.4  # against 1 for the right agent and 0 for a wrong one


class HeldOutCase(NamedTuple):
    """A case, scored by a matcher that was fitted without it."""

    case: Case
    matcher: Matcher
    match: Match


def calibrate(
    definition: Definition, cases: Sequence[Case], encode: Encode | None, start: Tuning, learn: bool
) -> tuple[Calibration, Scores]:
    """The calibration on all cases, and its scores by cross-validation over dialogues."""
    folds = [dialogue % FOLDS for dialogue in dialogues(cases)]

    def learned_from(some: Sequence[Case]) -> Calibration:
        return Calibration(tuning=start, lessons=_learned_examples(some) if learn else ())

    @cache  # where nothing is learnt, one fit serves all folds
    def fitted(calibration: Calibration) -> Router:
        return fit(definition.changed(calibration=calibration), encode)

    routers = {}
    for fold in set(folds):
        others = [case for case, its in zip(cases, folds, strict=True) if its != fold]
        routers[fold] = fitted(learned_from(others))
    held_out = [
        HeldOutCase(
            case, routers[fold].matcher, routers[fold].matcher.match(request_of(case).query)
        )
        for case, fold in zip(cases, folds, strict=True)
    ]
    for fold, router in routers.items():
        rest = [each for each, its in zip(held_out, folds, strict=True) if its != fold]
        routers[fold] = replace(router, tuning=_tuned(rest, start))
    decided = [
        (case, routers[fold].decide(request_of(case)).choice)
        for case, fold in zip(cases, folds, strict=True)
    ]
    whole = Calibration(tuning=_tuned(held_out, start), lessons=learned_from(cases).lessons)
    return whole, scores_of(decided)


def follows(earlier: Case, case: Case) -> bool:
    return request_of(case).last_said() == earlier.query[:TURN_CHARACTERS]


def dialogues(cases: Sequence[Case]) -> list[int]:
    """The number of each case's dialogue."""
    return list(accumulate((not follows(*pair) for pair in pairwise(cases)), initial=0))


def _learned_examples(cases: Sequence[Case]) -> tuple[LearnedExample, ...]:
    """Skips follow-ups, whose agent comes from the history and not from their words."""
    informative = (case for case in cases if not (case.agent and case.history) or is_switch(case))
    return tuple(
        LearnedExample(text=request_of(case).query, agent=case.agent) for case in informative
    )


def _tuned(held_out: Sequence[HeldOutCase], start: Tuning) -> Tuning:
    weights = gate.fit(list(gate_turns(held_out, start.gate)), start.gate, _GATE_PULL)
    openings = [each for each in held_out if not request_of(each.case).history]
    return Tuning(
        encoder=start.encoder,
        gate=tuple(weights),
        scope=_scope(openings, start.scope),
        tie=_tie(openings, start.tie),
    )


def gate_turns(
    held_out: Sequence[HeldOutCase], weights: Sequence[float]
) -> Iterator[tuple[Floats, int]]:
    """Yields each turn twice: after the correct agent, and after the one that `weights` chose.

    The second lets the gate learn to recover from its own mistakes.
    """
    earlier, chosen = None, 0
    for case, matcher, match in held_out:
        request, agents = request_of(case), matcher.agents
        previous = request.previous_agent()
        if case.agent in agents and previous in agents:
            given = gate.features(match, request, agents.index(previous))
            carried_on = earlier is not None and follows(earlier, case)
            own = gate.features(match, request, chosen) if carried_on else given
            yield from ((rows, agents.index(case.agent)) for rows in (given, own))
            chosen = int((own @ weights).argmax())
        else:
            chosen = int(match.scores.argmax())
        earlier = case


def _scope(held_out: Sequence[HeldOutCase], start: float) -> float:
    """The scope threshold that decides the most cases correctly, regularised towards `start`.

    Out-of-scope cases are usually scarce, so they get more weight.
    """
    out_of_scope, in_scope = [], []
    for case, matcher, match in held_out:
        best = int(match.scores.argmax())
        if case.agent is None:
            out_of_scope.append(matcher.confidence(match, best))
        elif case.agent == matcher.agents[best]:
            in_scope.append(matcher.confidence(match, best))
    thresholds = np.linspace(0, 1.5, 151)

    def refused(confidences: list[float]) -> Floats:
        shares: Floats = (1 + np.tanh((thresholds[:, None] - confidences) / _SCOPE_BLUR)) / 2
        return shares @ np.ones(len(confidences))

    weight = max(1, len(in_scope) / (len(out_of_scope) or 1)) ** 0.5
    gain = (
        weight * refused(out_of_scope) - refused(in_scope) - _SCOPE_PULL * (thresholds - start) ** 2
    )
    return round(float(thresholds[gain.argmax()]), 2)


def _tie(held_out: Sequence[HeldOutCase], start: float) -> float:
    gains = dict.fromkeys((start, *_TIES), 0.0)
    for case, matcher, match in held_out:
        order = np.argsort(-match.scores)[:2]
        if case.agent and len(order) == 2:
            first, second = (matcher.agents[place] == case.agent for place in order)
            for tie in gains:
                if match.ties(order[0], order[1], tie):
                    gains[tie] += _WORTH_OF_ASKING * (first or second) - first
    return max(gains, key=gains.__getitem__)
