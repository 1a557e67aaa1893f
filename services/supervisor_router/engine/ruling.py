"""What the SOP or a correction says about one message."""

from enum import IntEnum
from typing import NamedTuple

from counterfoil_contracts.supervisor_router.decisions import Basis


class Force(IntEnum):
    HINTS = 1
    """Unless the cards agree or the conversation goes on, the user is asked."""
    SUGGESTS = 2
    """Where the cards choose another agent, the user is asked. Otherwise it decides."""
    DECIDES = 3
    """Whatever the cards say."""


class Ruling(NamedTuple):
    target: str
    """An agent, `clarify` or `out_of_scope`."""
    basis: Basis
    force: Force
    strength: float
    """On the scale of `TextFeatures.similarity`. The strongest ruling counts, hints last."""
