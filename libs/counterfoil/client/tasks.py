"""`client.tasks`: standing tasks and file deadlines."""

from collections.abc import Iterator
from uuid import UUID

from counterfoil.client.http import Resource, route
from counterfoil_contracts.orchestrator.tasks import (
    CreateTask,
    DeleteTask,
    FileDeadline,
    GetTask,
    ListDeadlines,
    ListTasks,
    PropertyDeadline,
    SetDeadline,
    StandingTask,
    TaskChanges,
    TaskPlan,
)


class Tasks(Resource):
    def create(self, plan: TaskPlan) -> StandingTask:
        return self._send(CreateTask, **dict(plan))

    def all(self) -> Iterator[StandingTask]:
        return self._list(ListTasks)

    def get(self, task_id: UUID) -> StandingTask:
        return self._send(GetTask, task_id=task_id)

    def edit(self, task_id: UUID, changes: TaskChanges) -> StandingTask:
        path, given = route("tasks", task_id), changes.model_dump()
        return self._http.call(StandingTask, "PATCH", path, json=given, keeps_nulls=True)

    def switch(self, task_id: UUID, *, active: bool) -> StandingTask:
        return self.edit(task_id, TaskChanges(active=active))

    def delete(self, task_id: UUID) -> None:
        self._send(DeleteTask, task_id=task_id)

    def set_deadline(self, property: str, deadline: FileDeadline) -> PropertyDeadline:
        return self._send(SetDeadline, **dict(deadline) | {"property": property})

    def deadlines(self) -> Iterator[PropertyDeadline]:
        return self._list(ListDeadlines)
