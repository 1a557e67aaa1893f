"""The context of one tool call."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterable
from uuid import UUID

from pydantic import JsonValue

from counterfoil_contracts.actors import Party
from counterfoil_contracts.artifact_store import File, Origin
from counterfoil_contracts.messages import Command, Event, Reply
from counterfoil_contracts.orchestrator.runs import Change
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Context, Task
from counterfoil_skills.context import SkillContext


class Call(SkillContext):
    """A tool's writes to `db`, its events and its tasks commit together with the call's record.

    The transaction begins at the first use of `db`. Slow steps, such as `ask` and `save_file`,
    must come before that.
    """

    db: Db

    def __init__(self, id: UUID, approved_by: Party | None, expected_version: int | None) -> None:
        self.id = id
        """The same on every try of this call, so it can serve as an idempotency key."""
        self.approved_by = approved_by
        """Who confirmed the call, if its level is `approval_required`."""
        self.expected_version = expected_version
        """The confirmed proposal's version. Raise `ConfirmationVoid` if the record has another."""
        self.origins: list[Origin] = []
        """Add the receipts that the output rests on. They limit who may read the run's files."""
        self.files_made_elsewhere: list[File] = []
        """Add a file that another service has committed, to put it in the run's result."""
        self.changes: list[Change] = []
        self.after_commit: list[Callable[[Context], Awaitable[None]]] = []
        """Each is tried once before the call answers. `start` a task too for what must happen."""

    @abstractmethod
    async def ask(self, command: Command[Reply], /) -> Reply:
        """Asks another service. One command of each type takes effect once, over all tries."""

    @abstractmethod
    async def save_file(
        self, file_name: str, content: bytes, *, readers: Iterable[str] = ()
    ) -> File:
        """Saves a file for the account, made from `origins`, and adds it to the run's result.

        Accounts with one of the roles in `readers` may open it too.
        """

    @abstractmethod
    def publish(self, event: Event) -> None: ...

    @abstractmethod
    def start(self, task: Task) -> None:
        """Starts leased work, which one of the skill's features must handle."""

    def changed(self, subject: str, field: str, before: JsonValue, after: JsonValue) -> None:
        """Records a change for the run's trace."""
        if before != after:
            self.changes.append(Change(subject=subject, field=field, before=before, after=after))
