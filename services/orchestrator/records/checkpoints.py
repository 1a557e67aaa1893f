"""What a run has settled before its first call, so that it goes on in the same way later.

A run starts again after a crash and after its confirmations. By then the router may choose
otherwise, and the conversation may have moved on.
"""

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_contracts.supervisor_router.decisions import Decision


class Route(Model):
    """Who gets a message."""

    lob: str
    reason: Text
    decision: Decision | None = None
    skill: str | None = None
    degraded: bool = False


class Checkpoint(Model):
    route: Route | None = None
    """None for a run that needs no routing."""
    memories: dict[str, Json] = {}
    """What the conversation's agents remembered when the run began."""
