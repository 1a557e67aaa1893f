"""Reads the other side of a comparison, and finds the days that can be compared."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

from arr_ingest.figures import notices
from arr_ingest.figures.calendars import FIFTY_TWO_WEEKS, compared_calendar
from arr_ingest.figures.selection import HotelDays, Reading, Selection
from arr_ingest.figures.sources import Source, Sources
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figures import FiguresQuery


class Side(NamedTuple):
    source: Source
    selection: Selection
    reading: Reading


@dataclass(frozen=True)
class Comparison:
    theirs: Side
    for_rows: tuple[Reading, Reading]
    """Our side and theirs, over the days that a row's change is computed from."""
    for_totals: tuple[Reading, Reading]
    warnings: list[Notice]


def compared_as_of(query: FiguresQuery) -> date | None:
    match query.compare:
        case "pickup":
            return query.since
        case "pace":
            return query.as_of and query.as_of - timedelta(FIFTY_TWO_WEEKS)
    return query.as_of


async def compare(sources: Sources, ours: Side) -> Comparison:
    query, our_calendar = ours.selection.query, ours.selection.calendar
    source = "budget" if query.compare == "budget" else ours.source
    other = replace(ours.selection, calendar=compared_calendar(query), as_of=compared_as_of(query))
    theirs = Side(source, other, await sources.read(source, other))

    async def over(our_days: HotelDays, their_days: HotelDays) -> tuple[Reading, Reading]:
        return await _over(sources, ours, our_days), await _over(sources, theirs, their_days)

    pairs = _pairs(ours, theirs)
    paired = {hotel: set(days.values()) for hotel, days in pairs.items()}
    # March is compared with all of February, but only if no day of either is lacking.
    uneven = len(our_calendar) != len(other.calendar) or any(
        labels.day not in our_calendar for labels in other.calendar.values()
    )
    whole = [
        hotel for hotel in pairs if uneven and _is_whole(hotel, ours) and _is_whole(hotel, theirs)
    ]
    our_days: HotelDays = {**paired, **dict.fromkeys(whole, our_calendar)}
    their_days: HotelDays = {**pairs, **dict.fromkeys(whole, other.calendar)}
    for_totals = await over(our_days, their_days)
    for_rows = await over(paired, pairs) if whole and {"day", "week"} & {*query.by} else for_totals

    warnings = notices.unequal_periods(len(our_calendar), len(other.calendar)) if whole else []
    if for_totals[0] is not ours.reading or for_totals[1] is not theirs.reading:
        left_out = {
            hotel: our_calendar.keys() - our_days[hotel]
            or other.calendar.keys() - their_days[hotel]
            for hotel in {*ours.reading.coverage, *theirs.reading.coverage}
        }
        warnings += notices.unlike_coverage(left_out, has_change=any(our_days.values()))
    return Comparison(theirs, for_rows, for_totals, warnings)


def _pairs(ours: Side, theirs: Side) -> dict[str, dict[date, date]]:
    """By hotel, each compared day that can be compared with its counterpart, and that day."""
    have = {hotel: dict(days) for hotel, days in ours.reading.coverage.items()}
    if since := ours.selection.query.since:
        # A snapshot that stands on both sides tells nothing of what was booked in between.
        for snapshot, nights in ours.reading.forecasts:
            for night in nights if snapshot.day <= since else ():
                del have[snapshot.property][night]
    calendar = theirs.selection.calendar
    return {
        hotel: {
            day: counterpart
            for day, coverage in theirs.reading.coverage.get(hotel, {}).items()
            if (counterpart := calendar[day].day)
            and have.get(hotel, {}).get(counterpart) == coverage
        }
        for hotel, *_ in ours.selection.hotels
    }


def _is_whole(hotel: str, side: Side) -> bool:
    coverage = side.reading.coverage.get(hotel, {})
    return len(coverage) == len(side.selection.calendar) and not any(coverage.values())


async def _over(sources: Sources, side: Side, days: HotelDays) -> Reading:
    """The side's own reading, unless that rests on other days too."""
    source, selection, reading = side
    # By stay or departure, a day with no export still gets guests from the days before.
    spills = source == "arrivals" and selection.query.basis != "arrival"
    if all(
        len(days[hotel]) == len(selection.calendar if spills else coverage)
        for hotel, coverage in reading.coverage.items()
    ):
        return reading
    if not any(days.values()):
        return Reading()
    return await sources.read(source, replace(selection, only=days))
