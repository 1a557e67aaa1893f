"""What a run has settled before its first call, so that it goes on in the same way later.

A run starts again after a crash and after its confirmations. By then the router may choose
otherwise, and the conversation may have moved on.
"""

from typing import Any
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_contracts.supervisor_router.decisions import Decision
from counterfoil_runtime.ledger import Db
from orchestrator.tables import model_calls, runs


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
    routine: str | None = None
    message: str | None = None
    """That of the run's task, if the run has none of its own."""
    memories: dict[str, Json] = {}
    """What the conversation's agents remembered when the run began."""


async def erase(db: Db, run_ids: sa.Select[Any]) -> None:
    """Deletes these runs' checkpoints, and what their models wrote.

    A confirmation that still waits keeps working, and its run then ends with that one call.
    """
    await db.execute(runs.update().where(runs.c.id.in_(run_ids)).values(checkpoint=None))
    written = model_calls.update().where(model_calls.c.run_id.in_(run_ids))
    await db.execute(written.values(exchange=None, objections=[]))
