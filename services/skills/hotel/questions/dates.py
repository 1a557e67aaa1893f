"""Reads a question's dates: the nights that it is about, and the days that it looks from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache

from counterfoil_contracts.arr_ingest.figures import MAX_PERIOD_DAYS
from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_contracts.i18n import Language, Text
from counterfoil_text import ReadingPolicy, fold
from counterfoil_text.calendar import DAY, Days, Unit, in_years_with_data
from counterfoil_text.dates.reader import DateSpan, dates_in
from counterfoil_text.periods import Periods, UnclearPeriod, periods_in, shifted
from skills.hotel.cues import mentions
from skills.hotel.questions.question import Unanswerable
from skills.hotel.questions.terms import Wording, respelt, rule

_MAX_PERIODS = 6
_SOON = DAY * 60
"""A date without a year that is this near is the coming one, if its nights are on the books."""
_LONG_AGO = DAY * 270
_UNITS: tuple[Unit, ...] = ("week", "month", "quarter", "year")
_HOLIDAY, _LONGEST_PICKUP, _QUARTER = 9, 31, 92
_SATURDAY = 5
_FROM_WHEN = Text("From which day to which? For example: 1 to 5 March.")


@dataclass(frozen=True)
class Dates:
    rest: Wording
    periods: tuple[Days, ...] = ()
    clarification: Text | None = None
    as_of: date | None = None
    since: date | None = None
    """The day that a pickup is counted from."""
    latest: bool = False
    """Whether it asks for the latest day that has figures."""
    against_last_year: bool = False
    pace: bool = False
    weekend: bool = False
    """Whether a period is a weekend, and so the nights of Friday and Saturday."""
    has_baseline: bool = False
    series: Unit | None = None
    """These two are as in `Periods`."""


@dataclass(frozen=True)
class DateReader:
    language: Language
    today: date
    country: str | None
    hotels: Sequence[KnownProperty]
    before: tuple[Days, ...]
    """The last answer's periods, which "the 6th" refers to."""
    ahead: bool
    """Whether the message goes on with a question about the books."""

    def without_doubts(self, wording: Wording) -> Wording:
        """An earlier message whose dates were asked about loses them."""
        found = self._periods_in(respelt(wording.text))
        is_unclear = self.read(wording).clarification
        return replace(wording, text=fold(found.rest)) if is_unclear else wording

    def read(self, wording: Wording) -> Dates:
        text = respelt(wording.text)
        pickup, pace = (rule("comparison", name).is_in(text) for name in ("pickup", "pace"))
        pace = pace and not rule("comparison", "budget").is_in(text)
        books = pickup or pace or rule("option", "books").is_in(text)
        last_year = mentions("against_last_year", text)
        if pace := pace or (books and last_year and not pickup):
            text = f"{mentions.patterns['a_last_year'].sub(' ', text)} vs"
        text, cutoff, since = self._viewpoint(text, books=books, pickup=pickup, pace=pace)

        ahead = self.ahead or books or rule("option", "ahead").is_in(text)
        ahead = ahead or (mentions("looks_ahead", text) and not mentions("past_tense", text))
        if mentions("implies_this_year", wording.text) and not (books or self._is_dated(text)):
            text = f"this year , {text}"
        found = self._periods_in(text, ahead=ahead)
        rest = replace(wording, text=fold(found.rest))
        if doubt := _clarification(found.doubt, found.found):
            return Dates(rest, clarification=doubt)
        try:
            periods = self._in_their_year(found.found, text)
            periods = self._as_placed(periods, text)
        except Unanswerable as unclear:
            return Dates(rest, clarification=unclear.reason)
        if pace and len(periods) == 1:
            periods += self._moved_holiday(text, periods[0])
        if weekend := mentions("weekend", found.said) and all(map(_is_weekend, periods)):
            periods = tuple(days.earlier("day") for days in periods)
        if cutoff and not books and periods and periods[0].first < cutoff <= periods[0].last:
            periods, cutoff = tuple(_cut(periods, cutoff)), None  # "this month, as of yesterday"
        latest = not periods and rule("option", "latest").is_in(rest.text)
        periods = self._latest() if latest else periods
        dates = Dates(rest, periods, None, cutoff, since, latest, last_year, pace, weekend)
        return replace(dates, has_baseline=found.has_baseline, series=found.series)

    def _is_dated(self, text: str) -> bool:
        return bool(self.before) or any(span.written.shift is None for span in self._spans(text))

    def _viewpoint(
        self, text: str, *, books: bool, pickup: bool, pace: bool
    ) -> tuple[str, date | None, date | None]:
        """The text without the day that it looks from, that day, and the start of a pickup."""
        text, cutoff = self._take(text, "as_of", "as_of_after", keep_today=not books)
        if books and not (cutoff or pickup) and len(self._spans(text)) > 1:
            text, cutoff = self._take(text, "on_a_day", "as_of_after")
        moves = any(rule("option", name).is_in(text) for name in ("moved", "rose", "fell"))
        pickup = pickup or (books and moves and not pace and len(self._spans(text)) > 1)
        text, since = self._take(text, "since", "since_after") if pickup else (text, None)
        text, window = self._take_window(text) if pickup and not since else (text, None)
        if window:
            since = min(window.first, self.today - DAY)
            cutoff = window.last + DAY if window.last + DAY < self.today else cutoff
        return text, cutoff, since

    def _periods_in(self, text: str, *, ahead: bool = False) -> Periods:
        before = self.before
        if mentions("same_day", text) and not (before and before[0].count == 1):
            before = (Days.around(self.today, "day"),)
        return periods_in(
            text,
            self.language,
            self.today,
            before,
            ahead=ahead,
            country=self.country,
            whole_months=True,
        )

    def _spans(self, text: str) -> list[DateSpan]:
        return dates_in(text, self.today, _policy(self.language))

    def _take(
        self, text: str, opening: str, closing: str, *, keep_today: bool = False
    ) -> tuple[str, date | None]:
        """Takes a day out of the text, with the cues around it: "since Monday", "周一以来"."""
        for span in self._spans(text):
            opens = _at_the_end(opening).search(text, 0, span.start)
            closes = mentions.patterns[closing].match(text, span.end)
            if (opens or closes) and (days := span.value) and days.first <= self.today:
                day = days.first if opening == "since" else min(days.last, self.today)
                if not (keep_today and day == self.today):
                    start = opens.start() if opens else span.start
                    return f"{text[:start]} {text[closes.end() if closes else span.end :]}", day
        return text, None

    def _take_window(self, text: str) -> tuple[str, Days | None]:
        """The days during which rooms were picked up, as in "last week's pickup for January"."""
        for span in self._spans(text):
            days, said = span.value, span.written
            relative = not (said.month or said.holiday) and said.months_back is None
            recent = days and days.first <= self.today and days.count <= _LONGEST_PICKUP
            if days and recent and relative and said.unit not in ("month", "quarter", "year"):
                if days.last >= self.today and said.count:
                    days = days.earlier("day")  # seven days of pickup begin a week ago
                return f"{text[: span.start]} {text[span.end :]}", days
        return text, None

    def _in_their_year(self, periods: tuple[Days, ...], text: str) -> tuple[Days, ...]:
        """Raises if they could as well be the coming ones."""
        if coming := self._coming_instead(periods, text):
            past, soon = periods[0], coming[0]
            is_near = soon.first <= self.today + _SOON
            is_long_ago = all(days.last < self.today - _LONG_AGO for days in periods)
            is_now = mentions("present_tense", text)  # "are we full on Saturday?"
            longest = _QUARTER if is_now else _HOLIDAY
            if is_near and (is_now or is_long_ago) and all(d.count <= longest for d in coming):
                return coming
            is_nearer = soon.count == 1 and soon.first - self.today < self.today - past.last
            if (is_long_ago or (is_near and is_nearer)) and not mentions("looks_back", text):
                raise Unanswerable(
                    Text("Do you mean {past}, or {coming}?", past=str(past), coming=str(soon))
                )
        if any(days.first > self.today for days in periods):
            return periods
        held = nights_of(self.hotels) + arrivals_of(self.hotels)
        return tuple(in_years_with_data(list(periods), held))

    def _coming_instead(self, periods: tuple[Days, ...], text: str) -> tuple[Days, ...]:
        """The other reading of past periods, if no word rules it out and it is on the books."""
        if mentions("past_tense", text) or any(days.last >= self.today for days in periods):
            return ()
        horizon = max((days.last for days in nights_of(self.hotels)), default=date.min)
        coming = self._periods_in(text, ahead=True).found
        own = coming[:1] if mentions("against_last_year", text) else coming
        is_on_the_books = all(self.today <= days.last and days.first <= horizon for days in own)
        return coming if periods and is_on_the_books else ()

    def _as_placed(self, periods: tuple[Days, ...], text: str) -> tuple[Days, ...]:
        """Applies the words beside the dates, as in "against last month" and "around Easter"."""
        if not (periods and (spans := self._spans(text))):
            return periods
        own, *others = periods
        start, stand_in = spans[-1 if others else 0].start, "theday" + "s" * (periods[-1].count > 1)
        placed = f"{text[:start].rstrip()} {stand_in} {text[spans[-1].end :].lstrip()}"
        if mentions("around_a_day", placed):
            raise Unanswerable(_FROM_WHEN)
        is_alone = mentions("compared_with", placed) and not others
        return self._with_its_subject(own) if is_alone else periods

    def _with_its_subject(self, other: Days) -> tuple[Days, Days]:
        """Last month is compared with this month. For most periods, nothing says with what."""
        for unit in () if self.before else _UNITS:
            if str((current := Days.around(self.today, unit)).earlier(unit)) == str(other):
                return shifted(current, unit, 1, self.today)
        raise Unanswerable(
            Text("Which period is to be compared with {days}? Please name both.", days=str(other))
        )

    def _moved_holiday(self, text: str, days: Days) -> tuple[Days, ...]:
        """Easter's pace is against last year's Easter, if that fell on other dates."""
        _, *others = self._periods_in(f"{text} yoy", ahead=True).found or (days,)
        return tuple(each for each in others if each.first != days.earlier("year").first)

    def _latest(self) -> tuple[Days, ...]:
        nights = [hotel.last_as_of - DAY for hotel in self.hotels if hotel.last_as_of]
        days = nights or [hotel.last_day for hotel in self.hotels if hotel.last_day]
        return (Days.around(max(days), "day"),) if days else ()


def nights_of(hotels: Iterable[KnownProperty]) -> list[Days]:
    """The span of History and Forecast, for each hotel that has any."""
    return _between((hotel.first_night, hotel.last_night) for hotel in hotels)


def arrivals_of(hotels: Iterable[KnownProperty]) -> list[Days]:
    return _between((hotel.first_day, hotel.last_day) for hotel in hotels)


@cache
def _at_the_end(cue: str) -> re.Pattern[str]:
    return re.compile(f"(?:{mentions.patterns[cue].pattern}) ?$", re.ASCII)


def _policy(language: Language) -> ReadingPolicy:
    return ReadingPolicy(
        bare_numbers=True, holidays=True, order="month_first" if language == "zh" else "either"
    )


def _between(edges: Iterable[tuple[date | None, date | None]]) -> list[Days]:
    return [Days(first=first, last=last) for first, last in edges if first and last]


def _is_weekend(days: Days) -> bool:
    return days.count == 2 and days.first.weekday() == _SATURDAY


def _cut(periods: Sequence[Days], last: date) -> Iterable[Days]:
    running = periods[0].model_copy(update={"last": last})
    return running, *(days.as_far_as(running) for days in periods[1:])


def _clarification(doubt: UnclearPeriod | None, periods: Sequence[Days]) -> Text | None:
    if len(periods) > _MAX_PERIODS or any(days.count > MAX_PERIOD_DAYS for days in periods):
        return Text("I can take up to six periods of up to 366 days each. Which do you need?")
    if doubt is None:
        return None
    questions = {
        "which_way_round": Text(
            "{text} could be read with the day first or the month first. Please write the "
            "month's name.",
            text=doubt.text,
        ),
        "no_such_date": Text(
            "There is no such date as “{text}”. Which day do you mean?", text=doubt.text
        ),
        "backwards": Text(
            "“{text}” ends before it begins. Which period do you mean?", text=doubt.text
        ),
        "one_at_a_time": Text("That is more than one question. Please ask one at a time."),
        "which_holiday": Text(
            "I don't know the dates of “{text}”. Which days do you mean?", text=doubt.text
        ),
    }
    return questions.get(doubt.phrase, _FROM_WHEN)
