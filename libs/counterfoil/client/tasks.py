from collections.abc import Iterator
from uuid import UUID

from counterfoil.client.http import Resource, route
from counterfoil_contracts.orchestrator.tasks import (
    FileDeadline,
    PropertyDeadline,
    StandingTask,
    TaskPlan,
)
from counterfoil_contracts.values import Done, Page


class Tasks(Resource):
    def create(self, plan: TaskPlan) -> StandingTask:
        return self._http.call(StandingTask, "POST", route("tasks"), json=dict(plan))

    def all(self) -> Iterator[StandingTask]:
        return self._http.items(Page[StandingTask], route("tasks"))

    def switch(self, task_id: UUID, *, active: bool) -> StandingTask:
        path = route("tasks", task_id)
        return self._http.call(StandingTask, "PATCH", path, json={"active": active})

    def delete(self, task_id: UUID) -> None:
        self._http.call(Done, "DELETE", route("tasks", task_id))

    def set_deadline(self, property: str, deadline: FileDeadline) -> PropertyDeadline:
        path = route("deadlines", property)
        return self._http.call(PropertyDeadline, "PUT", path, json=dict(deadline))

    def deadlines(self) -> Iterator[PropertyDeadline]:
        return self._http.items(Page[PropertyDeadline], route("deadlines"))
