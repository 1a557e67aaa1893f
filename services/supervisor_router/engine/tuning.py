"""The weights and thresholds that turn scores into a choice: defaults, or fitted to a LOB."""

import json
from functools import cache
from importlib.resources import files

from pydantic import field_validator

from counterfoil_contracts.models import Model
from supervisor_router.engine.gate import FEATURES


class Tuning(Model):
    encoder: bool
    """Scores with and without the encoder differ, so a tuning holds for one of the two."""
    gate: tuple[float, ...]
    scope: float
    """Below this confidence a message is out of scope."""
    tie: float
    """An agent whose score is this share of the best one's is too close to call."""

    @field_validator("gate")
    @classmethod
    def _cover_every_feature(cls, weights: tuple[float, ...]) -> tuple[float, ...]:
        """A stored calibration gives no weight to a feature that it was fitted without."""
        return weights + (0,) * (len(FEATURES) - len(weights))


@cache
def default_tuning(encoder: bool) -> Tuning:
    defaults = json.loads((files(__package__) / "tuning.json").read_text("utf-8"))
    return next(Tuning(**tuning) for tuning in defaults["tunings"] if tuning["encoder"] == encoder)
