"""Tool calls that come with no message: from a route, from `/mcp`, or from an approval."""

from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime, Field, JsonValue

from counterfoil_contracts.access import ANY_ACCOUNT, Access, role_lacked
from counterfoil_contracts.actors import Actor
from counterfoil_contracts.endpoints import ASSISTANT, CAPABILITIES
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import CallStatus, Confirmation, Json, Level, Run
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.refusals import Forbidden, Problem, Refusal
from counterfoil_contracts.values import Blob, Done, Localized, Page, Paging, Wait

MAX_ARGUMENT_BYTES = 40 * 1024 * 1024


class OfferedTool(Model):
    name: str
    description: str
    level: Level
    input_schema: Json


class ListTools(Query[Page[OfferedTool]]):
    """The tools that you may call now."""

    endpoint = CAPABILITIES.get("/tools")
    access = ANY_ACCOUNT


class CallStarted(Model):
    run_id: UUID
    call_id: UUID | None = Field(description="Null if nothing runs, as before a confirmation")
    confirmation: Confirmation | None = None


class CallTool(Localized, Command[CallStarted]):
    """Calls a tool. A person's call needs no confirmation, but an agent's risky call does."""

    access = ANY_ACCOUNT
    deadline_seconds = 60

    tool: str = Field(max_length=200)
    arguments: Json = {}
    staged_arguments: Blob | None = Field(None, description="JSON too large for a message")
    by_agent: bool = Field(False, description="An agent makes the call, whatever its kind of key")


class CallOutcome(Model):
    call_id: UUID
    status: CallStatus
    output: JsonValue
    error: Problem | None
    run: Run


class GetCall(Localized, Query[CallOutcome]):
    access = ANY_ACCOUNT

    call_id: UUID
    wait: Wait = 0

    def patience(self) -> float:
        return self.deadline_seconds + self.wait


class DecisionBody(Model):
    decision: Literal["approve", "reject"]
    note: str = Field("", max_length=500, description="Such as the reason for a rejection")


class Decide(DecisionBody, Command[Done]):
    """An approval spends the confirmation and records its tool call, in one transaction."""

    access = Access(agents=False)

    confirmation_id: UUID


class GetDecidedRun(Localized, Query[Run]):
    """The run after a decision. An approver gets only what became of the call that they decided.

    Refuses with `ConfirmationVoid` if the approved call found its subject changed.
    """

    access = ANY_ACCOUNT

    confirmation_id: UUID
    wait: Wait = 0

    def patience(self) -> float:
        return self.deadline_seconds + self.wait


class GetConfirmation(Query[Confirmation]):
    """A confirmation that you asked for or may decide, in any status."""

    endpoint = ASSISTANT.get("/confirmations/{confirmation_id}")
    access = ANY_ACCOUNT

    confirmation_id: UUID


class ListConfirmations(Query[Page[Confirmation]]):
    """The confirmations that wait for your decision."""

    endpoint = ASSISTANT.get("/confirmations")
    access = ANY_ACCOUNT

    paging: Paging = Paging()


class ConfirmationRequested(PublicEvent):
    """A risky call waits for the decision of its account, or of an approver."""

    event_type = "confirmation.requested"
    public_fields = (
        "confirmation_id",
        "run_id",
        "account_id",
        "tool",
        "expires_at",
        "by_agent",
        "approver",
    )
    role = "admin"
    account_fields = ("account_id",)

    confirmation_id: UUID
    run_id: UUID
    account_id: UUID
    tool: str
    expires_at: AwareDatetime
    by_agent: bool = Field(description="Whether an outside agent made the call")
    approver: str | None = Field(None, description="The role that decides, if not the account")

    def readable_by(self, actor: Actor) -> bool:
        decides = self.approver is not None and not role_lacked(actor, self.approver)
        return decides or super().readable_by(actor)


class ConfirmationRequired(Refusal):
    """The member `confirmation` is what the key's owner, or its `approver`, must approve."""

    status, code = 428, "confirmation_required"


class ConfirmationSpent(Refusal):
    status, code = 409, "confirmation_spent"


class ConfirmationExpired(Refusal):
    status, code = 409, "confirmation_expired"


class ConfirmationVoid(Refusal):
    """What the confirmation was for has changed since it was asked."""

    status, code = 409, "confirmation_void"


class NotConfirmed(Refusal):
    """A call was not made: it was rejected, nobody decided in time, or it was already asked for."""

    status, code = 409, "not_confirmed"


class CapabilityOff(Refusal):
    status, code = 409, "capability_off"


class RunRevoked(Forbidden):
    code = "run_revoked"


class RunBudgetSpent(Refusal):
    status, code = 429, "run_budget_spent"


class ToolFailed(Refusal):
    status, code = 424, "tool_failed"


class OutcomeUnknown(Refusal):
    """An outside write may have happened. It is never repeated automatically."""

    status, code = 424, "outcome_unknown"


class Interrupted(Refusal):
    """A run could not go on where it had stopped."""

    status, code = 500, "interrupted"
