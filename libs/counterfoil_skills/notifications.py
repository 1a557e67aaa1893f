"""Sends a notification to accounts' inboxes, and from there to their channels."""

from collections.abc import Iterable
from typing import Literal
from uuid import UUID

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_runtime.work import Task, Work

Holding = Literal["any", "all", "only_some"]
"""How many of the given roles a recipient must hold."""


class NewNotification(Model):
    kind: str
    title: Text
    body: Text
    link: str | None = None
    key: str | None = None
    """An account gets one notification for a key, however often it is sent."""
    run_id: UUID | None = None
    """The run whose answer is in the body, so that erasing the run's data blanks it too."""


class Notify(Task):
    notice: NewNotification
    accounts: tuple[UUID, ...]
    roles: tuple[str, ...]
    but: tuple[UUID, ...]
    holding: Holding = "any"


def notify(
    work: Work,
    notification: NewNotification,
    *,
    accounts: Iterable[UUID] = (),
    roles: Iterable[str] = (),
    but: Iterable[UUID] = (),
    holding: Holding = "any",
) -> None:
    """Sends once `work` commits. `admin` gets a role's notifications if nobody else holds it."""
    recipients = {"accounts": tuple(accounts), "roles": tuple(roles), "but": tuple(but)}
    work.start(Notify(notice=notification, **recipients, holding=holding))
