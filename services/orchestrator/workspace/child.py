"""The tool `start_child_run`."""

from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from counterfoil_contracts.artifact_store import File, OriginUnavailable
from counterfoil_contracts.messages import Model
from counterfoil_contracts.orchestrator.calls import RunBudgetSpent, ToolFailed
from counterfoil_contracts.orchestrator.runs import MessageText, RunContext, Step
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_text.data_files import data_file
from orchestrator.runs import origins, rows
from orchestrator.runs.conducting import conduct
from orchestrator.runs.rows import RunRow
from orchestrator.runs.starting import spoken
from orchestrator.tables import runs
from orchestrator.tool import Arguments, Call, Reply, Tool
from orchestrator.workspace import results

MAX_DEPTH = 2


class Assignment(Arguments):
    message: MessageText = ""
    steps: tuple[Step, ...] = Field((), max_length=50)
    results: tuple[UUID, ...] = Field((), max_length=50, description="Ids of earlier tool calls")
    budget: int = Field(10, ge=1, le=10_000, description="Tool calls, out of this run's")

    @model_validator(mode="after")
    def _says_what(self) -> Self:
        if not self.message.strip() and not self.steps:
            raise ValueError("give a message or steps")
        return self


class ChildResult(Model):
    run_id: UUID
    answer: str
    files: tuple[File, ...]
    tool_calls_used: int


async def _delegate(assignment: Assignment, call: Call) -> ChildResult:
    """The child has the id of this call and runs under its lease, so a crash makes no second."""
    turn = call.turn
    begun = await rows.find(turn.reads, call.id) or await _begin(assignment, call)
    await conduct(turn.lease, begun, parent=turn)
    child = await rows.load(turn.reads, call.id)
    turn.tokens += child.tokens
    seen = await origins.seen_by(turn.reads, child.id)
    if child.status != "succeeded":
        async with turn.lease.step() as work:  # even a failure's words may hold what it read
            await origins.note(work.db, turn.run.id, seen)
        raise ToolFailed(
            f"The child run {child.id} is {child.status}: {child.result.answer[:2000]}"
        )
    call.origins += seen
    call.files += child.result.files
    return ChildResult(
        run_id=child.id,
        answer=child.result.answer,
        files=child.result.files,
        tool_calls_used=child.used,
    )


async def _begin(assignment: Assignment, call: Call) -> RunRow:
    turn, parent = call.turn, call.turn.run
    if len(parent.ancestors) == MAX_DEPTH:
        raise InvalidRequest(f"Child runs go {MAX_DEPTH} deep. Do this part in this run.")
    held = {row.id for row in await results.stored(turn, assignment.results)}
    if lacking := set(assignment.results) - held:
        raise OriginUnavailable(f"This run holds no result {lacking.pop()}, or it was erased.")
    given = {"steps": assignment.steps, results.HANDED_DOWN: [*map(str, held)], "today": turn.today}
    child = rows.new_run(
        call.work,
        call.id,
        parent.account_id,
        acted_by=parent.acted_by,
        ancestors=(*parent.ancestors, parent.id),
        source=parent.source,
        message=assignment.message,
        context=RunContext.model_validate(given),
        language=spoken(assignment.message, parent.language),
        budget=assignment.budget,
    )
    room = runs.c.used + runs.c.reserved + child.budget <= runs.c.budget
    reserve = runs.update().where(runs.c.id == parent.id, room)
    async with turn.lease.step() as work:
        reserved = await work.db.execute(reserve.values(reserved=runs.c.reserved + child.budget))
        if not reserved.rowcount:
            raise RunBudgetSpent(f"This run has fewer than {child.budget} tool calls left to give.")
        await rows.record(work.db, child)
        await origins.note(work.db, child.id, await origins.seen_by(work.db, parent.id))
    return child


start_child_run = Tool(
    "start_child_run",
    data_file("orchestrator.workspace", "start_child_run.md"),
    "draft_write",
    Assignment,
    ChildResult,
    _delegate,
    tell=lambda result, _: Reply(answer=result.answer),
)
