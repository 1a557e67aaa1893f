"""Says what a hotel's flash lacks, and which file would supply it."""

from collections.abc import Iterable, Iterator
from datetime import date

from arr_ingest.figures.calendars import days_from
from arr_ingest.flash.draft import Draft
from arr_ingest.flash.periods import ahead, month_to_date
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.flash import PeriodName
from counterfoil_contracts.i18n import Text
from counterfoil_text.calendar import DAY, Days, in_stretches

_ABSENT: list[tuple[PeriodName, str, str, Text]] = [
    ("month_to_date", "budget", "no_budget", Text("There is no budget for these nights.")),
    (
        "month_to_date",
        "last_year",
        "no_last_year",
        Text("To compare with last year, upload a History and Forecast that has its nights."),
    ),
    (
        "next_30",
        "pickup",
        "no_earlier_books",
        Text("Pickup needs a History and Forecast of an earlier day."),
    ),
    ("next_30", "pace", "no_pace", Text("Pace needs a History and Forecast of a year ago.")),
]


def warnings_of(hotel: Draft) -> Iterator[Notice]:
    yield from _of_history_forecast(hotel)
    yield from hotel.file_warnings
    if not hotel.period("last_night"):
        yield from _of_arrivals(hotel)


def notes_of(hotel: Draft) -> Iterator[Notice]:
    for name, comparison, code, detail in _ABSENT:
        period = hotel.period(name)
        if period is None or period.old_books:
            continue
        if not any(made.startswith(comparison) for made in period.comparisons):
            yield Notice(code=code, detail=detail)


def latest_file(hotel: Draft) -> date | None:
    """The date of the hotel's latest History and Forecast, as of the flash's day."""
    newest = hotel.known.last_as_of
    return newest if newest and newest <= hotel.day else hotel.latest_file


def _of_history_forecast(hotel: Draft) -> Iterator[Notice]:
    day, latest = hotel.day, latest_file(hotel)
    if hotel.known.last_as_of is None:
        detail = Text("No History and Forecast has been uploaded. Occupancy and ADR come from it.")
        if hotel.known.currency is None:
            detail = Text.sentences([detail, Text("The hotel needs a profile first.")])
        yield Notice(code="no_history_forecast", detail=detail)
        return
    if latest != day:
        detail = Text("The History and Forecast of {day:date} is missing.", day=day)
        if latest:
            detail = Text.sentences([detail, Text("The latest is of {day:date}.", day=latest)])
        yield Notice(code="file_missing", detail=detail)
    if not hotel.nights:
        if latest == day:
            detail = Text(
                "The History and Forecast of {day:date} has none of these nights.", day=day
            )
            yield Notice(code="nights_missing", detail=detail)
        return
    if past := _lacking(hotel, month_to_date(day)):
        detail = Text("Left out, since no file has them as history: {days}.", days=_ranges(past))
        yield Notice(code="history_missing", detail=detail, count=len(past))
    if (coming := _lacking(hotel, ahead(90)(day))) and (latest == day or hotel.books):
        detail = Text("Left out, since no file has their bookings: {days}.", days=_ranges(coming))
        yield Notice(code="books_missing", detail=detail, count=len(coming))
    if hotel.books and latest and (oldest := min(hotel.books)) < latest:
        detail = Text(
            "The latest file lacks some of the nights ahead. Their bookings are as old as "
            "{day:date}.",
            day=oldest,
        )
        yield Notice(code="books_old", detail=detail)


def _of_arrivals(hotel: Draft) -> Iterator[Notice]:
    if (last_day := hotel.known.last_day) is None:
        return
    month = hotel.period("arrivals_month_to_date")
    if last_day < hotel.day - DAY:
        detail = Text("The latest arrivals are of {day:date}.", day=last_day)
        yield Notice(code="arrivals_missing", detail=detail)
    elif month and (count := month.days - month.days_counted):
        detail = Text.plural(
            "The arrivals of {count} day of the month are missing.",
            "The arrivals of {count} days of the month are missing.",
            count=count,
        )
        yield Notice(code="arrivals_missing", detail=detail, count=count)
    if hotel.provisional:
        detail = Text(
            "Provisional, since some guests had yet to arrive: {days}.",
            days=_ranges(hotel.provisional),
        )
        yield Notice(code="provisional", detail=detail, count=len(hotel.provisional))


def _lacking(hotel: Draft, days: Days) -> list[date]:
    return [day for day in days_from(days.first, days.last) if day not in hotel.nights]


def _ranges(days: Iterable[date]) -> Text:
    return Text.clauses(
        Text("{day:date}", day=run.first)
        if run.count == 1
        else Text("{first:date} to {last:date}", first=run.first, last=run.last)
        for run in in_stretches(days)
    )
