"""What the processor is asked to do, and which of a file's days that covers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from arr_ingest.processor.containers.refusals import FEWER_DAYS
from arr_ingest.processor.errors import BadRow, FailureStage, Unprocessable
from arr_ingest.processor.export import ParsedExport
from arr_ingest.processor.records import ReservationRecord
from counterfoil_contracts.arr_ingest.days import DayKey
from counterfoil_contracts.arr_ingest.rule_sets import DEFAULT_PROPERTY
from counterfoil_contracts.arr_ingest.rules import RuleSet
from counterfoil_contracts.i18n import Text

MAX_DAYS = 400


@dataclass(frozen=True)
class ProcessRequest:
    source: Path
    folder: Path
    """Where the workbooks go."""
    rules: Mapping[str, RuleSet]
    """By property, with `default` for all others."""
    property: str | None = None
    business_date: date | None = None
    one_day: bool = False
    dates: tuple[date, ...] | None = None
    """If given, only these days are processed."""
    skipped: frozenset[DayKey] = frozenset()
    """Days that won't be committed. Their bad rows don't fail the other days."""
    erased: frozenset[DayKey] = frozenset()
    """Days whose rows have been taken out of the source."""
    source_sha256: str | None = None
    """The original file's hash, if the source is a copy without the erased rows."""

    def rules_for(self, property: str | None) -> RuleSet:
        return self.rules.get(property or DEFAULT_PROPERTY, self.rules[DEFAULT_PROPERTY])

    def takes(self, day: date) -> bool:
        return self.business_date in (None, day) and (self.dates is None or day in self.dates)

    def covers(self, row: BadRow) -> bool:
        """A row whose property or date can't be read may be one of those asked for."""
        if row.property and self.property not in (None, row.property):
            return False
        return not row.arrival or (
            self.takes(row.arrival)
            and DayKey(property=row.property, business_date=row.arrival) not in self.skipped
        )


def days_of(
    export: ParsedExport, erased: Iterable[DayKey] = ()
) -> dict[DayKey, list[ReservationRecord]]:
    """The days that have rows, or had them before an erasure, in order."""
    days: defaultdict[tuple[str, date], list[ReservationRecord]] = defaultdict(list)
    for record in export.records:
        days[record.property, record.arrival].append(record)
    for row in export.bad_rows:
        if row.property and row.arrival:
            days.setdefault((row.property, row.arrival), [])
    for day in erased:
        days.setdefault((day.property, day.business_date), [])
    _check_count(len(days))
    return {DayKey(property=p, business_date=d): days[p, d] for p, d in sorted(days)}


def select_days(request: ProcessRequest, in_file: list[DayKey]) -> list[DayKey]:
    """An export covers every day from a property's first to its last, with or without rows."""
    spans = {}
    for property, days in groupby(in_file, attrgetter("property")):
        dates = [day.business_date for day in days]
        first = max(dates[0], request.business_date or date.min)
        last = min(dates[-1], request.business_date or date.max)
        if request.property in (None, property) and first <= last:
            spans[property] = first, (last - first).days + 1
    _check_count(sum(length for _, length in spans.values()))
    chosen = [
        DayKey(property=property, business_date=first + timedelta(n))
        for property, (first, length) in spans.items()
        for n in range(length)
        if request.takes(first + timedelta(n))
    ]
    if request.one_day and len(chosen) > 1:
        option = "--property" if len(spans) > 1 else "--business-date"
        detail = Text(
            "The file holds {days}. Choose one with {option}.", days=_listed(chosen), option=option
        )
        raise Unprocessable(FailureStage.INPUT, "several_days", detail)
    return chosen or [_day_without_rows(request, in_file)]


def _check_count(days: int) -> None:
    if days > MAX_DAYS:
        cause = Text(
            "The file covers {days:number} days, and the limit is {limit}.",
            days=days,
            limit=MAX_DAYS,
        )
        raise Unprocessable(
            FailureStage.INPUT, "too_many_days", Text.sentences([cause, FEWER_DAYS])
        )


def _day_without_rows(request: ProcessRequest, in_file: list[DayKey]) -> DayKey:
    if in_file:
        asked = " ".join(str(part) for part in (request.property, request.business_date) if part)
        # The reader of this property's job may have no access to the file's other properties.
        if own := [day for day in in_file if request.property in (None, day.property)]:
            detail = Text(
                "The file has no rows of {asked}: it holds {days}.", asked=asked, days=_listed(own)
            )
        else:
            detail = Text(
                "The file has no rows of {asked}: it holds another property's. "
                "Check the code, or leave it out.",
                asked=asked,
            )
        raise Unprocessable(FailureStage.INPUT, "day_not_in_file", detail)
    if not (request.property and request.business_date):
        detail = Text(
            "The file has no rows, so it states no day. Send property and business_date with it."
        )
        raise Unprocessable(FailureStage.INPUT, "day_not_stated", detail)
    return DayKey(property=request.property, business_date=request.business_date)


def _listed(days: list[DayKey]) -> Text:
    shown = ", ".join(map(str, days[:10]))
    if len(days) > 10:
        return Text("{days} and {count} more", days=shown, count=len(days) - 10)
    return Text.verbatim(shown)
