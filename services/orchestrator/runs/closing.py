"""How a run ends, in words and in the ledger."""

import json
from dataclasses import dataclass, field
from typing import Any, Self
from uuid import UUID

import sqlalchemy as sa
from pydantic import BaseModel

from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.orchestrator.calls import (
    ConfirmationVoid,
    OutcomeUnknown,
    ToolFailed,
)
from counterfoil_contracts.orchestrator.runs import Result
from counterfoil_contracts.refusals import Forbidden, Problem, Refusal
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.metrics import Tally
from counterfoil_runtime.work import Work
from orchestrator.calls import wrapper
from orchestrator.calls.proposals import AwaitsConfirmation
from orchestrator.calls.replay import Interrupted
from orchestrator.phrases import say
from orchestrator.runs.rows import CallRow, RunRow
from orchestrator.tables import runs, tool_calls
from orchestrator.tool import Reply, Tool

MAX_ANSWER_CHARACTERS = 16_000
MAX_CITATIONS = 400
MAX_FILES = 50

_CLOSE = runs.update().where(runs.c.id == sa.bindparam("run"))
_ANSWERED = Tally("counterfoil.runs", "Answers that runs gave", ("succeeded", "blocked", "failed"))


@dataclass(frozen=True)
class Ending:
    reply: Reply
    error: Problem | None = None
    waiting: AwaitsConfirmation | None = None
    columns: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, reply: Reply) -> Self:
        failed = reply.status == "failed"
        return cls(reply, ToolFailed(reply.answer[:500]).problem() if failed else None)

    @classmethod
    def refused(cls, refusal: Refusal, language: Language) -> Self:
        if isinstance(refusal, Forbidden):
            reply = Reply(answer=say("forbidden", language, detail=refusal), status="blocked")
            return cls(reply, refusal.problem(), columns={"permission_level": "forbidden"})
        broken = refusal.status >= 500 or isinstance(refusal, ToolFailed | OutcomeUnknown)
        phrase = "out_of_reach" if broken else "failed"
        phrase = _PHRASES.get(type(refusal), phrase)
        answer = say(phrase, language, detail=refusal)
        return cls(Reply(answer=answer, status="failed", degraded=broken), refusal.problem())

    @classmethod
    def awaiting(cls, waiting: AwaitsConfirmation, language: Language) -> Self:
        shown = waiting.proposal.shown
        question = say("awaits", language, summary=waiting.proposal.summary)
        answer = f"{shown.answer}\n{question}".strip()
        reply = shown.model_copy(update={"answer": answer, "status": "blocked"})
        return cls(reply, waiting=waiting, columns={"permission_level": "approval_required"})


_PHRASES = {OutcomeUnknown: "outcome_unknown", ConfirmationVoid: "void", ToolFailed: "failed"}


def told(tool: Tool[Any, Any], output: BaseModel, language: Language) -> Reply:
    if tool.tell:
        return tool.tell(output, language)
    shown = json.dumps(output.model_dump(mode="json"), ensure_ascii=False)[:2000]
    return Reply(answer=say("done", language, tool=tool.name, output=shown))


async def files_of(db: Db, run_id: UUID) -> list[File]:
    made = sa.select(tool_calls.c.files).filter_by(run_id=run_id).order_by(tool_calls.c.id)
    made = made.where(sa.func.json_array_length(tool_calls.c.files) > 0)
    return [File.model_validate(file) for files in await db.values(made) for file in files]


async def close(work: Work, run: RunRow, ending: Ending, files: list[File]) -> Result:
    reply = ending.reply
    bounded = {
        "answer": reply.answer
        if len(reply.answer) <= MAX_ANSWER_CHARACTERS
        else reply.answer[:MAX_ANSWER_CHARACTERS] + say("cut_short", run.language),
        "citations": reply.citations[:MAX_CITATIONS],
        "files": files[-MAX_FILES:],
    }
    result = Result(**dict(reply) | bounded)
    outcome = {"status": reply.status, "result": result, "error": ending.error}
    await work.db.execute(_CLOSE, {"run": run.id, "closed_at": work.now} | outcome | ending.columns)
    work.count(_ANSWERED, reply.status)
    work.wake(run.id)
    return result


async def end_open_calls(work: Work, *which: sa.ColumnElement[bool]) -> list[UUID]:
    """For calls that no try will come back to."""
    still_open = tool_calls.select().where(tool_calls.c.status == "running", *which)
    for row in (ended := await work.db.all(CallRow, still_open)):
        harmless = row.permission_level == "read"
        refusal = Interrupted("The run was interrupted.") if harmless else None
        await wrapper.end_with(work, row, refusal or wrapper.cut_off(row.tool_name))
    return [row.id for row in ended]
