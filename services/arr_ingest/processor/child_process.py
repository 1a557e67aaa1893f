"""What the service runs in a child process. Large results stay on disk."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from arr_ingest.processor.agent_result import check_header, first_difference
from arr_ingest.processor.errors import Unprocessable
from arr_ingest.processor.exception_workbook import EXCEPTIONS_NAME
from arr_ingest.processor.export import read_export
from arr_ingest.processor.process import ProcessedExport, process
from arr_ingest.processor.records import ARRIVED, ReservationRecord
from arr_ingest.processor.request import ProcessRequest, days_of, select_days
from arr_ingest.processor.results import StructuredResult
from counterfoil_contracts.arr_ingest.days import DayKey, DaySummary
from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.i18n import Text

RECORDS = TypeAdapter(list[ReservationRecord])
_ROWS_IN_A_LINE = 5000


@dataclass(frozen=True)
class PreparedDay:
    summary: DaySummary
    has_arrivals: bool
    workbook: Path
    facts: Path
    """Each line is a JSON array of rows, which the service passes to PostgreSQL unparsed."""

    def all_facts(self) -> str:
        """All rows as one JSON array."""
        with self.facts.open(encoding="utf-8") as lines:
            return f"[{','.join(line.strip()[1:-1] for line in lines)}]"


@dataclass(frozen=True)
class PreparedJob:
    days_in_file: list[DayKey]
    days: list[PreparedDay]
    error: JobError | None = None
    exceptions: Path | None = None
    skipped: list[DayKey] = field(default_factory=list)

    def day_keys(self) -> list[DayKey]:
        return [day.summary.key() for day in self.days]


class SurveyedExport(NamedTuple):
    day: DayKey
    """The day that was requested."""
    days_in_file: list[DayKey]


def survey(request: ProcessRequest) -> SurveyedExport | JobError:
    try:
        in_file = list(days_of(read_export(request.source).require_whole()))
        [day, *others] = select_days(request, in_file)
    except Unprocessable as failure:
        return failure.job_error()
    detail = Text(
        "This one holds {count}: choose one with property and business_date.", count=1 + len(others)
    )
    return JobError(code="several_days", detail=detail) if others else SurveyedExport(day, in_file)


def prepare(request: ProcessRequest, agent_result: Path | None = None) -> PreparedJob:
    os.chdir(request.folder)
    processed = process(request)
    if agent_result and (mismatch := _find_mismatch(agent_result, processed, request)):
        return PreparedJob(
            processed.days_in_file, [], JobError(code="payload_refused", detail=mismatch)
        )
    if failure := processed.failure:
        error = failure.job_error()
        return PreparedJob(processed.days_in_file, [], error, request.folder / EXCEPTIONS_NAME)
    days = [
        PreparedDay(
            day.summary,
            any(record.status.upper() in ARRIVED for record in day.records),
            day.workbook,
            day.workbook.with_suffix(".jsonl"),
        )
        for day in processed.days
    ]
    for prepared, day in zip(days, processed.days, strict=True):
        with prepared.facts.open("wb") as lines:
            for start in range(0, len(day.records), _ROWS_IN_A_LINE):
                lines.write(RECORDS.dump_json(day.records[start : start + _ROWS_IN_A_LINE]) + b"\n")
    return PreparedJob(processed.days_in_file, days, skipped=processed.skipped)


def _find_mismatch(
    agent_result: Path, processed: ProcessedExport, request: ProcessRequest
) -> Text | None:
    submitted = json.loads(agent_result.read_bytes())
    rule_set_sha256 = request.rules_for(request.property).sha256()
    if mismatch := check_header(submitted, rule_set_sha256):
        return mismatch
    found = StructuredResult.of(processed, rule_set_sha256).model_dump(mode="json")
    if not processed.failure and (place := first_difference(submitted, found)):
        return Text(
            "The source, processed again here, gives another value at {place}.", place=place
        )
    return None
