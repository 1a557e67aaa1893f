"""Runs the processor on a workspace's source. Fetch the source first."""

from collections.abc import Mapping
from datetime import date
from functools import partial
from typing import Protocol

from arr_ingest import rule_sets
from arr_ingest.job_rows import JobRow
from arr_ingest.job_workspace import JobWorkspace
from arr_ingest.processor import child_process
from arr_ingest.processor.child_process import PreparedJob, SurveyedExport
from arr_ingest.processor.request import ProcessRequest
from arr_ingest.reports.interface import Prepared
from counterfoil_contracts.arr_ingest.days import DayKey
from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.arr_ingest.rules import RuleSet
from counterfoil_contracts.values import Blob
from counterfoil_runtime.ledger import Db


class DayFilter(Protocol):
    """Which of a file's days are wanted. A field that is None matches every day."""

    @property
    def business_date(self) -> date | None: ...

    @property
    def property(self) -> str | None: ...


async def pinned_rules(db: Db, job: JobRow) -> dict[str, RuleSet]:
    texts = await rule_sets.texts_of(db, job.rule_sets)
    return {property: await rule_sets.parsed(text) for property, text in texts.items()}


async def survey(workspace: JobWorkspace, wanted: DayFilter) -> SurveyedExport | JobError:
    selection = (wanted.property, wanted.business_date)
    request = ProcessRequest(workspace.source, workspace.output, {}, *selection)
    return await workspace.run(partial(child_process.survey, request))


async def process(
    workspace: JobWorkspace,
    job: JobRow,
    rules: Mapping[str, RuleSet],
    wanted: DayFilter,
    *,
    dates: tuple[date, ...] | None = None,
    skipped: frozenset[DayKey] = frozenset(),
    submitted: Blob | None = None,
) -> PreparedJob:
    """If an agent's result is `submitted`, any difference from it is an error."""
    request = ProcessRequest(
        workspace.source,
        workspace.output,
        rules,
        wanted.property,
        wanted.business_date,
        dates=dates,
        skipped=skipped,
        erased=job.redacted_days(),
        source_sha256=job.source_sha256,
    )
    agent_result = None
    if submitted:
        agent_result = workspace.folder / "agent-result.json"
        with agent_result.open("wb") as sink:
            await workspace.context.objects.transit.get(submitted, sink)
    outcome = await workspace.run(partial(child_process.prepare, request, agent_result))
    return PreparedJob([], [], outcome) if isinstance(outcome, JobError) else outcome


def as_prepared(processed: PreparedJob) -> Prepared[PreparedJob]:
    return Prepared(
        content=None if processed.error else processed,
        workbooks=[day.workbook for day in processed.days],
        error=processed.error,
        exceptions=processed.exceptions,
        days_in_file=list({*processed.days_in_file, *processed.skipped, *processed.day_keys()}),
    )
