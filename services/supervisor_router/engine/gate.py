"""Decides whether a message stays with the previous agent.

The gate is a conditional logit on features that mean the same for any agent, so one set of weights
serves every LOB. The default weights are in tuning.json.
"""

import math
from collections.abc import Sequence

import numpy as np

from counterfoil_text import plain
from counterfoil_text.cues import Cues
from supervisor_router.engine.lexicon import Floats
from supervisor_router.engine.matcher import Match
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.engine.text import grams

FEATURES = (
    *("score", "wording_score", "stay", "stay_length"),
    *("stay_own_score", "stay_best_score", "stay_own_wording_score", "stay_best_wording_score"),
    *("standing", "stay_own_standing", "stay_best_standing"),
    *("stay_own_nearest", "stay_best_nearest", "stay_scarcity", "stay_follow_up"),
    *("stay_new_subject", "stay_request", "stay_refers_back", "stay_question"),
    *("stay_new_and_behind", "stay_asked", "stay_repeats_user", "stay_repeats_assistant"),
)
"""Stored calibrations hold weights in this order, so a new feature goes at the end."""

_SHORT_BYTES, _LONG_BYTES = 55, 200
_LEAST_SPREAD = 0.03
_BEHIND_SHARPNESS = 6
_NEWTON_STEPS = 25
_says = Cues(__package__)


def features(match: Match, request: RoutingRequest, previous: int) -> Floats:
    """A row for each agent, whose product with the weights is its logit.

    Only the previous agent's row has the features whose names begin with `stay`.
    """
    by_agent = _by_agent(match)
    stay = _of_message(request.query) | _of_history(match, request)
    stay |= {"follow_up": match.follow_up, "scarcity": match.scarcity[previous]}
    for name, values in by_agent.items():
        stay |= {f"own_{name}": values[previous], f"best_{name}": values.max()}
    behind = math.tanh(_BEHIND_SHARPNESS * (stay["best_score"] - stay["own_score"]))
    stay |= {"stay": 1, "new_and_behind": stay["new_subject"] * behind}
    rows = np.zeros((len(match.scores), len(FEATURES)))
    for column, name in enumerate(FEATURES):
        if name in by_agent:
            rows[:, column] = by_agent[name]
        else:
            rows[previous, column] = stay[name.removeprefix("stay_")]
    return rows


def was_asked(request: RoutingRequest) -> bool:
    return _says("question", request.last_said("assistant") or "")


def _by_agent(match: Match) -> dict[str, Floats]:
    lead = match.scores - match.scores.sum() / len(match.scores)
    return {
        "score": match.scores,
        "wording_score": match.wording_scores,
        "nearest": match.nearest,
        # A terse request scores low with every agent, and yet one of them stands out.
        "standing": lead / (math.sqrt(lead @ lead / len(lead)) + _LEAST_SPREAD),
    }


def _of_message(query: str) -> dict[str, float]:
    # New requests tend to be long, but "now a hotel" is one too, so short lengths are clamped.
    # In bytes, Chinese and English are about as long.
    length = math.log(min(max(len(query.encode()), _SHORT_BYTES), _LONG_BYTES) / _SHORT_BYTES)
    text = plain(query)
    return {"length": length} | {
        name: bool(cue.search(text)) for name, cue in _says.patterns.items()
    }


def _of_history(match: Match, request: RoutingRequest) -> dict[str, float]:
    """Only wording is compared, because encoding a turn would double a decision's time."""
    own, said, answer = match.features.grams, request.last_said(), request.last_said("assistant")
    return {
        # A history may leave the answers out, which says nothing either way.
        "asked": (1 if was_asked(request) else -1) if answer else 0,
        "repeats_user": len(own.intersection(grams(said or ""))) / (len(own) or 1),
        "repeats_assistant": len(own.intersection(grams(answer or ""))) / (len(own) or 1),
    }


def softmax(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits - logits.max())
    return odds / float(odds.sum())


def fit(turns: Sequence[tuple[Floats, int]], prior: Sequence[float], pull: float) -> list[float]:
    """The likeliest weights for each turn's features and right agent, pulled towards `prior`."""
    if not turns:
        return list(prior)
    # All turns in one matrix, each row as its difference from the right agent's.
    rows = np.concatenate([rows - rows[right] for rows, right in turns])
    sizes = np.array([len(rows) for rows, _ in turns])
    starts = sizes.cumsum() - sizes
    weights = np.array(prior, dtype=float)
    for _ in range(_NEWTON_STEPS):
        odds = np.exp(rows @ weights)
        weighed = rows * (odds / np.add.reduceat(odds, starts).repeat(sizes))[:, None]
        means = np.add.reduceat(weighed, starts)
        slope = means.sum(axis=0) + pull * (weights - prior)
        curve = rows.T @ weighed - means.T @ means + pull * np.eye(len(weights))
        step = np.linalg.solve(curve, slope)
        weights -= step / max(1, np.abs(step).max() / 3)  # a whole step may overshoot
        if np.abs(step).max() < 0.01:
            break
    return [round(weight, 2) for weight in weights.tolist()]
