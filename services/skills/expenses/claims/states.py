"""Which step may follow which."""

from typing import Literal, NamedTuple

from counterfoil_contracts.orchestrator.expenses import ClaimStatus

Action = Literal["update", "attach", "submit", "withdraw", "approve", "return", "pay"]

EDITABLE: tuple[ClaimStatus, ...] = ("draft", "returned")
HOLDING: tuple[ClaimStatus, ...] = ("submitted", "approved", "paid")
"""In these a claim keeps its receipts from all others."""


class Step(NamedTuple):
    before: tuple[ClaimStatus, ...]
    after: ClaimStatus
    by_finance: bool = False
    """Or else by the claim's owner."""
    needs_another: bool = False
    """Its owner may not take it, even with the role."""


STEPS: dict[Action, Step] = {
    "update": Step(EDITABLE, "draft"),
    "attach": Step(EDITABLE, "draft"),
    "submit": Step(EDITABLE, "submitted"),
    "withdraw": Step(("submitted",), "draft"),
    "approve": Step(("submitted",), "approved", by_finance=True, needs_another=True),
    "return": Step(("submitted", "approved"), "returned", by_finance=True),
    "pay": Step(("approved",), "paid", by_finance=True, needs_another=True),
}
