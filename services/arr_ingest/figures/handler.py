"""Answers `GetFigures`."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from arr_ingest import moved_bookings
from arr_ingest.figures import notices, rows, stays
from arr_ingest.figures.bookings import read_bookings
from arr_ingest.figures.calendars import compared_period, own_calendar
from arr_ingest.figures.checks import check_size, checked
from arr_ingest.figures.comparisons import Reader, compare, compared_as_of
from arr_ingest.figures.filters import unknown_values
from arr_ingest.figures.hotels import Hotel, find_hotels
from arr_ingest.figures.nights import read_nights
from arr_ingest.figures.rows import Part
from arr_ingest.figures.selection import Reading, Selection
from counterfoil_contracts.arr_ingest.days import Notice, Report
from counterfoil_contracts.arr_ingest.figures import (
    BOOKING_DIMENSIONS,
    ComparedPeriod,
    FiguresQuery,
    FiguresResult,
    GetFigures,
    MissingDays,
    report_of,
)
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()

_READERS: dict[Report, Reader] = {"history_forecast": read_nights, "arrivals": read_bookings}


@feature.handles(GetFigures)
async def get_figures(query: GetFigures, work: Work) -> FiguresResult:
    return await compute_figures(work, query)


async def compute_figures(work: Work, query: FiguresQuery) -> FiguresResult:
    """For the actor of `work`. Other handlers of this service call it directly."""
    query, hotels, warnings = await _resolve(work, query)
    calendar, parts = own_calendar(query), []
    for report, read in _READERS.items():
        if metrics := [metric for metric in query.metrics if report_of(metric) == report]:
            selection = Selection(query, metrics, hotels, calendar, query.as_of)
            check_size(len(selection.groups) - 1)
            ours = await read(work.db, selection)
            comparison = await compare(work.db, read, selection, ours) if query.compare else None
            parts.append(Part(selection, ours, comparison))

    comparisons = [part.comparison for part in parts if part.comparison]
    readings = [part.ours for part in parts] + [each.theirs for each in comparisons]
    warnings += notices.estimate(query) + _past_forecasts(work, query, hotels, parts)
    warnings += [warning for source in (*readings, *comparisons) for warning in source.warnings]
    versions = {(v.property, v.report, v.day, v.id): v for r in readings for v in r.versions}
    return FiguresResult(
        query=query,
        rows=tuple(rows.rows_of(query, hotels, parts)),
        totals=tuple(rows.totals(query, hotels, parts)),
        compared=_compared(query, parts) if query.compare else None,
        versions=tuple(versions[key] for key in sorted(versions)),
        missing_days=tuple(m for part in parts for m in _missing(part.selection, part.ours)),
        warnings=tuple(dict.fromkeys(warnings)),
    )


async def counted_bookings(work: Work, query: FiguresQuery) -> sa.Subquery:
    """The rows that a query's figures from arrivals add up: see `stays.counted_stays`."""
    query, hotels, _ = await _resolve(work, query)
    selection = Selection(query, query.metrics, hotels, own_calendar(query))
    found = await stays.find_versions(work.db, selection)
    counted = await moved_bookings.counted_rows(work.db, [version.id for version in found])
    return stays.counted_stays(selection, counted)


async def _resolve(
    work: Work, query: FiguresQuery
) -> tuple[FiguresQuery, list[Hotel], list[Notice]]:
    """The query as it will be run, its hotels, and a warning for each filter that is in vain."""
    query = checked(query)
    hotels = everyone = await find_hotels(work.db, work.actor, query.properties)
    warnings = []
    for filter in query.filters:
        if filter.dimension == "property":
            hotels = [h for h in hotels if (h.property in filter.values) != filter.exclude]
            unknown = sorted({*filter.values} - {hotel.property for hotel in everyone})
            warnings += notices.unknown_values("property", unknown)
    properties = tuple(hotel.property for hotel in hotels)
    for filter in query.filters:
        if filter.dimension in BOOKING_DIMENSIONS:
            unknown = await unknown_values(work.db, properties, filter)
            warnings += notices.unknown_values(filter.dimension, unknown)
    filled = {"properties": properties} | _books(work.now.date(), query, hotels)
    return query.model_copy(update=filled), hotels, warnings


def _books(today: date, query: FiguresQuery, hotels: Sequence[Hotel]) -> dict[str, date]:
    """The days of a pickup or a pace. By default they start from the latest snapshot."""
    if query.compare not in ("pickup", "pace"):
        return {}
    known = [hotel.last_as_of for hotel in hotels if hotel.last_as_of]
    if query.since:
        known.append(query.since + timedelta(1))
    as_of = query.as_of or max(known, default=today)
    since = {"since": query.since or as_of - timedelta(1)} if query.compare == "pickup" else {}
    return {"as_of": as_of} | since


def _past_forecasts(
    work: Work, query: FiguresQuery, hotels: Sequence[Hotel], parts: Sequence[Part]
) -> list[Notice]:
    nights = {}
    for property, _, zone, _ in hotels:
        if zone:
            today = query.as_of or work.now.astimezone(ZoneInfo(zone)).date()
            booked = (day for part in parts for day in part.ours.on_the_books.get(property, ()))
            nights[property] = [day for day in booked if day < today]
    return notices.past_forecasts(nights)


def _compared(query: FiguresQuery, parts: Sequence[Part]) -> ComparedPeriod:
    first, last = compared_period(query)
    source = "budget" if query.compare == "budget" else None
    comparisons = (part.comparison for part in parts if part.comparison)
    missing = (m for each in comparisons for m in _missing(each.selection, each.theirs, source))
    return ComparedPeriod(
        first=first, last=last, as_of=compared_as_of(query), missing_days=tuple(missing)
    )


def _missing(
    selection: Selection, reading: Reading, source: Literal["budget"] | None = None
) -> Iterable[MissingDays]:
    report = source or report_of(selection.metrics[0])
    for property, *_ in selection.hotels:
        if days := selection.calendar.keys() - reading.coverage.get(property, ()):
            yield MissingDays(property=property, report=report, days=tuple(sorted(days)))
