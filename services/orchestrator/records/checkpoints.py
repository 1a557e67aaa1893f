"""What a run has settled before its first call, so that it goes on in the same way later.

A run starts again after a crash and after its confirmations. By then the router may choose
otherwise, and the conversation may have moved on.
"""

from uuid import UUID

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_contracts.supervisor_router.decisions import Decision


class Choice(Model):
    """One answer to the question of what a message is for."""

    label: Text
    agent: str
    tool: str | None = None


class Route(Model):
    """Who gets a message."""

    lob: str
    reason: Text
    decision: Decision | None = None
    skill: str | None = None
    remote_agent: str | None = None
    url: str | None = None
    """The remote agent's."""
    tool: str | None = None
    """For a skill without a parser, the tool that the message is for."""
    form: Json | None = None
    """The `review_payload` of that tool's form, if the message is a reply to it."""
    is_submission: bool = False
    """Whether the run has a `review_action`."""
    choices: tuple[Choice, ...] = ()
    """What the person is asked to choose from."""
    message: str | None = None
    """An earlier message, for which this one has made such a choice."""
    confirmation_ids: tuple[UUID, ...] = ()
    """Those that the message says yes to, which can't confirm them."""
    degraded: bool = False


class Checkpoint(Model):
    route: Route | None = None
    """None for a run that needs no routing."""
    memories: dict[str, Json] = {}
    """What the conversation's agents remembered when the run began."""
