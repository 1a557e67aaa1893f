"""Performs a tool call: writes its `running` row, runs the tool, and records the outcome."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from pydantic import JsonValue

from counterfoil_contracts.actors import Party
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import OutcomeUnknown, RunBudgetSpent, RunRevoked
from counterfoil_contracts.orchestrator.runs import CallStatus, Level
from counterfoil_contracts.refusals import InternalError, Refusal, TimedOut, Unavailable
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.commands import as_refusals
from counterfoil_runtime.telemetry import span
from counterfoil_runtime.work import Work
from counterfoil_skills.tools import A, R, Tool
from counterfoil_skills.wording import Shape, outline_call
from orchestrator.calls import attestation
from orchestrator.calls.call import RecordedCall
from orchestrator.calls.outages import END_THE_TRY, OUTAGES, TryAgain, wait_out
from orchestrator.calls.session import RunSession
from orchestrator.records import origins, run_rows
from orchestrator.records.authority import require_authority
from orchestrator.records.run_rows import CallRow
from orchestrator.tables import runs, tool_calls

_SUMMARY_CHARACTERS = 2000
_SPEND = (
    runs.update()
    .where(runs.c.id == sa.bindparam("run"), ~runs.c.revoked)
    .where(runs.c.used + runs.c.reserved < runs.c.budget)
    .values(used=runs.c.used + 1)
    .returning(sa.true())
)
_END = tool_calls.update().where(tool_calls.c.id == sa.bindparam("call"))


async def record(
    work: Work,
    run_id: UUID,
    tool_name: str,
    tool_type: str,
    level: Level,
    arguments: JsonValue,
    *,
    dispatched: bool = False,
    confirmation_id: UUID | None = None,
    expected_version: int | None = None,
    approved_by: Party | None = None,
) -> CallRow:
    """Takes one call from the run's budget, and writes its `running` row."""
    if not await work.db.value(_SPEND, {"run": run_id}):
        run = await run_rows.load(work.db, run_id)
        await require_authority(work.db, run)
        raise RunBudgetSpent(
            Text("The run has used its {count} tool calls. Ask for less at once.", count=run.budget)
        )
    row = CallRow(
        id=new_id(),
        run_id=run_id,
        tool_name=tool_name,
        tool_type=tool_type,
        permission_level=level,
        request_json=arguments,
        dispatched=dispatched,
        confirmation_id=confirmation_id,
        expected_version=expected_version,
        approved_by=approved_by,
        started_at=work.now,
    )
    await work.db.execute(tool_calls.insert(), dict(row))
    work.wake(run_id)
    return row


async def make(session: RunSession, tool: Tool[A, R], arguments: A) -> CallRow:
    given = arguments.model_dump(mode="json")
    async with session.lease.step() as work:
        row = await record(
            work, session.record.id, tool.name, tool.kind, tool.level, given, dispatched=True
        )
    return await _perform(session, tool, row)


async def resume(session: RunSession, tool: Tool[A, R], row: CallRow) -> CallRow:
    """Performs a call that another transaction, or another try, has recorded."""
    if tool.writes_outside and row.dispatched and not row.remote_task_id:
        return await fail(session, row, cut_off(tool.name))
    if tool.level != "read" and not row.dispatched:
        async with session.lease.step() as work:
            await work.db.execute(_END, {"call": row.id, "dispatched": True})
    return await _perform(session, tool, row, may_have_written=row.may_have_written)


async def fail(session: RunSession, row: CallRow, refusal: Refusal) -> CallRow:
    async with session.lease.step() as work:
        return await end_with(work, row, refusal)


async def end_with(work: Work, row: CallRow, refusal: Refusal) -> CallRow:
    status: CallStatus = "unknown" if isinstance(refusal, OutcomeUnknown) else "failed"
    return await _end(work, row, status=status, error=refusal.problem())


def cut_off(tool: str) -> OutcomeUnknown:
    return OutcomeUnknown(
        Text("The call of {tool} was cut off. Check its effect before asking again.", tool=tool)
    )


def output_of(tool: Tool[A, R], row: CallRow) -> R:
    if row.error:
        raise Refusal.of(row.error)
    return tool.load_output(row.response_json)


async def _perform(
    session: RunSession, tool: Tool[A, R], row: CallRow, *, may_have_written: bool = False
) -> CallRow:
    names = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": tool.name,
        "gen_ai.tool.call.id": str(row.id),
    }
    try:
        with span(f"execute_tool {tool.name}", attributes=names):
            ended = await _retry_during_outage(session, tool, row)
    except (RunRevoked, Unavailable) as not_sent:
        return await fail(session, row, cut_off(tool.name) if may_have_written else not_sent)
    except Refusal as refusal:
        if isinstance(refusal, TimedOut) and tool.level != "read":
            raise TryAgain(tool.name) from refusal
        return await fail(session, row, refusal)
    await attestation.attest_now(session.context, ended.files)
    return ended


async def _retry_during_outage(session: RunSession, tool: Tool[A, R], row: CallRow) -> CallRow:
    """A write that timed out may have committed. Only another try can find out how far it came."""
    harmless = OUTAGES if tool.level == "read" else (Unavailable,)
    seconds = 0 if tool.external else session.state.settings.outage_seconds
    return await wait_out(lambda: _attempt(session, tool, row), seconds, harmless)


async def _attempt(session: RunSession, tool: Tool[A, R], row: CallRow) -> CallRow:
    """A revocation keeps a call from starting, and rolls back one that wrote only to our ledger."""
    await require_authority(session.reads, session.record)
    async with session.lease.step() as work:
        call = RecordedCall(session, row, work)
        with _unknown_if_written(tool, call):
            output = await tool.run(tool.read_recorded(row.request_json), call)
            if tool.level != "read" and not (tool.writes_outside or call.wrote_elsewhere):
                await require_authority(work.db, session.record, hold=True)
            ended = await _succeed(call, row, tool, output)
    for follow_up in call.after_commit:
        with suppress(Refusal), as_refusals():
            await follow_up(session.context)
    return ended


@contextmanager
def _unknown_if_written(tool: Tool[A, R], call: RecordedCall) -> Iterator[None]:
    """A call that breaks may have written already, where no rollback reaches."""
    try:
        with as_refusals(but=END_THE_TRY):
            yield
    except InternalError:
        if tool.level != "read" and (tool.external or call.wrote_elsewhere):
            raise cut_off(tool.name) from None
        raise


async def _succeed(call: RecordedCall, row: CallRow, tool: Tool[A, R], output: R) -> CallRow:
    if tool.external:
        call.origins.append(origins.outside_origin(row.id, row.tool_name))
    await origins.add(call.work.db, row.run_id, call.origins)
    attestation.attest_later(call.work, call.files)
    return await _end(
        call.work,
        row,
        status="succeeded",
        response_json=tool.dump_output(output),
        summary=_summary(tool, row, output),
        origins=tuple(call.origins),
        files=(*call.files, *call.files_made_elsewhere),
        changes=tuple(call.changes),
    )


def _summary(tool: Tool[A, R], row: CallRow, output: R) -> Text | None:
    """What a write did. Another system's own words are no summary: a model may have written them.

    A fault in the wording must not fail a call that has taken effect.
    """
    if tool.level != "read":
        with suppress(Refusal), as_refusals():
            if tool.summarize:
                return tool.summarize(output)
            if tool.reply and tool.kind == "skill":
                return tool.reply(output).answer.shortened(_SUMMARY_CHARACTERS)
            return outline_call(tool.label, row.request_json, Shape.of(tool.input_schema()))
    return None


async def _end(work: Work, row: CallRow, **outcome: Any) -> CallRow:
    outcome["duration_ms"] = round((work.now - row.started_at).total_seconds() * 1000)
    await work.db.execute(_END, {"call": row.id, **outcome})
    work.wake(row.run_id)
    return row.model_copy(update=outcome)
