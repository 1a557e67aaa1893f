"""From an export to validated days, or to a failure with its exception workbook."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from arr_ingest.processor.exception_workbook import EXCEPTIONS_NAME, write_exceptions
from arr_ingest.processor.export import Export, read_export
from arr_ingest.processor.outcomes import decide
from arr_ingest.processor.records import Record, Stage, Unprocessable
from arr_ingest.processor.rules import RuleSet
from arr_ingest.processor.summary import summarise
from arr_ingest.processor.validator import read_source, validate
from arr_ingest.processor.workbook import workbook_name, write_workbook
from counterfoil_contracts.arr_ingest.days import DayKey, DaySummary
from counterfoil_contracts.arr_ingest.rule_sets import DEFAULT_PROPERTY

MAX_DAYS = 400


@dataclass(frozen=True)
class Order:
    source: Path
    folder: Path
    """Where the workbooks go."""
    rules: Mapping[str, RuleSet]
    """By property, with `default` for all others."""
    property: str | None = None
    business_date: date | None = None
    one_day: bool = False

    def rules_for(self, property: str | None) -> RuleSet:
        return self.rules.get(property or DEFAULT_PROPERTY, self.rules[DEFAULT_PROPERTY])

    def wants(self, property: str, arrival: date | None) -> bool:
        """A row whose property or date can't be read may be one of those asked for."""
        return (not property or self.property in (None, property)) and (
            not arrival or self.business_date in (None, arrival)
        )


@dataclass(frozen=True)
class ProcessedDay:
    summary: DaySummary
    records: list[Record]
    workbook: Path


@dataclass(frozen=True)
class Processed:
    source_sha256: str | None
    days_in_file: list[DayKey]
    days: list[ProcessedDay]
    failure: Unprocessable | None = None


def process(order: Order) -> Processed:
    with order.source.open("rb") as source:
        sha256 = hashlib.file_digest(source, "sha256").hexdigest()
    in_file: list[DayKey] = []
    try:
        export = read_export(order.source)
        by_day = days_of(export)
        in_file = list(by_day)
        export.require_whole()
        return Processed(sha256, in_file, _process_days(order, export, by_day, sha256))
    except Unprocessable as failure:
        write_exceptions(order.folder / EXCEPTIONS_NAME, failure)
        return Processed(sha256, in_file, [], failure)


def days_of(export: Export) -> dict[DayKey, list[Record]]:
    days: defaultdict[tuple[str, date], list[Record]] = defaultdict(list)
    for record in export.records:
        days[record.property, record.arrival].append(record)
    for row in export.bad_rows:
        if row.property and row.arrival:
            days.setdefault((row.property, row.arrival), [])
    if len(days) > MAX_DAYS:
        detail = f"The file holds {len(days):,} days, and the limit is {MAX_DAYS}."
        raise Unprocessable(Stage.INPUT, "too_many_days", f"{detail} Export fewer days at once.")
    return {DayKey(property=p, business_date=d): days[p, d] for p, d in sorted(days)}


def choose(order: Order, in_file: list[DayKey]) -> list[DayKey]:
    chosen = [day for day in in_file if order.wants(day.property, day.business_date)]
    if order.one_day and len(chosen) > 1:
        option = "--property" if len({day.property for day in chosen}) > 1 else "--business-date"
        detail = f"The file holds {_listed(chosen)}. Choose one with {option}."
        raise Unprocessable(Stage.INPUT, "several_days", detail)
    return chosen or [_day_without_rows(order, in_file)]


def _process_days(
    order: Order, export: Export, by_day: dict[DayKey, list[Record]], sha256: str
) -> list[ProcessedDay]:
    unreadable = [row for row in export.bad_rows if order.wants(row.property, row.arrival)]
    if unreadable and not by_day:
        raise Unprocessable.because_of(Stage.INPUT, unreadable)
    chosen = {day: by_day.get(day, []) for day in choose(order, list(by_day))}
    unsettled = [
        bad for day, rows in chosen.items() for bad in decide(rows, order.rules_for(day.property))
    ]
    if unreadable or unsettled:
        stage = Stage.INPUT if unreadable else Stage.RULES
        raise Unprocessable.because_of(stage, unreadable + unsettled)

    source = read_source(order.source)
    days = []
    for number, (day, records) in enumerate(chosen.items()):
        summary = summarise(
            day,
            records,
            order.rules_for(day.property),
            source_sha256=sha256,
            tie_out=export.tie_out,
        )
        workbook = order.folder / (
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


def _day_without_rows(order: Order, in_file: list[DayKey]) -> DayKey:
    if in_file:
        asked = " ".join(str(part) for part in (order.property, order.business_date) if part)
        detail = f"The file has no rows of {asked}: it holds {_listed(in_file)}."
        raise Unprocessable(Stage.INPUT, "day_not_in_file", detail)
    if not (order.property and order.business_date):
        detail = (
            "The file has no rows, so it states no day. Send property and business_date with it."
        )
        raise Unprocessable(Stage.INPUT, "day_not_stated", detail)
    return DayKey(property=order.property, business_date=order.business_date)


def _listed(days: list[DayKey]) -> str:
    named = list(map(str, days))
    return ", ".join(named[:10]) + (f" and {len(named) - 10} more" if len(named) > 10 else "")
