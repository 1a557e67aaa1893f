"""The warnings that come with figures. Each function gives none if there is nothing to say."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import date, timedelta
from operator import itemgetter

from arr_ingest.figures.selection import HotelDays, Reading, Selection
from arr_ingest.grouping import grouped
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figure_labels import (
    DIMENSIONS,
    ESTIMATE_NOTE,
    ESTIMATES,
    METRICS,
)
from counterfoil_contracts.arr_ingest.figures import Dimension, FiguresQuery, Metric, SourceVersion
from counterfoil_contracts.i18n import Text
from counterfoil_text.calendar import in_stretches, month_end

_MAX_VALUES, _MAX_SHOWN = 50, 5
_OLD_BOOKS = timedelta(days=3)


def estimate(query: FiguresQuery) -> list[Notice]:
    return [Notice(code="estimate", detail=ESTIMATE_NOTE)] if ESTIMATES & {*query.metrics} else []


def provisional(versions: Iterable[SourceVersion]) -> list[Notice]:
    days = _ranges((v.property, v.day) for v in versions if v.provisional)
    detail = Text(
        "Provisional, since some guests had not arrived when the file was made: {days}.",
        days=_shown(days),
    )
    return _notice("provisional", detail, days)


def earlier_days_missing(lacking: HotelDays) -> list[Notice]:
    days = _ranges(_each(lacking))
    detail = Text(
        "Guests who arrived shortly before the period are not counted, since these days have no "
        "export: {days}. The figures may be too low.",
        days=_shown(days),
    )
    return _notice("earlier_days_missing", detail, days)


def no_market_codes(versions: Iterable[tuple[str, date]]) -> list[Notice]:
    days = _ranges(versions)
    detail = Text(
        "These days were processed before market codes were read, and have none: {days}. Process "
        "the range again to get them.",
        days=_shown(days),
    )
    return _notice("no_market_codes", detail, days)


def not_exported(metric: Metric, properties: Collection[str]) -> list[Notice]:
    detail = Text(
        "{metric} can't be told for {hotels}: no export has such a row. Have OPERA include them in "
        "the report.",
        metric=METRICS[metric],
        hotels=_shown(sorted(properties)),
    )
    return _notice("not_exported", detail, sorted(properties))


def unknown_values(dimension: Dimension, values: list[str]) -> list[Notice]:
    detail = Text(
        "{dimension}: nothing matches {values}, on any day. Check the spelling.",
        dimension=DIMENSIONS[dimension],
        values=_shown([f'"{value[:100]}"' for value in values]),
    )
    return _notice("unknown_filter_value", detail, values)


def spread_budget(query: FiguresQuery, shares: Mapping[str, set[date]]) -> list[Notice]:
    """A whole month's shares add up to its budget, which needs no warning."""
    splits_months = {"day", "week", "weekday"} & {*query.by}
    months = sorted(
        f"{property} {first:%Y-%m}"
        for property, days in shares.items()
        for first, count in Counter(day.replace(day=1) for day in days).items()
        if splits_months or count < month_end(first).day
    )
    detail = Text(
        "The budget is by month, and was spread evenly over the days: {months}.",
        months=_shown(months),
    )
    return _notice("budget_spread", detail, months)


def old_books(selection: Selection, reading: Reading) -> list[Notice]:
    """Of snapshots that nights on the books come from. A pickup is changed by a single day."""
    if not (asked := selection.as_of):
        return []
    too_old = timedelta(days=1) if selection.query.compare == "pickup" else _OLD_BOOKS
    books = (snapshot for snapshot, _ in reading.forecasts)
    days = _ranges((book.property, book.day) for book in books if asked - book.day >= too_old)
    detail = Text(
        "The books of {day:date} are taken from older snapshots: {days}.",
        day=asked,
        days=_shown(days),
    )
    return _notice("old_snapshot", detail, days)


def past_forecasts(reading: Reading, todays: Mapping[str, date]) -> list[Notice]:
    days = _ranges(
        (snapshot.property, night)
        for snapshot, nights in reading.forecasts
        for night in nights
        if night < todays[snapshot.property]
    )
    detail = Text(
        "These nights are past, but their figures are still a forecast: {days}. Send a newer "
        "History and Forecast.",
        days=_shown(days),
    )
    return _notice("past_forecast", detail, days)


def of_snapshots(warnings: Iterable[tuple[SourceVersion, Notice]]) -> list[Notice]:
    """One for each code, in the words of the latest snapshot that has it."""
    by_code = defaultdict(list)
    for version, warning in sorted(warnings, key=lambda found: (found[0].day, found[0].property)):
        by_code[warning.code].append((version, warning))
    notices = []
    for code, found in by_code.items():
        days = _ranges((version.property, version.day) for version, _ in found)
        latest, warning = found[-1]
        detail = Text(
            "{property}'s History and Forecast of {day:date}: {warning}",
            property=latest.property,
            day=latest.day,
            warning=warning.detail,
        )
        if len(found) > 1:
            others = Text("These snapshots have such a warning: {days}.", days=_shown(days))
            detail = Text.sentences([detail, others])
        notices += _notice(code, detail, days)
    return notices


def unlike_coverage(left_out: HotelDays, *, has_change: bool) -> list[Notice]:
    days = _ranges(_each(left_out))
    if not has_change:
        detail = Text("The two sides have no day that can be compared, so no change is given.")
        return _notice("unlike_coverage", detail, days)
    detail = Text(
        "The two sides don't have data for the same days. Each change is over the days that both "
        "have, and leaves out {days}.",
        days=_shown(days),
    )
    return _notice("unlike_coverage", detail, days)


def unequal_periods(ours: int, theirs: int) -> list[Notice]:
    detail = Text(
        "This period has {ours} days, and the one that it is compared with has {theirs}.",
        ours=ours,
        theirs=theirs,
    )
    return [Notice(code="unequal_periods", detail=detail)] if ours != theirs else []


def _each(days: Mapping[str, Iterable[date]]) -> Iterable[tuple[str, date]]:
    return ((property, day) for property in days for day in days[property])


def _ranges(days: Iterable[tuple[str, date]]) -> list[str]:
    """Such as `SAMPLE 2026-03-01 – 2026-03-04`."""
    return [
        f"{property} {stretch}"
        for property, own in sorted(grouped(days, itemgetter(0)).items())
        for stretch in in_stretches({day for _, day in own})
    ]


def _shown(values: list[str]) -> str:
    return ", ".join(values[:_MAX_SHOWN]) + (", …" if len(values) > _MAX_SHOWN else "")


def _notice(code: str, detail: Text, values: list[str]) -> list[Notice]:
    found = Notice(code=code, detail=detail, count=len(values), values=tuple(values[:_MAX_VALUES]))
    return [found] if values else []
