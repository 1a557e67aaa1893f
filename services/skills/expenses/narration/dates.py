"""The ways of writing a day. One that is not given in full is the latest such day so far."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

from skills.expenses.narration.numerals import ENGLISH, whole
from skills.expenses.narration.words import HAN, WORDS, either, words

Rule = Callable[[re.Match[str], date], list[date | None]]
RULES: list[tuple[re.Pattern[str], str, Rule]] = []

_MONTHS, _WEEKDAYS = WORDS["dates"]["months"], WORDS["dates"]["weekdays"]
_ORDINALS = {word: n for n, word in enumerate(WORDS["dates"]["ordinals"].split(), 1)}
_MONEY_NEXT = (
    r"(?![.,]?\d|:\d| ?(?:[元块$€£%k]|dollars|bucks|euros|pounds|usd|rmb|[ap]m)(?![a-z\d]))"
)
_ALONE = r"(?<![\d$¥€£])(?<!\d[./-])(?<![a-z])"
_N = r"(?:\d{1,2}|[一二三四五六七八九十]{1,3})"
_ZH_YEAR = r"(?:(?P<year>\d{4}|\d\d|[二〇零一三四五六七八九]{4}|去|前|今) ?年的? ?)?"
_ZH_UNTIL = rf"(?: ?[-~到至] ?{_N} ?[日号])?"
_NO_NTH = r"(?! (?:floor|st|street|ave|avenue|time|night|day|annual|anniversary|leg|of (?!the)))"
_TH = "(?:st|nd|rd|th)"
_NO_DAY = r"(?<!9\d号)(?![元币圆线楼馆店门厅房车院桌口位机码字]|电池|航站|汽油|油|会议室|包)"
_MONTH = rf"(?<![a-z])(?P<month>{'|'.join(_MONTHS)})(?![a-z])\.?"
_WEEKDAY_NAME = rf"(?<![a-z])(?P<weekday>{'|'.join(_WEEKDAYS)})"
_WEEKDAY = rf"{_WEEKDAY_NAME}(?![a-z])"
_NTH_WORD = rf"(?:(?:twenty|thirty)[- ])?{either(' '.join(_ORDINALS))}|thirtieth"
_NTH = rf"(?P<day>\d\d?{_TH}|{_NTH_WORD})"
_DAY = rf"(?P<day>\d\d?{_TH}?|{_NTH_WORD})(?![a-z])"
_YEAR = rf"(?:(?:,? |[-,])(?P<year>20[1-3]\d|last year|this year|(?<=-)\d\d){_MONEY_NEXT})?"
_COUNTED = r"(?! (?:nights?|people|days?|tickets?|hours?)\b)"
_RECENT = timedelta(days=120)


def _rule(*patterns: str, kind: str = "exact") -> Callable[[Rule], Rule]:
    """Patterns apply in the order of this file, each to what the earlier ones have left."""

    def register(rule: Rule) -> Rule:
        RULES.extend((re.compile(pattern), kind, rule) for pattern in patterns)
        return rule

    return register


def _date(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError):
        return date(year + (month - 1) // 12, month % 12 or 12, day)
    return None


def _in_year(year: str | None, month: int, day: int, today: date) -> date | None:
    if not 1 <= month <= 12:
        return None
    if year is None:
        return _date(today.year - ((month, day) > (today.month, today.day)), month, day)
    back = {"今": 0, "this year": 0, "去": 1, "last year": 1, "前": 2}.get(year)
    return _date(2000 + whole(year) % 100 if back is None else today.year - back, month, day)


def _day_number(day: str) -> int:
    if day[0].isdigit():
        return int(day.rstrip("stndrh"))
    tens, _, last = day.replace("-", " ").rpartition(" ")
    return _ORDINALS.get(last, 30) + whole(tens) if day.isascii() else whole(day)


def _index(names: list[str], word: str) -> int:
    return next(n for n, name in enumerate(names) if re.fullmatch(name, word))


@_rule(words("dates", "future"), kind="future")
def _later(match: re.Match[str], today: date) -> list[date | None]:
    return []


@_rule(
    rf"{_ALONE}(?P<day>\d\d?){_TH}?(?:-| to )\d\d?{_TH}? {_MONTH}{_YEAR}",
    rf"{_MONTH} ?(?:the )?{_DAY}{_MONEY_NEXT}{_COUNTED}"
    rf"(?:(?:-| to )\d\d?{_TH}?{_MONEY_NEXT})?{_YEAR}",
    rf"(?:the )?{_ALONE}{_DAY}(?: of |[- ])?{_MONTH}{_YEAR}",
)
def _month_by_name(match: re.Match[str], today: date) -> list[date | None]:
    month = _index(_MONTHS, match["month"]) + 1
    return [_in_year(match["year"], month, _day_number(match["day"]), today)]


@_rule(
    r"(?<!\d)(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)[日号]?",
    r"(?<![\d$¥€£a-z#号码])(?P<year>20[1-3]\d)(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)(?![\d元])",
    rf"{_ALONE}{_ZH_YEAR}(?P<month>\d\d?)[-/.](?P<day>\d\d?)[日号]",
    rf"{_ZH_YEAR}(?P<month>\d\d?|十[一二]?|[一二三四五六七八九]) ?月份?的? ?(?P<day>{_N})"
    rf"(?: ?[日号]|(?![\d.元块十百千万个张])){_ZH_UNTIL}",
)
def _month_by_number(match: re.Match[str], today: date) -> list[date | None]:
    return [_in_year(match["year"], whole(match["month"]), whole(match["day"]), today)]


@_rule(
    rf"{_ALONE}(?P<a>\d\d?)([-/.])(?P<b>\d\d?)\2(?P<year>20\d\d|\d\d)(?!\d)",
    rf"{_ALONE}(?P<a>\d\d?)/(?P<b>\d\d?)(?P<year>)(?![\d元块])",
)
def _either_way_round(match: re.Match[str], today: date) -> list[date | None]:
    a, b, year = int(match["a"]), int(match["b"]), match["year"] or None
    month_first, day_first = _in_year(year, a, b, today), _in_year(year, b, a, today)
    if month_first and not year and re.search(HAN, match.string):
        return [month_first]
    past = [day for day in (month_first, day_first) if day and day <= today]
    recent = [day for day in past if not year and today - day < _RECENT]
    return [*(recent or past or (month_first, day_first))]


@_rule(
    rf"(?:(?P<month>上+|这|本)个?月的? ?)?{_ALONE}(?P<day>{_N}) ?[号日]{_NO_DAY}{_ZH_UNTIL}",
    rf"(?:the )?{_NTH} (?:of )?(?P<month>last|this) month",
    rf"(?:(?P<month>last|this) month,? )?(?:on the|the(?= \d)|on(?= \d)) {_NTH}{_NO_NTH}",
)
def _day_of_month(match: re.Match[str], today: date) -> list[date | None]:
    day, month = _day_number(match["day"]), match["month"]
    back = day > today.day if month is None else month.count("上") + (month == "last")
    return [_date(today.year, today.month - back, day)]


@_rule(
    r"(?:(?P<week>上+|这|本)个?)?(?:周|星期|礼拜)的?(?:周|星期)?"
    r"(?P<weekday>一(?![共起])|[二三四五六日天]|[1-7](?![\d.元块个人]))(?![百千万]|十(?![一二]?点))",
    kind="weekday",
)
def _chinese_weekday(match: re.Match[str], today: date) -> list[date | None]:
    weekday = 6 if match["weekday"] in "日天" else whole(match["weekday"]) - 1
    return [_weekday(weekday, match["week"].count("上") if match["week"] else None, today)]


@_rule(rf"(?:last )?{_WEEKDAY} week(?![a-z]| before)", kind="period")
def _idiom_of_two_meanings(match: re.Match[str], today: date) -> list[date | None]:
    return []


@_rule(rf"(?P<n>{ENGLISH}|\d) {_WEEKDAY_NAME}s ago", kind="weekday")
def _weekdays_ago(match: re.Match[str], today: date) -> list[date | None]:
    latest = _weekday(_index(_WEEKDAYS, match["weekday"]), None, today - timedelta(1))
    return [latest - timedelta(weeks=min(whole(match["n"]), 99) - 1)]


@_rule(
    rf"(?P<which>last week|this week|a week ago)(?:'s|,)? (?:on )?{_WEEKDAY}",
    rf"{_WEEKDAY},? (?:of )?(?P<which>last week|this week|(?:the week )?before last)",
    rf"(?:(?P<which>last|this past|this|past) )?{_WEEKDAY}",
    kind="weekday",
)
def _english_weekday(match: re.Match[str], today: date) -> list[date | None]:
    weekday, which = _index(_WEEKDAYS, match["weekday"]), match["which"] or ""
    weeks = 2 if "before" in which else {"last week": 1, "a week ago": 1, "this week": 0}.get(which)
    day = _weekday(weekday, weeks, today)
    # Nobody calls today or yesterday "last Wednesday".
    if which.endswith(("last", "past")) and (today - day).days < 1 + (which == "last"):
        day -= timedelta(weeks=1)
    return [day]


def _weekday(weekday: int, weeks_back: int | None, today: date) -> date:
    """Weeks begin on Monday."""
    days = today.weekday() - weekday
    return today - timedelta(days % 7 if weeks_back is None else days + 7 * weeks_back)


def _so_many_ago(chinese: str, english: str) -> tuple[str, str]:
    return (
        rf"(?P<n>\d{{1,3}}|[一二两三四五六七八九十]{{1,3}}) ?个?(?P<unit>{chinese})[之以]?前",
        rf"(?<![a-z\d])(?P<n>\d{{1,3}}|an?|{ENGLISH}) (?P<unit>{english})s? (?:ago|back)"
        "(?: today)?",
    )


@_rule(*_so_many_ago("天|日", "day|night"))
@_rule(*_so_many_ago("周|星期|礼拜", "week|fortnight"), kind="weeks_ago")
def _ago(match: re.Match[str], today: date) -> list[date | None]:
    unit = 1 if match["unit"] in ("天", "日", "day", "night") else 7
    days = whole(match["n"]) * unit * (2 if match["unit"] == "fortnight" else 1)
    return [today - timedelta(days)] if 0 < days < 10_000 else []


def _named(days: int) -> Rule:
    return lambda _, today: [today - timedelta(days)]


def _holiday(month: str, day: str) -> Rule:
    return lambda _, today: [_in_year(None, int(month), int(day), today)]


for _days, _names in WORDS["days_ago"].items():
    _rule(either(_names))(_named(int(_days)))
_rule(words("dates", "just"), kind="guess")(_named(0))
for _day, _names in WORDS["holidays"].items():
    _rule(either(_names), kind="guess")(_holiday(*_day.split("-")))


@_rule(
    rf"^(?P<month>\d\d?)[-.](?P<day>\d\d?)(?![\d元块千万kw])(?= ?,? ?{HAN}.*[\d元块])", kind="guess"
)
def _leading(match: re.Match[str], today: date) -> list[date | None]:
    """In 3.8 打车 46 the first number is a date only because nothing else is."""
    return [_in_year(None, int(match["month"]), int(match["day"]), today)]


@_rule(words("dates", "vague"), kind="period")
def _period(match: re.Match[str], today: date) -> list[date | None]:
    return []
