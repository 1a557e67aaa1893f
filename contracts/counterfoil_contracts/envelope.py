"""What travels on the bus around a message and around its reply."""

from typing import Any
from uuid import UUID

from pydantic import AwareDatetime

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Problem
from counterfoil_contracts.values import Blob

MAX_MESSAGE_BYTES = 256 * 1024
MAX_QUERY_REPLY_BYTES = 32 * 1024 * 1024


class Envelope(Model):
    id: UUID
    cause_id: UUID | None = None
    actor: Actor
    party: str = ""
    """Whose share of the service it uses, if not the actor's."""
    refusable: bool = False
    """Whether a full queue answers 429. Otherwise the command waits its turn."""
    deadline: AwareDatetime | None = None
    trace: dict[str, str] = {}
    """W3C trace context: `traceparent`, and `tracestate` if there is one."""
    body: Any


class Answer(Model):
    """A command's reply, or the problem that it was refused with."""

    body: Any = None
    problem: Problem | None = None
    staged: Blob | None = None
    """In transit: the whole answer to a query, compressed. The caller deletes it."""
