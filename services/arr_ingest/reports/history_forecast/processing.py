"""Turns a file into a validated snapshot and its workbook. It runs in a child process."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from arr_ingest.processor.errors import Unprocessable
from arr_ingest.processor.exception_workbook import write_exceptions
from arr_ingest.processor.notices import notice
from arr_ingest.reports.history_forecast.content import SnapshotContent
from arr_ingest.reports.history_forecast.dating import date_snapshot
from arr_ingest.reports.history_forecast.nights import count_once, empty_figures
from arr_ingest.reports.history_forecast.reader import read_report
from arr_ingest.reports.history_forecast.tie_out import tie_out
from arr_ingest.reports.history_forecast.validator import validate
from arr_ingest.reports.history_forecast.workbook import write_workbook
from counterfoil_contracts.arr_ingest.jobs import JobError


@dataclass(frozen=True, kw_only=True)
class SnapshotRequest:
    source: Path
    source_sha256: str
    workbook: Path
    exceptions: Path
    property: str
    currency: str
    as_of: date | None
    today: date
    """In the hotel's time zone, when the file was accepted."""


def process(request: SnapshotRequest) -> SnapshotContent | JobError:
    try:
        return _process(request)
    except Unprocessable as failure:
        write_exceptions(request.exceptions, failure)
        return failure.job_error()


def _process(request: SnapshotRequest) -> SnapshotContent:
    report = read_report(request.source)
    nights, repeated = count_once(row.night for row in report.rows)
    as_of, warnings = date_snapshot(nights, request.as_of, request.today)
    ties = tie_out(report)
    if repeated:
        warnings.append(notice("repeated_nights", list(map(str, repeated))))
    if empty := empty_figures(nights):
        warnings.append(notice("empty_figures", empty))
    if differing := [str(tie) for tie in ties if not tie.agrees()]:
        warnings.append(notice("tie_out", differing))
    content = SnapshotContent(request.property, request.currency, as_of, nights, warnings)
    write_workbook(request.workbook, content, ties, request.source_sha256)
    validate(request.source, nights, request.workbook)
    return content
