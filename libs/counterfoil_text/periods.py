"""The periods that a message asks about: its mentions of time, joined and compared."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import pairwise

from counterfoil_contracts.i18n import Language
from counterfoil_text.anchoring import anchored
from counterfoil_text.calendar import DAY, Days, moved
from counterfoil_text.cues import common
from counterfoil_text.dating import days_of
from counterfoil_text.mentions import JOINS, Mention, Unit, mentions_in, normalised

_READ_CHARACTERS = 2000
_CALENDAR_UNITS: tuple[Unit, ...] = ("week", "month", "quarter", "year")


class Doubtful(Exception):
    def __init__(self, phrase: str, text: str) -> None:
        self.phrase, self.text = phrase, text


@dataclass(frozen=True)
class Periods:
    found: tuple[Days, ...] = ()
    rest: str = ""
    """The message without its dates, in lower case."""
    doubt: Doubtful | None = None


def periods_in(
    message: str, language: Language, today: date, before: tuple[Days, ...] = ()
) -> Periods:
    """`before` is what the last message was about: "the 6th" and "the day before" lean on it."""
    text = normalised(message[:_READ_CHARACTERS])
    said = list(mentions_in(text, language))
    so_far = [mention for mention in said if mention.so_far]
    mentions = anchored(_without_stray_numbers([m for m in said if not m.so_far], text), text)
    rest = _rest(text, [*mentions, *so_far])
    compares = common("compares", text)
    # "MTD for April" is one period, and "MTD against this month" is two.
    to_date = bool(so_far) or (not compares and any(m.to_date for m in mentions))
    if len(mentions) == 2 and compares:
        mentions[1] = _against(mentions[0], mentions[1], to_date or mentions[0].to_date)
    try:
        for mention in mentions:
            _settle(mention, text, language, today)
        _share_months_and_years(mentions, before)
        _share_weeks(mentions, text)
        found = _periods(mentions, text, today, before, to_date)
    except Doubtful as doubt:
        return Periods(rest=rest, doubt=doubt)
    return Periods(found, rest)


def _rest(text: str, mentions: list[Mention]) -> str:
    ends = [0, *sorted(place for m in mentions for place in (m.start, m.end)), len(text)]
    gaps = (text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
    return " ".join(
        _without_joins(gap, index > 0, index < len(mentions)) for index, gap in enumerate(gaps)
    )


def _without_joins(gap: str, after_a_date: bool, before_a_date: bool) -> str:
    """Words such as "since" belong to the date beside them."""
    if after_a_date and before_a_date and JOINS["range"].fullmatch(gap.strip()):
        return ""
    for join in ("onwards", "afterwards", "wholly") if after_a_date else ():
        gap = gap[found.end() :] if (found := JOINS[join].match(gap)) else gap
    for join in ("since", "after", "week_of") if before_a_date else ():
        gap = JOINS[join].sub("", gap)
    return gap


def _joined(join: str, one: Mention, next: Mention, text: str) -> bool:
    return bool(JOINS[join].fullmatch(text[one.end : next.start].strip()))


def _without_stray_numbers(mentions: list[Mention], text: str) -> list[Mention]:
    pairs = list(pairwise(mentions))
    for one, next in (*pairs, *reversed(pairs)):
        dated = one.day and next.day and one.bare != next.bare
        if dated and (_joined("range", one, next, text) or _joined("list", one, next, text)):
            one.bare = next.bare = False
    return [mention for mention in mentions if not mention.bare]


def _against(first: Mention, second: Mention, to_date: bool) -> Mention:
    """In "March against last month", the month is the one before March.

    In "MTD against last year", the year stands for the same days of it.
    """
    if second.to_date:
        return second
    if to_date and second.back == 1 and second.unit == "year" and first.unit != "year":
        return Mention(second.start, second.end, unit="year", shift=1)
    month = second.months_back == 1 and second == Mention(second.start, second.end, months_back=1)
    if first.month and (month or (second.back == 1 and second.unit in ("month", "year"))):
        return Mention(second.start, second.end, unit=second.unit or "month", shift=1)
    return second


def _settle(mention: Mention, text: str, language: Language, today: date) -> None:
    """Turns the other ways of saying a year, a month and a day into those fields."""
    if mention.short_year is not None:
        mention.year = 2000 + mention.short_year
    if mention.years_back is not None:
        mention.year = today.year - mention.years_back
    if mention.months_back is not None:
        month = moved(today, "month", -mention.months_back)
        mention.year, mention.month = month.year, month.month
    if (either := mention.either) is not None and (other := mention.other) is not None:
        if either != other and max(either, other) <= 12 and language != "zh":
            raise Doubtful("which_way_round", text[mention.start : mention.end])
        mention.month, mention.day = (other, either) if either > 12 else (either, other)


def _share_months_and_years(mentions: list[Mention], before: tuple[Days, ...]) -> None:
    """ "5 to 7 March 2026" says the month and the year once, and so does "3月5日到7日"."""
    dated = [m for m in mentions if m.day is not None or m.month or m.quarter or m.half]
    pairs = list(pairwise(dated))
    for giver, taker in (*pairs, *((b, a) for a, b in reversed(pairs))):
        if taker.month is None and taker.day:
            taker.month = giver.month
        if giver.year and not taker.year:
            taker.year, taker.year_shared = giver.year, True
    for mention in dated if before else ():
        if mention.month is None and mention.day:
            mention.month = before[0].first.month
        if not before[0].year_guessed:
            mention.year = mention.year or before[0].first.year


def _share_weeks(mentions: list[Mention], text: str) -> None:
    """ "Monday to Friday last week" says the week once."""
    for one, next in pairwise(mentions):
        in_order = one.weekday is not None and one.weekday < (next.weekday or 0)
        joined = _joined("range", one, next, text) or _joined("list", one, next, text)
        if in_order and joined and None in (one.back, next.back):
            one.back = next.back = next.back if one.back is None else one.back


def _periods(
    mentions: list[Mention], text: str, today: date, before: tuple[Days, ...], to_date: bool
) -> tuple[Days, ...]:
    def as_asked(periods: Iterable[Days]) -> list[Days]:
        return [days.to_date(today) if to_date else days for days in periods]

    groups: list[list[Mention]] = []
    for mention in (m for m in mentions if m.shift is None):
        if groups and len(groups[-1]) == 1 and _is_range(groups[-1][0], mention, text, mentions):
            groups[-1].append(mention)
        else:
            groups.append([mention])
    found = as_asked(_stretch(group, text, today) for group in groups)
    before = tuple(as_asked(before))
    if to_date and not mentions:
        return before if any(days.full_last for days in before) else ()
    compares = common("compares", text)
    loose = any((m.weekday is not None or m.weekend) and m.back is None for m in mentions)
    if loose and not compares and any(days.count > 2 for days in found) and len(found) > 1:
        raise Doubtful("which_period", "")  # "the first Friday of March" is not last Friday
    for (one, days), (next, other) in pairwise(zip(groups, found, strict=True)):
        unlike = bool(one[-1].month) != bool(next[0].month) and str(days) != str(other)
        if unlike and _joined("part_of", one[-1], next[0], text):
            raise Doubtful("from_when", "")  # a part of a period, said in a way that no form has
    alone = len(found) == 1 and len(mentions) == len(groups[0])
    carried = before[:1] if compares and alone and common("with_that", text) else ()
    if compares and (running := [days for days in (*carried, *found) if days.full_last]):
        pairs = zip(found, groups, strict=True)
        found = [_like_for_like(days, group, running[0], text) for days, group in pairs]
    found = [*carried, *found]
    adjoin = all(one.last + DAY == next.first for one, next in pairwise(found))
    if len(found) > 1 and adjoin and not compares and common("together", text):
        found = [found[0].model_copy(update={"last": found[-1].last})]
    for mention in (m for m in mentions if m.shift is not None):
        assert mention.shift is not None
        if base := found or before:
            own, other = shifted(base[0], mention.unit, mention.shift, today)
            found = [*([own] if found or compares else ()), *found[1:], other]
        elif mention.unit and not compares:
            found = [Days.around(moved(today, mention.unit, -mention.shift), mention.unit)]
    return tuple({str(days): days for days in as_asked(found)}.values())


def _like_for_like(days: Days, group: list[Mention], running: Days, text: str) -> Days:
    """An earlier week, month, quarter or year is cut like the running one, unless asked in full."""
    alike = any(
        days.last == moved(days.first, unit, 1) - DAY
        and running.full_last == moved(running.first, unit, 1) - DAY
        for unit in _CALENDAR_UNITS
    )
    in_full = len(group) > 1 or _beside(group[0], text, "whole", "wholly")
    return days.as_far_as(running) if alike and days.last < running.first and not in_full else days


def shifted(base: Days, unit: Unit | None, shift: int, today: date) -> tuple[Days, Days]:
    """A running period ends yesterday, or today if "to date", and the other is cut to match."""
    if not shift:
        around = Days.around(base.first, unit or "day")
        return base, around if base.last <= around.last else base
    other = base.in_full.earlier(unit, shift)
    if shift < 0 or not (base.full_last or base.first < today <= base.last):
        return base, other
    own = base if base.full_last else base.model_copy(update={"last": today - DAY})
    return own, other.as_far_as(own)


def _is_range(one: Mention, next: Mention, text: str, all: list[Mention]) -> bool:
    opening, gap = text[: one.start], text[one.end : next.start].strip()
    between = bool(JOINS["between"].search(opening)) and _joined("list", one, next, text)
    if len(all) == 2 and (between or gap in ("to", "to the", "到")):
        if common("differs", text):
            return False
        if gap.startswith("to") and common("compares", text) and not common("from", opening):
            return False
    return between or _joined("range", one, next, text)


def _stretch(group: list[Mention], text: str, today: date) -> Days:
    written = text[group[0].start : group[-1].end]
    try:
        start, end = days_of(group[0], today), days_of(group[-1], today)
        wraps = start.first > end.last and group[0].month != group[-1].month
        if end.year_guessed and (wraps or end.last.year < start.first.year):
            end = end.earlier("year", -1)  # the end is yet to come
        elif wraps and group[0].year_shared:
            start = start.earlier("year")  # 28 December to 3 January 2026
        elif wraps and group[-1].year_shared:
            end = end.earlier("year", -1)
    except (ValueError, OverflowError):
        raise Doubtful("no_such_date", written) from None
    if start.first > end.last:
        raise Doubtful("backwards", written)
    if len(group) == 1:
        return _as_qualified(start, group[0], text, today)
    if end.last == today < start.last:
        return start.to_date(today)  # this month up to today
    return Days(first=start.first, last=end.last, year_guessed=start.year_guessed)


def _beside(mention: Mention, text: str, before: str, after: str | None = None) -> bool:
    follows = after and JOINS[after].match(text, mention.end)
    return bool(follows or JOINS[before].search(text[: mention.start]))


def _as_qualified(days: Days, mention: Mention, text: str, today: date) -> Days:
    """What the words on either side make of a date: since it, after it, its week."""
    beside = partial(_beside, mention, text)
    if beside("until", "beforehand"):
        raise Doubtful("from_when", "")
    if days.last < today and JOINS["as_of_today"].match(text, mention.end):
        raise Doubtful("from_when", "")  # from then until today, or then as it is known today
    if beside("week_of"):
        return days.model_copy(update={"last": days.first + DAY * 6})
    if beside("after", "afterwards"):
        return Days(first=days.last + DAY, last=max(today, days.last + DAY))
    if days.last >= today and JOINS["looks_ahead"].match(text, mention.end):
        return days
    if beside("since", "onwards"):
        return Days(first=days.first, last=max(days.last, today)).to_date(today)
    return days
