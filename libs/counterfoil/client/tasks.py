"""`client.tasks`: standing tasks and file deadlines."""

from collections.abc import Iterator
from uuid import UUID

from counterfoil.client.http import Resource
from counterfoil_contracts.orchestrator.tasks import (
    CreateTask,
    DeleteTask,
    FileDeadline,
    ListDeadlines,
    ListTasks,
    PropertyDeadline,
    SetDeadline,
    StandingTask,
    SwitchTask,
    TaskPlan,
)


class Tasks(Resource):
    def create(self, plan: TaskPlan) -> StandingTask:
        return self._send(CreateTask, **dict(plan))

    def all(self) -> Iterator[StandingTask]:
        return self._list(ListTasks)

    def switch(self, task_id: UUID, *, active: bool) -> StandingTask:
        return self._send(SwitchTask, task_id=task_id, active=active)

    def delete(self, task_id: UUID) -> None:
        self._send(DeleteTask, task_id=task_id)

    def set_deadline(self, property: str, deadline: FileDeadline) -> PropertyDeadline:
        return self._send(SetDeadline, **dict(deadline) | {"property": property})

    def deadlines(self) -> Iterator[PropertyDeadline]:
        return self._list(ListDeadlines)
