"""The orchestrator's implementation of a tool's `Call`."""

import io
from collections.abc import Iterable
from typing import Any
from uuid import uuid5

from counterfoil_contracts.artifact_store import File, Origin, SaveFile
from counterfoil_contracts.messages import Command, Event, Query, Reply
from counterfoil_runtime.work import Task, Work
from counterfoil_skills import Call
from counterfoil_skills.events import require_declared
from orchestrator.calls.session import RunSession
from orchestrator.records import origins
from orchestrator.records.run_rows import CallRow
from orchestrator.state import Orchestrator


class RecordedCall(Call, RunSession):
    def __init__(self, session: RunSession, row: CallRow, work: Work[Orchestrator]) -> None:
        RunSession.__init__(self, session.context, session.record, session.account, session.tokens)
        risky = row.permission_level == "approval_required"
        approver = (row.approved_by or self.actor.party()) if risky else None
        Call.__init__(self, row.id, approver, row.expected_version)
        self.row = row
        self.work = work
        self.db = work.db
        self.files: list[File] = []
        self.wrote_elsewhere = False
        """Whether another service has written for it, which a rollback here would not undo."""

    @staticmethod
    def of(call: Call) -> "RecordedCall":
        """For the built-in tools, which need more of a run than a skill gets."""
        assert isinstance(call, RecordedCall)
        return call

    async def ask(self, command: Command[Reply], /) -> Reply:
        return await self._ask(command, type(command).__name__)

    async def _ask(self, command: Command[Reply], step: str) -> Reply:
        self.wrote_elsewhere |= not isinstance(command, Query)
        return await self.work.ask(command, actor=self.actor, id=uuid5(self.id, step))

    async def save_file(
        self, file_name: str, content: bytes, *, readers: Iterable[str] = ()
    ) -> File:
        made_from = [*self.origins, *origins.authority_of(self.record)]
        if self.row.tool_type != "skill":  # another system may have used all that it was told
            made_from += await origins.seen_by(self.reads, self.run.id)
            made_from.append(origins.outside_origin(self.id, self.row.tool_name))
        return await self.commit_file(content, made_from, file_name=file_name, readers=(*readers,))

    async def commit_file(self, content: bytes, made_from: Iterable[Origin], **saving: Any) -> File:
        async with self.work.objects.staged(io.BytesIO(content)) as blob:
            save = SaveFile(blob=blob, origins=tuple(made_from), written_at=self.now, **saving)
            file = await self._ask(save, f"{SaveFile.__name__}{len(self.files) or ''}")
        self.files.append(file)
        return file

    def publish(self, event: Event) -> None:
        skill = self.state.skill_with(self.row.tool_name)
        require_declared(event, skill.events if skill else ())
        self.work.publish(event)

    def start(self, task: Task) -> None:
        self.work.start(task)
