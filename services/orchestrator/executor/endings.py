"""How a run ends: its reply and its error."""

from dataclasses import dataclass, field, replace
from typing import Any, Self
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import (
    ConfirmationVoid,
    Interrupted,
    NotConfirmed,
    OutcomeUnknown,
    ToolFailed,
)
from counterfoil_contracts.orchestrator.runs import Result, RunEnded
from counterfoil_contracts.refusals import Forbidden, Problem, Refusal
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.metrics import OutcomeCounter
from counterfoil_runtime.work import Work
from counterfoil_skills import Reply
from orchestrator.calls import recorder
from orchestrator.records.run_rows import CallRow, RunRow
from orchestrator.tables import runs, tool_calls

MAX_ANSWER_CHARACTERS = 16_000
MAX_CITATIONS = 400
MAX_FILES = 50
_ERROR_CHARACTERS = 500

_CLOSE = runs.update().where(runs.c.id == sa.bindparam("run"))
_ANSWERED = OutcomeCounter(
    "counterfoil.runs", "Answers that runs gave", ("succeeded", "blocked", "failed")
)


@dataclass(frozen=True)
class Ending:
    reply: Reply
    error: Problem | None = None
    columns: dict[str, Any] = field(default_factory=dict)
    """Further columns of the run to set."""
    cut_short: bool = False
    """Whether a refusal ended it, whose words say nothing of the calls before."""

    @classmethod
    def of(cls, reply: Reply) -> Self:
        reply = Reply(**dict(reply))  # `model_copy` may have put a plain string in a text's place
        if reply.status != "failed":
            return cls(reply)
        cause = Text("A tool that it needed has failed.") if reply.model_words else reply.answer
        return cls(reply, ToolFailed(cause.shortened(_ERROR_CHARACTERS)).problem())

    @classmethod
    def refused(cls, refusal: Refusal) -> Self:
        return replace(cls._explaining(refusal), cut_short=True)

    @classmethod
    def _explaining(cls, refusal: Refusal) -> Self:
        if isinstance(refusal, Forbidden):
            answer = Text("You may not do this. {detail}", detail=refusal.detail)
            reply = Reply(answer=answer, status="blocked")
            return cls(reply, refusal.problem(), columns={"permission_level": "forbidden"})
        if isinstance(refusal, NotConfirmed):
            answer = Text.lines([refusal.detail, Text("So it was not done.")])
            return cls(Reply(answer=answer, status="blocked"))
        broken = refusal.status >= 500 or isinstance(refusal, ToolFailed | OutcomeUnknown)
        reply = Reply(answer=_explain(refusal, broken), status="failed", degraded=broken)
        return cls(reply, refusal.problem())

    def stating(self, statement: Text) -> Self:
        """Puts the runtime's own words before the answer."""
        answer = Text("{statement}\n\n{answer}", statement=statement, answer=self.reply.answer)
        return replace(self, reply=self.reply.model_copy(update={"answer": answer}))


def _explain(refusal: Refusal, broken: bool) -> Text:
    if isinstance(refusal, OutcomeUnknown):
        return Text(
            "I can't tell whether that took effect, and I won't repeat it. {detail}",
            detail=refusal.detail,
        )
    if isinstance(refusal, ConfirmationVoid):
        return Text(
            "It has changed since you were asked to confirm, so nothing was done. Ask again."
        )
    if broken and type(refusal) is not ToolFailed:
        return Text(
            "I could not do that just now, because something that it needs is out of order. "
            "{detail}",
            detail=refusal.detail,
        )
    return Text("I could not do that. {detail}", detail=refusal.detail)


async def files_of(db: Db, run_id: UUID) -> list[File]:
    made = sa.select(tool_calls.c.files).filter_by(run_id=run_id).order_by(tool_calls.c.id)
    made = made.where(sa.func.json_array_length(tool_calls.c.files) > 0)
    return [File.model_validate(file) for files in await db.values(made) for file in files]


async def close(work: Work, run: RunRow, ending: Ending, files: list[File]) -> None:
    await record(work, run, ending, files)
    work.publish(
        RunEnded(
            run_id=run.id,
            account_id=run.account_id,
            parent_run_id=run.ancestors[-1] if run.ancestors else None,
            task_id=run.task_id,
            source=run.source,
            status=ending.reply.status,
            quiet=ending.reply.quiet,
        )
    )


async def record(work: Work, run: RunRow, ending: Ending, files: list[File]) -> None:
    """Writes the run's result, and tells nobody but those who wait for it."""
    reply, answer = ending.reply, ending.reply.answer
    # A model's words have their own limit, and must stay the answer's end to be marked as its.
    if not reply.model_words and len(answer.render(run.language)) > MAX_ANSWER_CHARACTERS:
        answer = Text(
            "{answer}… The rest is left out. Ask about less at once.",
            answer=answer.shortened(MAX_ANSWER_CHARACTERS),
        )
    bounded = {
        "answer": answer,
        "citations": reply.citations[:MAX_CITATIONS],
        "files": files[-MAX_FILES:],
        "effects": (),  # readers get them from the calls
    }
    result = Result(**dict(reply) | bounded)
    outcome = {"status": reply.status, "result": result, "error": ending.error} | ending.columns
    await work.db.execute(_CLOSE, {"run": run.id, "closed_at": work.now} | outcome)
    work.count(_ANSWERED, reply.status)
    work.wake(run.id)


async def end_open_calls(work: Work, *which: sa.ColumnElement[bool]) -> list[UUID]:
    """Ends calls that no try will come back to, and returns their ids."""
    still_open = tool_calls.select().where(tool_calls.c.status == "running", *which)
    for row in (ended := await work.db.all(CallRow, still_open)):
        harmless = row.permission_level == "read"
        refusal = Interrupted(Text("The run was interrupted.")) if harmless else None
        await recorder.end_with(work, row, refusal or recorder.cut_off(row.tool_name))
    return [row.id for row in ended]
