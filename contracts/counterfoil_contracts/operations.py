"""The health checks and parked work that every service offers to operators."""

from uuid import UUID

from pydantic import AwareDatetime

from counterfoil_contracts.access import ANY_ACCOUNT, Access
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.values import Done, Page, Paging


class Addressed(Model):
    """A command that every service handles. `service` names the one to ask."""

    service: str

    def addressee(self) -> str:
        return self.service


class CheckHealth(Addressed, Query[Done]):
    """Succeeds when the service reaches its ledger, its bucket and its stream.

    Otherwise its refusal has the member `faults`, with a sentence for each cause.
    """

    access = ANY_ACCOUNT
    deadline_seconds = 4


class Handled(Model):
    handled: bool


class WasHandled(Addressed, Query[Handled]):
    """Whether a command of the caller's has taken effect, so that its repeat would do nothing."""

    access = ANY_ACCOUNT

    command_id: UUID


class Parked(Model):
    """An event or a piece of leased work that kept failing."""

    id: UUID
    kind: str
    error: str
    parked_at: AwareDatetime
    trace_id: str | None


class ListParked(Addressed, Query[Page[Parked]]):
    access = Access(role="admin")

    paging: Paging = Paging()


class ReplayParked(Addressed, Command[Done]):
    access = Access(role="admin", agents=False)

    parked_id: UUID
