"""How a run ends: its reply, its error, and the confirmation that it waits for."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Self
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import (
    ConfirmationRequested,
    ConfirmationVoid,
    OutcomeUnknown,
    ToolFailed,
)
from counterfoil_contracts.orchestrator.runs import Confirmation, Result, RunEnded
from counterfoil_contracts.refusals import Forbidden, Problem, Refusal
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.metrics import OutcomeCounter
from counterfoil_runtime.work import Work
from counterfoil_skills import AwaitsConfirmation, Reply
from orchestrator.calls import recorder
from orchestrator.calls.replay import Interrupted
from orchestrator.records.run_rows import CallRow, RunRow
from orchestrator.state import Orchestrator
from orchestrator.tables import confirmations, runs, tool_calls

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
    waiting: AwaitsConfirmation | None = None
    columns: dict[str, Any] = field(default_factory=dict)
    """Further columns of the run to set."""

    @classmethod
    def of(cls, reply: Reply) -> Self:
        reply = Reply(**dict(reply))  # `model_copy` may have put a plain string in a text's place
        if reply.status != "failed":
            return cls(reply)
        return cls(reply, ToolFailed(reply.answer.shortened(_ERROR_CHARACTERS)).problem())

    @classmethod
    def refused(cls, refusal: Refusal) -> Self:
        if isinstance(refusal, Forbidden):
            answer = Text("You may not do this. {detail}", detail=refusal.detail)
            reply = Reply(answer=answer, status="blocked")
            return cls(reply, refusal.problem(), columns={"permission_level": "forbidden"})
        broken = refusal.status >= 500 or isinstance(refusal, ToolFailed | OutcomeUnknown)
        reply = Reply(answer=_explain(refusal, broken), status="failed", degraded=broken)
        return cls(reply, refusal.problem())

    @classmethod
    def awaiting(cls, waiting: AwaitsConfirmation) -> Self:
        shown, summary = waiting.proposal.shown, waiting.proposal.summary
        question = Text("Nothing has been done yet. Please confirm: {summary}", summary=summary)
        answer = Text.lines([shown.answer, question])
        reply = shown.model_copy(update={"answer": answer, "status": "blocked"})
        return cls(reply, waiting=waiting, columns={"permission_level": "approval_required"})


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
    """With the column `status` set to `running`, this records a result and leaves the run open."""
    reply, answer = ending.reply, ending.reply.answer
    if len(answer.render(run.language)) > MAX_ANSWER_CHARACTERS:
        answer = Text(
            "{answer}… The rest is left out. Ask about less at once.",
            answer=answer.shortened(MAX_ANSWER_CHARACTERS),
        )
    bounded = {
        "answer": answer,
        "citations": reply.citations[:MAX_CITATIONS],
        "files": files[-MAX_FILES:],
    }
    result = Result(**dict(reply) | bounded)
    outcome = {"status": reply.status, "result": result, "error": ending.error} | ending.columns
    await work.db.execute(_CLOSE, {"run": run.id, "closed_at": work.now} | outcome)
    work.count(_ANSWERED, reply.status)
    work.wake(run.id)
    if outcome["status"] != "running":
        work.publish(
            RunEnded(
                run_id=run.id,
                account_id=run.account_id,
                parent_run_id=run.ancestors[-1] if run.ancestors else None,
                task_id=run.task_id,
                source=run.source,
                status=reply.status,
                quiet=reply.quiet,
            )
        )


async def request_confirmation(
    work: Work[Orchestrator], run: RunRow, waiting: AwaitsConfirmation
) -> Confirmation:
    tool, proposal = waiting.tool, waiting.proposal
    row = confirmations.insert().values(
        id=new_id(),
        run_id=run.id,
        account_id=run.account_id,
        acted_by=run.acted_by,
        tool=tool.name,
        tool_type=tool.kind,
        arguments=waiting.arguments.model_dump(mode="json"),
        expected_version=proposal.version,
        summary=proposal.summary,
        expires_at=work.now + timedelta(seconds=work.state.settings.confirmation_seconds),
    )
    confirmation = await work.db.one(Confirmation, row.returning(confirmations))
    work.publish(
        ConfirmationRequested(
            confirmation_id=confirmation.id,
            run_id=run.id,
            account_id=run.account_id,
            tool=tool.name,
            expires_at=confirmation.expires_at,
            by_agent=run.agent_key_id is not None,
        )
    )
    return confirmation


async def end_open_calls(work: Work, *which: sa.ColumnElement[bool]) -> list[UUID]:
    """Ends calls that no try will come back to, and returns their ids."""
    still_open = tool_calls.select().where(tool_calls.c.status == "running", *which)
    for row in (ended := await work.db.all(CallRow, still_open)):
        harmless = row.permission_level == "read"
        refusal = Interrupted(Text("The run was interrupted.")) if harmless else None
        await recorder.end_with(work, row, refusal or recorder.cut_off(row.tool_name))
    return [row.id for row in ended]
