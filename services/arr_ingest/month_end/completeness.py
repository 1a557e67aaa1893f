"""What a reader must know before trusting a month's figures."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figure_labels import COMPARISONS
from counterfoil_contracts.arr_ingest.figures import FiguresResult
from counterfoil_contracts.arr_ingest.month_end import SourceDay
from counterfoil_contracts.i18n import Text
from counterfoil_text.calendar import in_stretches

DAYS_LACKING = ("month_running", "missing_days", "earlier_days_missing")
INCOMPLETE = (*DAYS_LACKING, "provisional")


def missing_before(today: date, figures: FiguresResult) -> tuple[date, ...]:
    """Today's export is not due yet."""
    return tuple(day for each in figures.missing_days for day in each.days if day < today)


def arrival_warnings(
    figures: FiguresResult, days: Sequence[SourceDay], today: date
) -> Iterator[Notice]:
    if today <= figures.query.last:
        detail = Text("The month has not ended. These figures are as of {today}.", today=today)
        yield Notice(code="month_running", detail=detail)
    if missing := missing_before(today, figures):
        detail = Text(
            "Incomplete: these days have no export of arrivals, so their guests are not counted: "
            "{days}.",
            days=_ranges(missing),
        )
        yield _about("missing_days", detail, missing)
    yield from (warning for warning in figures.warnings if warning.code != "estimate")
    if outdated := [day.day for day in days if not day.rules_in_force]:
        detail = Text(
            "These days were processed under other rules than those now in force: {days}.",
            days=_ranges(outdated),
        )
        yield _about("earlier_rules", detail, outdated)


def night_warnings(own: FiguresResult, *compared: FiguresResult) -> Iterator[Notice]:
    """`compared` are the comparisons that have something to compare with."""
    if missing := [day for each in own.missing_days for day in each.days]:
        detail = Text("History and Forecast lacks these nights: {days}.", days=_ranges(missing))
        yield _about("missing_nights", detail, missing)
    if count := own.totals[0].forecast_nights:
        detail = Text(
            "Nights that History and Forecast has only as a forecast: {count}.", count=count
        )
        yield Notice(code="forecast_nights", detail=detail, count=count)
    yield from own.warnings
    for figures in compared:
        label = COMPARISONS[figures.query.compare or "last_year"]
        for warning in figures.warnings:
            if warning not in own.warnings:
                detail = Text("{label}: {value}", label=label, value=warning.detail)
                yield warning.model_copy(update={"detail": detail})


def _about(code: str, detail: Text, days: Sequence[date]) -> Notice:
    return Notice(code=code, detail=detail, count=len(days), values=_ranges(days))


def _ranges(days: Iterable[date]) -> tuple[str, ...]:
    return tuple(map(str, in_stretches(days)))
