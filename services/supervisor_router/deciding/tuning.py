"""The few numbers that turn scores into a decision: shipped, or fitted for one LOB."""

import json
from functools import cache
from importlib.resources import files

from counterfoil_contracts.messages import Model


class Tuning(Model):
    encoder: bool
    """Scores with and without the encoder differ, so a tuning holds for one of the two."""
    gate: tuple[float, ...]
    scope: float
    """Below this confidence a message is out of scope."""
    tie: float
    """An agent whose score is this share of the best one's is too close to call."""


@cache
def shipped_tuning(encoder: bool) -> Tuning:
    shipped = json.loads((files(__package__) / "tuning.json").read_text("utf-8"))
    return next(Tuning(**tuning) for tuning in shipped["tunings"] if tuning["encoder"] == encoder)
