"""Reads one report for both sides of a comparison, and finds the days that can be compared."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from arr_ingest.figures import notices
from arr_ingest.figures.calendars import FIFTY_TWO_WEEKS, compared_calendar
from arr_ingest.figures.nights import read_budget
from arr_ingest.figures.selection import HotelDays, Reading, Selection
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figures import FiguresQuery
from counterfoil_runtime.ledger import Db

Reader = Callable[[Db, Selection], Awaitable[Reading]]


@dataclass(frozen=True)
class Comparison:
    selection: Selection
    theirs: Reading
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


async def compare(db: Db, read: Reader, selection: Selection, ours: Reading) -> Comparison:
    query = selection.query
    read_theirs = read_budget if query.compare == "budget" else read
    other = replace(selection, calendar=compared_calendar(query), as_of=compared_as_of(query))
    theirs = await read_theirs(db, other)

    pairs = {
        hotel.property: _pairs(hotel.property, other, ours, theirs) for hotel in selection.hotels
    }
    paired = {hotel: set(days.values()) for hotel, days in pairs.items()}
    # March is compared with all of February, but only if no day of either is lacking.
    whole = {
        hotel
        for hotel in pairs
        if _is_whole(hotel, selection, ours) and _is_whole(hotel, other, theirs)
    }

    async def over(our_days: HotelDays, their_days: HotelDays) -> tuple[Reading, Reading]:
        return (
            await _over(db, read, selection, ours, our_days),
            await _over(db, read_theirs, other, theirs, their_days),
        )

    our_days = {**paired, **dict.fromkeys(whole, selection.calendar)}
    for_totals = await over(our_days, {**pairs, **dict.fromkeys(whole, other.calendar)})
    leaves_days_over = any(
        len(pairs[hotel]) < max(len(selection.calendar), len(other.calendar)) for hotel in whole
    )
    by_days = {"day", "week"} & {*query.by}
    for_rows = await over(paired, pairs) if by_days and leaves_days_over else for_totals

    with_data = {*ours.coverage, *theirs.coverage}
    left_out = {hotel: selection.calendar.keys() - our_days[hotel] for hotel in with_data}
    is_unlike = for_totals[0] is not ours or for_totals[1] is not theirs
    warnings = notices.unlike_coverage(left_out) if is_unlike else []
    if whole:
        warnings += notices.unequal_periods(len(selection.calendar), len(other.calendar))
    return Comparison(other, theirs, for_rows, for_totals, warnings)


def _pairs(hotel: str, other: Selection, ours: Reading, theirs: Reading) -> dict[date, date]:
    """Each compared day that can be compared with its counterpart, with that counterpart."""
    have = ours.coverage.get(hotel, {})
    return {
        day: counterpart
        for day, coverage in theirs.coverage.get(hotel, {}).items()
        if (counterpart := other.calendar[day].day) and have.get(counterpart) == coverage
    }


def _is_whole(hotel: str, selection: Selection, reading: Reading) -> bool:
    coverage = reading.coverage.get(hotel, {})
    return len(coverage) == len(selection.calendar) and not any(coverage.values())


async def _over(
    db: Db, read: Reader, selection: Selection, reading: Reading, days: HotelDays
) -> Reading:
    """The reading itself, unless it rests on other days too."""
    # By stay or departure, a day with no export still gets guests from the days before.
    spills = selection.query.basis != "arrival"
    if all(
        len(days[hotel]) == len(selection.calendar if spills else coverage)
        for hotel, coverage in reading.coverage.items()
    ):
        return reading
    return await read(db, replace(selection, only=days)) if any(days.values()) else Reading()
