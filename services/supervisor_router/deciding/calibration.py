"""Fits a LOB to cases: what they teach, when to leave an agent, and where its scope ends."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from counterfoil_contracts.supervisor_router.trials import Case, Scores
from supervisor_router.deciding import gate
from supervisor_router.deciding.fitting import fit
from supervisor_router.deciding.lexicon import Floats
from supervisor_router.deciding.matcher import Encode, Match, Matcher
from supervisor_router.deciding.router import Router
from supervisor_router.deciding.scoring import is_switch, scores_of, situation_of
from supervisor_router.deciding.situation import TURN_CHARACTERS
from supervisor_router.deciding.tuning import Tuning
from supervisor_router.definition import Calibration, Definition, Lesson

FOLDS = 5
_GATE_PULL = 0.1
_SCOPE_PULL = 20
_SCOPE_BLUR = 0.02
_TIES = (0.8, 0.85, 0.9, 0.95, 0.98)
_WORTH_OF_ASKING = 0.4  # against 1 for the right agent and 0 for a wrong one


class Trial(NamedTuple):
    """A case, as a matcher that has not learnt from it sees it."""

    case: Case
    matcher: Matcher
    match: Match


def calibrate(
    definition: Definition, cases: Sequence[Case], encode: Encode | None, start: Tuning, learn: bool
) -> tuple[Calibration, Scores]:
    """The calibration on all cases, and its scores by cross-validation over dialogues."""
    folds = [dialogue % FOLDS for dialogue in dialogues(cases)]

    def taught(some: Sequence[Case]) -> Calibration:
        return Calibration(tuning=start, lessons=_lessons(some) if learn else ())

    @cache  # where nothing is learnt, one fit serves all folds
    def fitted(calibration: Calibration) -> Router:
        return fit(definition.changed(calibration=calibration), encode)

    routers = {}
    for fold in set(folds):
        others = [case for case, its in zip(cases, folds, strict=True) if its != fold]
        routers[fold] = fitted(taught(others))
    trials = [
        Trial(case, routers[fold].matcher, routers[fold].matcher.match(situation_of(case).query))
        for case, fold in zip(cases, folds, strict=True)
    ]
    for fold, router in routers.items():
        rest = [trial for trial, its in zip(trials, folds, strict=True) if its != fold]
        routers[fold] = replace(router, tuning=_tuned(rest, start))
    decided = [
        (case, routers[fold].decide(situation_of(case)).verdict)
        for case, fold in zip(cases, folds, strict=True)
    ]
    whole = Calibration(tuning=_tuned(trials, start), lessons=taught(cases).lessons)
    return whole, scores_of(decided)


def follows(earlier: Case, case: Case) -> bool:
    return situation_of(case).last_said() == earlier.query[:TURN_CHARACTERS]


def dialogues(cases: Sequence[Case]) -> list[int]:
    """The number of each case's dialogue."""
    return list(accumulate((not follows(*pair) for pair in pairwise(cases)), initial=0))


def _lessons(cases: Sequence[Case]) -> tuple[Lesson, ...]:
    """A follow-up teaches nothing: its agent comes from the history, not from its words."""
    telling = (case for case in cases if not (case.agent and case.history) or is_switch(case))
    return tuple(Lesson(text=situation_of(case).query, agent=case.agent) for case in telling)


def _tuned(trials: Sequence[Trial], start: Tuning) -> Tuning:
    weights = gate.fit(list(gate_turns(trials, start.gate)), start.gate, _GATE_PULL)
    openings = [trial for trial in trials if not situation_of(trial.case).history]
    return Tuning(
        encoder=start.encoder,
        gate=tuple(weights),
        scope=_scope(openings, start.scope),
        tie=_tie(openings, start.tie),
    )


def gate_turns(trials: Sequence[Trial], weights: Sequence[float]) -> Iterator[tuple[Floats, int]]:
    """Each turn after the right agent, and again after the one that `weights` would have chosen.

    The second teaches the gate to recover from its own mistakes.
    """
    earlier, chosen = None, 0
    for case, matcher, match in trials:
        situation, agents = situation_of(case), matcher.agents
        previous = situation.previous_agent()
        if case.agent in agents and previous in agents:
            told = gate.features(match, situation.query, agents.index(previous))
            carried_on = earlier is not None and follows(earlier, case)
            own = gate.features(match, situation.query, chosen) if carried_on else told
            yield from ((rows, agents.index(case.agent)) for rows in (told, own))
            chosen = int((own @ weights).argmax())
        else:
            chosen = int(match.scores.argmax())
        earlier = case


def _scope(trials: Sequence[Trial], start: float) -> float:
    """The threshold that gets the most right. A few cases move it only a little.

    Strangers are always scarce among cases, so they count for more.
    """
    strangers, members = [], []
    for case, matcher, match in trials:
        best = int(match.scores.argmax())
        if case.agent is None:
            strangers.append(matcher.confidence(match, best))
        elif case.agent == matcher.agents[best]:
            members.append(matcher.confidence(match, best))
    thresholds = np.linspace(0, 1.5, 151)

    def refused(confidences: list[float]) -> Floats:
        shares: Floats = (1 + np.tanh((thresholds[:, None] - confidences) / _SCOPE_BLUR)) / 2
        return shares @ np.ones(len(confidences))

    weight = max(1, len(members) / (len(strangers) or 1)) ** 0.5
    gain = weight * refused(strangers) - refused(members) - _SCOPE_PULL * (thresholds - start) ** 2
    return round(float(thresholds[gain.argmax()]), 2)


def _tie(trials: Sequence[Trial], start: float) -> float:
    gains = dict.fromkeys((start, *_TIES), 0.0)
    for case, matcher, match in trials:
        order = np.argsort(-match.scores)[:2]
        if case.agent and len(order) == 2:
            first, second = (matcher.agents[place] == case.agent for place in order)
            for tie in gains:
                if match.scores[order[1]] >= tie * match.scores[order[0]]:
                    gains[tie] += _WORTH_OF_ASKING * (first or second) - first
    return max(gains, key=gains.__getitem__)
