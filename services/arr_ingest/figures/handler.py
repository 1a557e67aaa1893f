"""Answers `GetFigures`."""

import asyncio
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

import sqlalchemy as sa

from arr_ingest import moved_bookings
from arr_ingest.figures import notices, stays
from arr_ingest.figures.calendars import compared_period, own_calendar
from arr_ingest.figures.checks import check_size, checked
from arr_ingest.figures.comparisons import Side, compare, compared_as_of
from arr_ingest.figures.filters import unknown_values
from arr_ingest.figures.hotels import Hotel
from arr_ingest.figures.rows import rows_of
from arr_ingest.figures.selection import Selection
from arr_ingest.figures.sources import Sources
from counterfoil_contracts.arr_ingest.days import Notice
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


@feature.handles(GetFigures)
async def get_figures(query: GetFigures, work: Work) -> FiguresResult:
    return await compute_figures(work, query)


async def compute_figures(
    work: Work, query: FiguresQuery, sources: Sources | None = None
) -> FiguresResult:
    """For the actor of `work`. A handler that makes many queries gives them the same `sources`."""
    sources = sources or Sources(work)
    query, hotels, warnings = await _resolve(work, query, sources)
    calendar, ours = own_calendar(query), []
    for report in dict.fromkeys(map(report_of, query.metrics)):
        metrics = [metric for metric in query.metrics if report_of(metric) == report]
        selection = Selection(query, metrics, hotels, calendar, query.as_of)
        check_size(len(selection.groups) - 1)
        ours.append(Side(report, selection, await sources.read(report, selection)))
    comparisons = [await compare(sources, side) for side in ours if query.compare]
    theirs = [comparison.theirs for comparison in comparisons]

    warnings += notices.estimate(query)
    todays = {hotel.property: query.as_of or hotel.today(work.now) for hotel in hotels}
    for _, selection, reading in (*ours, *theirs):
        warnings += reading.warnings + notices.old_books(selection, reading)
    # Pickup and pace ask for earlier books. Any other comparison expects history of past nights.
    actuals = ours if query.compare in ("pickup", "pace") else (*ours, *theirs)
    warnings += [w for side in actuals for w in notices.past_forecasts(side.reading, todays)]
    warnings += [warning for comparison in comparisons for warning in comparison.warnings]
    cited = (version for side in (*ours, *theirs) for version in side.reading.versions)
    versions = {(v.property, v.report, v.day, v.id): v for v in cited}
    readings = [side.reading for side in ours]
    rows = totals = rows_of(query, (), hotels, readings, comparisons)
    if query.by:  # ten thousand rows take a second, and heartbeats must go on
        rows = await asyncio.to_thread(rows_of, query, query.by, hotels, readings, comparisons)
    return FiguresResult(
        query=query,
        rows=rows,
        totals=totals,
        compared=_compared(query, theirs) if theirs else None,
        versions=tuple(versions[key] for key in sorted(versions)),
        missing_days=_missing(ours),
        warnings=tuple(dict.fromkeys(warnings)),
    )


async def counted_bookings(work: Work, query: FiguresQuery) -> sa.Subquery:
    """The rows that a query's figures from arrivals add up: see `stays.counted_stays`."""
    query, hotels, _ = await _resolve(work, query, Sources(work))
    selection = Selection(query, query.metrics, hotels, own_calendar(query))
    found = await stays.find_versions(work.db, selection)
    counted = await moved_bookings.counted_rows(work.db, [version.id for version in found])
    return stays.counted_stays(selection, counted)


async def _resolve(
    work: Work, query: FiguresQuery, sources: Sources
) -> tuple[FiguresQuery, list[Hotel], list[Notice]]:
    """The query as it will be run, its hotels, and a warning for each filter that is in vain."""
    query = checked(query)
    hotels = everyone = await sources.hotels(query.properties)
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


def _compared(query: FiguresQuery, theirs: Iterable[Side]) -> ComparedPeriod:
    first, last = compared_period(query)
    return ComparedPeriod(
        first=first, last=last, as_of=compared_as_of(query), missing_days=_missing(theirs)
    )


def _missing(sides: Iterable[Side]) -> tuple[MissingDays, ...]:
    return tuple(
        MissingDays(property=property, report=source, days=tuple(sorted(days)))
        for source, selection, reading in sides
        for property, *_ in selection.hotels
        if (days := selection.calendar.keys() - reading.coverage.get(property, ()))
    )
