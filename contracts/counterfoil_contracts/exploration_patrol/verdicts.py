"""Whether a session passed, and why."""

from typing import Literal

from counterfoil_contracts.models import Model

SessionVerdict = Literal["passed", "failed", "unverified"]
ReasonCode = Literal[
    "reached",
    "fault",
    "not_reached",
    "stopped_at_summary",
    "handed_off",
    "not_shown",
    "nothing_to_check",
    "no_model",
    "not_judged",
    "incomplete",
]
"""`reached` passes, `fault` and `not_reached` fail, and the others are unverified."""


class VerdictCounts(Model):
    passed: int = 0
    failed: int = 0
    unverified: int = 0
