"""Turns an export into validated days, or into a failure with its exception workbook."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path

from arr_ingest.processor.errors import BadRow, FailureStage, Unprocessable
from arr_ingest.processor.exception_workbook import EXCEPTIONS_NAME, write_exceptions
from arr_ingest.processor.export import ParsedExport, read_export
from arr_ingest.processor.outcomes import decide
from arr_ingest.processor.records import ReservationRecord
from arr_ingest.processor.request import ProcessRequest, days_of, select_days
from arr_ingest.processor.summary import summarise
from arr_ingest.processor.validator import validate
from arr_ingest.processor.validator_source import read_source
from arr_ingest.processor.workbook import workbook_name, write_workbook
from counterfoil_contracts.arr_ingest.days import DayKey, DaySummary


@dataclass(frozen=True)
class ProcessedDay:
    summary: DaySummary
    records: list[ReservationRecord]
    workbook: Path


@dataclass(frozen=True)
class ProcessedExport:
    source_sha256: str | None
    days_in_file: list[DayKey]
    days: list[ProcessedDay]
    failure: Unprocessable | None = None
    skipped: list[DayKey] = field(default_factory=list)
    """The selected days that were left out because they are skipped or erased."""


def process(request: ProcessRequest) -> ProcessedExport:
    sha256 = request.source_sha256 or _hash(request.source)
    in_file: list[DayKey] = []
    try:
        export = read_export(request.source)
        by_day = days_of(export, request.erased)
        in_file = list(by_day)
        export.require_whole()
        unreadable = [
            _hide_foreign_booking(row, request, in_file)
            for row in export.bad_rows
            if request.covers(row)
        ]
        if unreadable and not by_day:
            raise Unprocessable.from_rows(FailureStage.INPUT, unreadable)
        chosen = select_days(request, in_file)
        skipped = [day for day in chosen if day in request.skipped or day in request.erased]
        rows = {day: by_day.get(day, []) for day in chosen if day not in skipped}
        _decide_all(request, rows, unreadable)
        return ProcessedExport(
            sha256, in_file, _write_days(request, export, rows, sha256), skipped=skipped
        )
    except Unprocessable as failure:
        write_exceptions(request.folder / EXCEPTIONS_NAME, failure)
        return ProcessedExport(sha256, in_file, [], failure)


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hide_foreign_booking(row: BadRow, request: ProcessRequest, in_file: list[DayKey]) -> BadRow:
    """A row with no readable property may be another hotel's, so its number is left out."""
    if row.property or all(request.property in (None, day.property) for day in in_file):
        return row
    return replace(row, confirmation_no="")


def _decide_all(
    request: ProcessRequest, days: dict[DayKey, list[ReservationRecord]], unreadable: list[BadRow]
) -> None:
    against_rules = [
        bad for day, rows in days.items() for bad in decide(rows, request.rules_for(day.property))
    ]
    if unreadable or against_rules:
        stage = FailureStage.INPUT if unreadable else FailureStage.RULES
        raise Unprocessable.from_rows(stage, unreadable + against_rules)


def _write_days(
    request: ProcessRequest,
    export: ParsedExport,
    chosen: dict[DayKey, list[ReservationRecord]],
    sha256: str,
) -> list[ProcessedDay]:
    source = read_source(request.source)
    days = []
    for number, (day, records) in enumerate(chosen.items()):
        summary = summarise(
            day,
            records,
            request.rules_for(day.property),
            source_sha256=sha256,
            tie_out=export.tie_out,
        )
        workbook = request.folder / (
            f"{number}.xlsx" if len(chosen) > 1 else workbook_name(day.business_date)
        )
        write_workbook(workbook, summary, records)
        try:
            validate(source, summary, records, workbook)
        except Unprocessable:
            workbook.unlink()
            raise
        days.append(ProcessedDay(summary, records, workbook))
    return days
