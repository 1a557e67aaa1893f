"""A job's temporary folder: downloads the source, runs the processor and uploads the results."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from arr_ingest import rule_sets
from arr_ingest.job_rows import JobRow
from arr_ingest.processor.child_process import PreparedJob, SurveyedExport, prepare, survey
from arr_ingest.processor.redaction import Redaction, redact
from arr_ingest.processor.request import ProcessRequest
from counterfoil_contracts.arr_ingest.days import DayKey
from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.arr_ingest.rules import RuleSet
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.values import Blob
from counterfoil_runtime.children import LimitExceeded, Limits, run_in_child
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.telemetry import span
from counterfoil_runtime.work import Context

LIMITS = Limits(memory_bytes=1024**3, cpu_seconds=120)


class DayFilter(Protocol):
    """Which of a file's days are wanted. A field that is None matches every day."""

    @property
    def business_date(self) -> date | None: ...

    @property
    def property(self) -> str | None: ...


class JobWorkspace:
    def __init__(self, context: Context, folder: Path) -> None:
        self._context = context
        self._source = folder / "source.xml"
        self._redacted = folder / "redacted.xml"
        self._agent_result = folder / "agent-result.json"
        self._output = folder / "output"
        self._output.mkdir()

    async def fetch(self, source: Blob) -> None:
        with self._source.open("wb") as sink:
            await self._context.objects.own.get(source, sink)

    async def pinned_rules(self, job: JobRow) -> dict[str, RuleSet]:
        texts = await rule_sets.texts_of(self._context.reads, job.rule_sets)
        return {property: await rule_sets.parsed(text) for property, text in texts.items()}

    def request(
        self, job: JobRow, rules: Mapping[str, RuleSet], wanted: DayFilter
    ) -> ProcessRequest:
        """A request to process the job's source. Call `fetch` first."""
        selection = (wanted.property, wanted.business_date)
        erased, sha256 = job.redacted_days(), job.source_sha256
        return ProcessRequest(
            self._source, self._output, rules, *selection, erased=erased, source_sha256=sha256
        )

    async def survey(self, wanted: DayFilter) -> SurveyedExport | JobError:
        request = ProcessRequest(
            self._source, self._output, {}, wanted.property, wanted.business_date
        )
        try:
            return await run_in_child(partial(survey, request), LIMITS)
        except LimitExceeded as exceeded:
            return _too_costly(exceeded)

    async def process(
        self, request: ProcessRequest, *, submitted: Blob | None = None
    ) -> PreparedJob:
        """If an agent's result is `submitted`, any difference from it is an error."""
        agent_result = self._agent_result if submitted else None
        if submitted:
            with self._agent_result.open("wb") as sink:
                await self._context.objects.transit.get(submitted, sink)
        try:
            with span("process and validate"):
                return await run_in_child(partial(prepare, request, agent_result), LIMITS)
        except LimitExceeded as exceeded:
            return PreparedJob([], [], _too_costly(exceeded))

    async def store(self, prepared: PreparedJob) -> dict[Path, Blob]:
        """Uploads the workbooks to our bucket, so that the commit can refer to them."""
        paths = filter(None, [prepared.exceptions, *(day.workbook for day in prepared.days)])
        return {path: await self._put(path) for path in paths}

    async def redact(self, days: Collection[DayKey]) -> Redaction | None:
        """Copies the source without those days. None if it can't be read."""
        try:
            return await run_in_child(partial(redact, self._source, self._redacted, days), LIMITS)
        except LimitExceeded:
            return None

    async def store_redacted(self) -> Blob:
        return await self._put(self._redacted)

    async def _put(self, path: Path) -> Blob:
        with path.open("rb") as file:
            return await self._context.objects.own.put(str(new_id()), file)


def _too_costly(exceeded: LimitExceeded) -> JobError:
    if exceeded.limit == "memory":
        detail = Text("Reading this file takes more memory than any OPERA export should.")
    else:
        detail = Text("Reading this file takes more time than any OPERA export should.")
    return JobError(code="export_too_costly", detail=detail)


@contextmanager
def open_workspace(context: Context) -> Iterator[JobWorkspace]:
    with TemporaryDirectory(prefix="counterfoil-job-") as folder:
        yield JobWorkspace(context, Path(folder))
