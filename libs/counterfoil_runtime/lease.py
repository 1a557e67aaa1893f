"""A replica's exclusive right to run a task, which lasts while the replica renews it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from uuid import UUID, uuid5

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.models import Model
from counterfoil_runtime.commit import Committer
from counterfoil_runtime.runtime import Runtime, StateT
from counterfoil_runtime.tables import tasks
from counterfoil_runtime.work import Context, Work

STILL_HELD = sa.and_(tasks.c.id == sa.bindparam("task"), tasks.c.lease_no == sa.bindparam("lease"))
_KEEP = tasks.update().where(STILL_HELD).values(lease_no=tasks.c.lease_no)
FINISH = tasks.delete().where(STILL_HELD)


class LeasedTask(Model):
    id: UUID
    kind: str
    party: str
    body: Any
    trace: dict[str, str]
    lease_no: int
    tries: int

    def held(self) -> dict[str, object]:
        """The parameters of `STILL_HELD`."""
        return {"task": self.id, "lease": self.lease_no}


class Lease(Context[StateT]):
    """What a task's handler is given. After a failure or a crash, the handler starts again.

    So a handler reads its progress from the ledger. It makes slow calls outside `step`.
    """

    def __init__(self, runtime: Runtime[StateT], committer: Committer, task: LeasedTask) -> None:
        super().__init__(runtime, task.id, Actor.service(runtime.name), runtime.name)
        self.tries = task.tries
        """1 at first; more after failures and crashes."""
        self.finished = False
        self._committer = committer
        self._task = task

    def id_of(self, step: str) -> UUID:
        """The id for a step's command: the same on every try, so that it takes effect once."""
        return uuid5(self.id, step)

    @asynccontextmanager
    async def step(self, *, last: bool = False) -> AsyncIterator[Work[StateT]]:
        """A transaction that commits only under this lease. The `last` one ends the task too."""
        guard, held = FINISH if last else _KEEP, self._task.held()
        async with self._committer.work(self.id, self.actor, self.sender, guard, held) as work:
            yield work
        self.finished = last
