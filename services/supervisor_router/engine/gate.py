"""Decides whether a message stays with the previous agent.

The gate is a conditional logit on features that mean the same for any agent, so one set of weights
serves every LOB. The default weights are in tuning.json.
"""

import math
from collections.abc import Sequence

import numpy as np

from supervisor_router.engine.lexicon import Floats
from supervisor_router.engine.matcher import Match

FEATURES = (
    *("score", "wording_score", "stay", "stay_length"),
    *("stay_own_score", "stay_best_score", "stay_own_wording_score", "stay_best_wording_score"),
)
_SHORT_BYTES, _LONG_BYTES = 55, 200
_NEWTON_STEPS = 25


def features(match: Match, query: str, previous: int) -> Floats:
    """A row for each agent, whose product with the weights is its logit."""
    # New requests tend to be long, but "now a hotel" is one too, so short lengths are clamped.
    # In bytes, Chinese and English are about as long.
    length = math.log(min(max(len(query.encode()), _SHORT_BYTES), _LONG_BYTES) / _SHORT_BYTES)
    rows = np.zeros((len(match.scores), len(FEATURES)))
    scores, wording = match.scores, match.wording_scores
    rows[:, 0], rows[:, 1] = scores, wording
    rows[previous, 2:] = 1, length, scores[previous], scores.max(), wording[previous], wording.max()
    return rows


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
