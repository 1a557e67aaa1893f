"""The tool `start_child_run`."""

from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from counterfoil_contracts.artifact_store import File, OriginUnavailable
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.calls import OutcomeUnknown, RunBudgetSpent, ToolFailed
from counterfoil_contracts.orchestrator.runs import MessageText, RunContext, Step
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_skills import Arguments, Call, Reply, tool
from orchestrator.calls import results
from orchestrator.calls.call import RecordedCall
from orchestrator.executor.launch import message_language, new_run
from orchestrator.executor.run_executor import execute
from orchestrator.records import origins, run_rows
from orchestrator.records.run_rows import RunRow
from orchestrator.tables import runs

MAX_DEPTH = 2


class Assignment(Arguments):
    message: MessageText = ""
    steps: tuple[Step, ...] = Field((), max_length=50)
    results: tuple[UUID, ...] = Field((), max_length=50, description="Ids of earlier tool calls")
    budget: int = Field(10, ge=1, le=10_000, description="Tool calls, out of this run's")

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not self.message.strip() and not self.steps:
            raise ValueError(Text("give a message or steps"))
        return self


class ChildResult(Model):
    run_id: UUID
    answer: Text
    files: tuple[File, ...]
    tool_calls_used: int
    model_words: str | None = None


def _reply(result: ChildResult) -> Reply:
    return Reply(answer=result.answer, model_words=result.model_words)


@tool(level="draft_write", reply=_reply)
async def start_child_run(assignment: Assignment, call: Call) -> ChildResult:
    """Hands part of the work to a child run, and waits for it. The child has a workspace of its
    own, the results that you choose (by tool call id), and `budget` of your tool calls; what it
    doesn't use comes back. Give it a `message`, or `steps` to run in order. Its exported files
    become this run's.
    """
    call = RecordedCall.of(call)
    # The child has this call's id and runs under its lease, so a crash starts no second child.
    begun = await run_rows.find(call.reads, call.id) or await _begin(assignment, call)
    await execute(call.lease, begun, token_limit=call.tokens.limit - call.tokens.spent)
    child = await run_rows.load(call.reads, call.id)
    call.tokens.spent += child.tokens
    seen = await origins.seen_by(call.reads, child.id)
    if child.status != "succeeded":
        async with call.lease.step() as work:  # even an error's text may hold what the child read
            await origins.add(work.db, call.run.id, seen)
        if child.error and child.error.code == OutcomeUnknown.code:
            raise OutcomeUnknown(child.error.detail)  # or the parent could repeat the write
        answer = child.result.answer.shortened(2000)
        raise ToolFailed(
            Text("The child run {id} is blocked: {answer}", id=child.id, answer=answer)
            if child.status == "blocked"
            else Text("The child run {id} has failed: {answer}", id=child.id, answer=answer)
        )
    call.origins += seen
    call.files += child.result.files
    return ChildResult(
        run_id=child.id,
        answer=child.result.answer,
        files=child.result.files,
        tool_calls_used=child.used,
        model_words=child.result.model_words,
    )


async def _begin(assignment: Assignment, call: RecordedCall) -> RunRow:
    parent = call.record
    if len(parent.ancestors) == MAX_DEPTH:
        raise InvalidRequest(
            Text("Child runs go {depth} deep. Do this part in this run.", depth=MAX_DEPTH)
        )
    held = {row.id for row in await results.stored(call, assignment.results)}
    if lacking := set(assignment.results) - held:
        raise OriginUnavailable(
            Text("This run holds no result {id}, or it was erased.", id=lacking.pop())
        )
    context = {"steps": assignment.steps, results.HANDED_DOWN: [*map(str, held)]}
    child = new_run(
        call.work,
        call.id,
        parent.account_id,
        acted_by=parent.acted_by,
        ancestors=(*parent.ancestors, parent.id),
        source=parent.source,
        message=assignment.message,
        context=RunContext.model_validate(context | {"today": call.run.today}),
        language=message_language(assignment.message, parent.language),
        budget=assignment.budget,
    )
    has_room = runs.c.used + runs.c.reserved + child.budget <= runs.c.budget
    reserve = runs.update().where(runs.c.id == parent.id, has_room)
    async with call.lease.step() as work:
        reserved = await work.db.execute(reserve.values(reserved=runs.c.reserved + child.budget))
        if not reserved.rowcount:
            raise RunBudgetSpent(
                Text("This run has fewer than {count} tool calls left to give.", count=child.budget)
            )
        await run_rows.insert(work.db, child)
        await origins.add(work.db, child.id, await origins.seen_by(work.db, parent.id))
    return child
