"""Hermes's standing tasks, and the properties' deadlines that one of them watches."""

from datetime import time
from typing import Literal, Self
from uuid import UUID

from pydantic import AwareDatetime, Field, ValidationInfo, field_validator, model_validator

from counterfoil_contracts.access import ANY_ACCOUNT, Access
from counterfoil_contracts.actors import ActedBy, Role
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.endpoints import TASKS
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import MessageText
from counterfoil_contracts.values import Done, Name, Page, Paging, TimeZone

TaskEvent = Literal["day_committed", "job_failed"]


class TaskPlan(Model):
    name: Name
    routine: str | None = Field(None, max_length=100, description="Such as missing_file_alert")
    message: MessageText = Field(
        "", description="Without a routine, what to ask each time", validate_default=True
    )
    cron: str | None = Field(None, max_length=200, description="Five fields, as in crontab")
    time_zone: TimeZone | None = Field(None, description="Without it, the account's")
    event: TaskEvent | None = None
    account_id: UUID | None = Field(None, description="Whom it runs as. Without it, the caller")
    notify_role: Role | None = Field(None, description="Who else gets its results")
    active: bool = True

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.cron is None) == (self.event is None):
            raise ValueError(Text("give either cron or event"))
        return self

    @field_validator("message")
    @classmethod
    def _needed_without_a_routine(cls, message: str, info: ValidationInfo) -> str:
        if not message.strip() and not info.data.get("routine"):
            raise ValueError(Text("write what to ask, or choose a routine"))
        return message


class StandingTask(TaskPlan):
    id: UUID
    account_id: UUID
    acted_by: ActedBy = None
    time_zone: TimeZone
    next_at: AwareDatetime | None


class CreateTask(TaskPlan, Command[StandingTask]):
    endpoint = TASKS.post("/tasks", status=201)
    access = Access(role="admin", agents=False)


class SwitchTask(Command[StandingTask]):
    endpoint = TASKS.patch("/tasks/{task_id}")
    access = Access(role="admin", agents=False)

    task_id: UUID
    active: bool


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
