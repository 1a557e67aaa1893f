"""Hermes's standing tasks, and the properties' deadlines that one of them watches."""

import json
from datetime import time
from typing import Annotated, Any, Self
from uuid import UUID

from pydantic import (
    AwareDatetime,
    Field,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from counterfoil_contracts.access import ANY_ACCOUNT, Access
from counterfoil_contracts.actors import ActedBy, Role
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.endpoints import TASKS
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import MessageText, RunStatus, Step
from counterfoil_contracts.orchestrator.webhooks import EventName
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR
from counterfoil_contracts.supervisor_router.lobs import LobName
from counterfoil_contracts.validation import invalid_field
from counterfoil_contracts.values import Done, Name, Page, Paging, TimeZone

_EVENT_ALIASES = {"day_committed": "day.committed", "job_failed": "job.failed"}

RoutineName = Annotated[str, Field(max_length=100)]
Cron = Annotated[str, Field(max_length=200)]
Steps = Annotated[tuple[Step, ...], Field(max_length=50)]


def names_of_event(event_type: str) -> list[str]:
    """Each way in which a task may name this type of event."""
    return [event_type, *(alias for alias, meant in _EVENT_ALIASES.items() if meant == event_type)]


def read_step(line: str) -> Step:
    """As a person writes one: a tool's name, then its arguments as JSON if it has any."""
    tool, _, arguments = line.strip().partition(" ")
    try:
        return Step(tool=tool, arguments=json.loads(arguments or "{}"))
    except (ValueError, RecursionError):
        cause = Text("the arguments of {tool} must be a JSON object", tool=tool[:200])
        raise invalid_field("steps", cause) from None


def step_line(step: Step) -> str:
    return f"{step.tool} {json.dumps(step.arguments, ensure_ascii=False)}"


class TaskPlan(Model):
    name: Name
    routine: RoutineName | None = Field(None, description="Such as missing_file_alert")
    steps: Steps = Field((), description="Tools to call. An argument may be `{event.FIELD}`")
    message: MessageText = Field(
        "", description="Without a routine or steps, what to ask each time", validate_default=True
    )
    lob: LobName | None = Field(None, description="The LOB that gets the message, if not OFFICE")
    cron: Cron | None = Field(None, description="Five fields, as in crontab")
    time_zone: TimeZone | None = Field(None, description="Without it, the account's")
    event: EventName | None = Field(None, description="Such as day.committed")
    account_id: UUID | None = Field(None, description="Whom it runs as. Without it, the caller")
    notify_role: Role | None = Field(None, description="Who else gets its results")
    active: bool = True

    def event_type(self) -> str | None:
        return self.event and _EVENT_ALIASES.get(self.event, self.event)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.cron is None) == (self.event is None):
            raise ValueError(Text("give either cron or event"))
        if sum(map(bool, (self.routine, self.steps, self.lob))) > 1:
            raise ValueError(Text("give only one of routine, steps and lob"))
        return self

    @field_validator("message")
    @classmethod
    def _needed_if_alone(cls, message: str, info: ValidationInfo) -> str:
        has_steps = info.data.get("steps", True)  # invalid steps have their own error
        if not message.strip() and not info.data.get("routine") and not has_steps:
            raise ValueError(Text("write what to ask, or choose a routine or steps"))
        return message


class TaskChanges(Model):
    """A field that is left out stays as it is, and `null` clears one.

    A new `cron` or `event` replaces the other. So does a new `routine`, `steps` or `message`.
    """

    name: Name | None = None
    routine: RoutineName | None = None
    steps: Steps | None = None
    message: MessageText | None = None
    lob: LobName | None = None
    cron: Cron | None = None
    time_zone: TimeZone | None = None
    event: EventName | None = None
    account_id: UUID | None = None
    notify_role: Role | None = None
    active: bool | None = None

    def applied_to(self, plan: TaskPlan) -> TaskPlan:
        given = self.model_dump()
        replaced = {old for new, olds in _REPLACES.items() if given.get(new) for old in olds}
        kept = {name: value for name, value in plan if name not in replaced}
        # Only `active` has a default that nobody would mean by null.
        fields = {k: v for k, v in (kept | given).items() if v is not None or k == "active"}
        return TaskPlan.model_validate(fields)

    @model_serializer(mode="wrap")
    def _only_given(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in dump(self).items() if name in self.model_fields_set}


_REPLACES = {
    "cron": ("event",),
    "event": ("cron",),
    "routine": ("steps", "message", "lob"),
    "steps": ("routine", "message", "lob"),
    "message": ("routine", "steps"),
}


class TaskResult(Model):
    run_id: UUID
    status: RunStatus
    started_at: AwareDatetime
    answer: Text | None = Field(description="Its beginning, for the task's account and its maker")


class StandingTask(TaskPlan):
    id: UUID
    account_id: UUID
    acted_by: ActedBy = None
    time_zone: TimeZone
    next_at: AwareDatetime | None
    last_result: TaskResult | None = None


class CreateTask(TaskPlan, Command[StandingTask]):
    endpoint = TASKS.post("/tasks", status=201)
    access = Access(role="admin", agents=False)


class EditTask(Command[StandingTask]):
    endpoint = TASKS.patch("/tasks/{task_id}", body="changes")
    access = Access(role="admin", agents=False)

    task_id: UUID
    changes: TaskChanges


class GetTask(Query[StandingTask]):
    """A task that runs as you. `admin` gets any task."""

    endpoint = TASKS.get("/tasks/{task_id}")
    access = ANY_ACCOUNT
    senders = (GATEWAY, ORCHESTRATOR)

    task_id: UUID


class DeleteTask(Command[Done]):
    endpoint = TASKS.delete("/tasks/{task_id}")
    access = Access(role="admin", agents=False)

    task_id: UUID


class ListTasks(Query[Page[StandingTask]]):
    """The tasks that run as you. `admin` gets all tasks."""

    endpoint = TASKS.get("/tasks")
    access = ANY_ACCOUNT

    paging: Paging = Paging()


class FileDeadline(Model):
    time_zone: TimeZone
    file_deadline: time = Field(time(9), description="The local time by which the file is due")
    days_after: int = Field(1, ge=0, le=7, description="1: a day's file is due on the next day")

    @model_validator(mode="after")
    def _local(self) -> Self:
        if self.file_deadline.tzinfo:
            raise ValueError(
                Text("give the deadline without an offset: time_zone says where it is")
            )
        return self


class PropertyDeadline(FileDeadline):
    property: Property


class SetDeadline(PropertyDeadline, Command[PropertyDeadline]):
    endpoint = TASKS.put("/deadlines/{property}")
    access = Access(role="revenue:{property}", agents=False)


class ListDeadlines(Query[Page[PropertyDeadline]]):
    endpoint = TASKS.get("/deadlines")
    access = ANY_ACCOUNT

    paging: Paging = Paging()
