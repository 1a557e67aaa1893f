"""How far a run has come. This holds no message, argument, output or model's text."""

from uuid import UUID

from pydantic import Field

from counterfoil_contracts.access import ANY_ACCOUNT
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import CallStatus, RunStatus
from counterfoil_contracts.values import Wait


class RouteProgress(Model):
    run_id: UUID
    lob: str | None
    chosen: str | None = Field(description="The skill or the agent, if one was chosen")
    reason: Text


class CallProgress(Model):
    run_id: UUID
    id: UUID
    tool_name: str
    label: Text
    status: CallStatus
    duration_ms: int | None


Progress = RouteProgress | CallProgress
PROGRESS_EVENTS: dict[type[Progress], str] = {RouteProgress: "route", CallProgress: "tool_call"}
"""Their names as server-sent events."""


class RunProgress(Model):
    run_id: UUID
    status: RunStatus
    route: RouteProgress | None
    calls: tuple[CallProgress, ...] = Field(description="The last 100")
    version: str = Field(description="It changes whenever the rest does")


class GetRunProgress(Query[RunProgress]):
    """Waits until the run has ended, or its progress is no longer the version that was `seen`."""

    access = ANY_ACCOUNT

    run_id: UUID
    seen: str = Field("", max_length=100)
    wait: Wait = 0

    def patience(self) -> float:
        return self.deadline_seconds + self.wait
