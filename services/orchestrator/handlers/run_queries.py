"""The queries for runs and their traces."""

import json
from typing import Any, TypeVar
from uuid import UUID

import sqlalchemy as sa
from pydantic import BaseModel, JsonValue
from sqlalchemy.dialects.postgresql import aggregate_order_by

from counterfoil_contracts.i18n import Language, render_all
from counterfoil_contracts.orchestrator.runs import (
    Budget,
    Change,
    Confirmation,
    GetRun,
    GetRunTrace,
    ListRuns,
    ModelCall,
    Result,
    Run,
    RunSummary,
    RunTrace,
    ToolCall,
    TraceSummary,
)
from counterfoil_contracts.refusals import Problem
from counterfoil_contracts.values import Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import fitting
from counterfoil_runtime.work import Work
from orchestrator.handlers import privacy
from orchestrator.records import confirmation_rows, effects, run_rows
from orchestrator.records.confirmation_rows import ConfirmationRow
from orchestrator.records.run_rows import RunRow
from orchestrator.tables import confirmations, model_calls, runs, tool_calls

feature = Feature()

M = TypeVar("M", bound=BaseModel)

_PENDING_BYTES = 30_000
_TRACED_CALLS = 100
_TRACED_BYTES = 60_000
_TRACED_MESSAGE = 4000


def _of_calls(value: sa.ColumnElement[Any], *which: sa.ColumnElement[bool]) -> sa.ScalarSelect[Any]:
    return sa.select(value).where(tool_calls.c.run_id == runs.c.id, *which).scalar_subquery()


_RUN_VIEW = sa.select(
    runs,
    _of_calls(sa.func.count()).label("tool_count"),
    _of_calls(sa.func.count(), tool_calls.c.error.is_not(None)).label("failed_tool_count"),
    _of_calls(
        sa.func.json_agg(aggregate_order_by(tool_calls.c.changes, tool_calls.c.id)),
        sa.func.json_array_length(tool_calls.c.changes) > 0,
    ).label("changes"),
    _of_calls(sa.func.count(), tool_calls.c.permission_level != "read").label("write_count"),
    confirmations.select().filter_by(run_id=runs.c.id).exists().label("has_confirmations"),
).where(runs.c.id == sa.bindparam("run"))


class _RunView(RunRow):
    tool_count: int
    failed_tool_count: int
    changes: tuple[tuple[Change, ...], ...] | None
    write_count: int
    has_confirmations: bool

    async def view(self, work: Work) -> Run:
        made = await effects.of_run(work.reads, self.id) if self.write_count else ()
        asked = await _confirmations(work, self.id) if self.has_confirmations else []
        pending = [each for each in asked if each.status == "pending"]
        took = self.closed_at - self.started_at if self.closed_at else None
        summary = TraceSummary(
            trace_id=self.trace_id,
            scenario=self.parse.scenario if self.parse else None,
            intent=self.parse.intent if self.parse else None,
            tool_count=self.tool_count,
            failed_tool_count=self.failed_tool_count,
            tokens=self.tokens,
            duration_ms=None if took is None else round(took.total_seconds() * 1000),
            budget=Budget(
                total=self.budget,
                used=self.used,
                reserved=self.reserved,
                remaining=self.budget - self.used - self.reserved,
            ),
            changes=tuple(change for made in self.changes or () for change in made)[-100:],
        )
        derived = {
            "run_id": self.id,
            "user_id": self.account_id,
            "parent_run_id": self.ancestors[-1] if self.ancestors else None,
            "route_reason": self.route.reason or self.result.answer.shortened(200),
            "result": self.result.model_copy(update={"effects": made}),
            "requires_confirmation": bool(pending),
            "confirmation": next(iter(pending or asked), None),
            "confirmations": fitting(pending, _PENDING_BYTES),
            "trace_summary": summary,
        }
        return Run(**dict(self) | derived)


async def _confirmations(work: Work, run_id: UUID) -> list[Confirmation]:
    """Those that wait, in order, or else the last one."""
    last = confirmations.select().filter_by(run_id=run_id).order_by(confirmations.c.id.desc())
    pending = await confirmation_rows.pending(work.reads, run_id)
    asked = pending or await work.reads.all(ConfirmationRow, last.limit(1))
    return [confirmation_rows.as_of(each, work.now) for each in asked]


def worded(model: M, language: Language) -> M:
    return model.model_validate(render_all(model.model_dump(mode="json"), language))


def worded_result(result: Result, language: Language) -> Result:
    tables = tuple(result.answer.tables(language))
    return worded(result, language).model_copy(update={"tables": tables})


def _in_language(view: privacy.View, language: Language) -> privacy.View:
    """An answer is in its run's language, whoever reads it. The gateway words the rest."""
    update = {
        "result": worded_result(view.result, language),
        "confirmation": view.confirmation and worded(view.confirmation, language),
        "confirmations": tuple(worded(each, language) for each in view.confirmations),
    }
    return view.model_copy(update=update)


async def view_of(work: Work, run_id: UUID) -> Run:
    """Whoever may see it. The caller decides how much of it to show."""
    return await (await work.reads.one(_RunView, _RUN_VIEW.params(run=run_id))).view(work)


async def _visible(work: Work, run_id: UUID) -> _RunView:
    run = await work.reads.first(_RunView, _RUN_VIEW, {"run": run_id})
    return run_rows.require_visible(run, run_id, work)


@feature.handles(GetRun)
async def get_run(query: GetRun, work: Work) -> Run:
    run = await work.until(
        query.run_id,
        lambda: _visible(work, query.run_id),
        lambda run: run.status != "running",
        query.wait,
    )
    return _in_language(await privacy.for_reader(await run.view(work), run, work), run.language)


@feature.handles(GetRunTrace)
async def get_run_trace(query: GetRunTrace, work: Work) -> RunTrace:
    run = await _visible(work, query.run_id)
    latest = tool_calls.select().filter_by(run_id=run.id).order_by(tool_calls.c.id.desc())
    calls = await work.reads.all(ToolCall, latest.limit(_TRACED_CALLS))
    share = _TRACED_BYTES // (2 * len(calls) or 1)
    children = sa.select(runs.c.id).where(run_rows.descends_from(run.id)).order_by(runs.c.id)
    children = children.where(sa.func.cardinality(runs.c.ancestors) == len(run.ancestors) + 1)
    asked = sa.select(*model_calls.c[*ModelCall.model_fields]).filter_by(run_id=run.id)
    trace = RunTrace(
        **dict(await run.view(work)),
        message=run.message[:_TRACED_MESSAGE],
        semantic_parse=run.parse,
        route_json=run.route,
        tool_calls=tuple(_abridged_call(call, share, run.language) for call in reversed(calls)),
        model_calls=tuple(await work.reads.all(ModelCall, asked.order_by("number").limit(50))),
        child_run_ids=tuple(await work.reads.values(children)),
        error_message=run.error.detail if run.error else None,
    )
    return _in_language(await privacy.for_reader(trace, run, work), run.language)


@feature.handles(ListRuns)
async def list_runs(query: ListRuns, work: Work) -> Page[RunSummary]:
    tools = sa.select(tool_calls.c.tool_name).where(tool_calls.c.run_id == runs.c.id)
    listed = sa.select(
        runs.c.id.label("run_id"),
        runs.c.account_id.label("user_id"),
        sa.func.left(runs.c.message, 200).label("message"),
        tools.order_by(tool_calls.c.id).limit(1).scalar_subquery().label("first_tool"),
        *runs.c["acted_by", "source", "selected_agent", "status", "started_at"],
    )
    if query.everyone:
        work.actor.require("admin")
    else:
        listed = listed.where(runs.c.account_id == work.actor.id)
    if query.status:
        listed = listed.where(runs.c.status == query.status)
    return await work.reads.page(RunSummary, listed, runs.c.id, query.paging)


def abridged(value: JsonValue, max_bytes: int, language: Language) -> JsonValue:
    """Cuts a value so that the reply fits in one message. The ledger keeps all of it."""
    if len(json.dumps(value, ensure_ascii=False).encode()) <= max_bytes:
        return value
    worded: JsonValue = render_all(value, language)  # a text is shorter once it is worded
    if len(encoded := json.dumps(worded, ensure_ascii=False).encode()) <= max_bytes:
        return worded
    return {"abridged": encoded[: max_bytes // 2].decode(errors="ignore"), "bytes": len(encoded)}


def _abridged_call(call: ToolCall, max_bytes: int, language: Language) -> ToolCall:
    values = {name: getattr(call, name) for name in ("request_json", "response_json")}
    update: dict[str, object] = {
        name: abridged(v, max_bytes, language) for name, v in values.items()
    }
    if call.error and len(call.error.model_dump_json()) > max_bytes:
        brief = call.error.model_dump(include={"status", "code", "title"})
        update["error"] = Problem(**brief, detail=call.error.detail.shortened(max_bytes // 6))
    return call.model_copy(update=update)
