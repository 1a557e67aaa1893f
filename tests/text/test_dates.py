from datetime import date

import pytest

from counterfoil_text import ReadingPolicy, read_spans
from counterfoil_text.dates.grammar import GRAMMAR, matches_in
from counterfoil_text.normalize import fold
from counterfoil_text.numerals import with_digits

TODAY = date(2026, 4, 15)  # a Wednesday

# A rule, a text that it reads, and the values of the text's dates. The year 2026 is left out.
EXAMPLES = """
year_then_holiday | last year's Easter | 2025-04-18..2025-04-21
this_holiday | this Christmas | 12-25
last_holiday | last Good Friday | 04-03
holiday | Chinese New Year 2025 | 2025-01-28..2025-02-04
zh_holiday | 去年国庆黄金周 | 2025-10-01..2025-10-08
rest_of_unit | the rest of the month | 04-15..04-30
zh_rest_of_unit | 本月剩下的日子 | 04-15..04-30
coming_units | the next 30 nights | 04-15..05-14
zh_coming_units | 未来两周 | 04-15..04-28
year_then_to_date | last year's YTD | 2025-01-01..2025-04-15
last_month_to_date | MTD for last month | 03-01..03-15
to_date | month to date | 04-01..04-15
zh_from_the_start | 年初至今 | 01-01..04-15
zh_to_date | 月累计 | 04-01..04-15
so_far | so far |
zh_so_far | 截至目前 |
year_month_day | 2026/3/5 | 03-05
year_month_day | 2026-02-30 | none
eight_digits | 20260305 | 03-05
year_month | 2026-03 | 03-01..03-31
year_last | 25.03.26 | 03-25
year_last | 03/02/2026 | 03-02 or 02-03
zh_month_mark_day | 3.5号 | 03-05
zh_month_dash_day | 3-5号 | 03-05
slashed | 3/4 | 03-04 or 04-03
slashed | 25/3 | 03-25
dotted | 3.5 | 03-05
dashed | 03-05 | 03-05
leading | 3.8 打车 46 | 03-08
leading | 3.8 打车 昨天 46 | 04-14
run_together | 05-MAR-25 | 2025-03-05
weekday_of_month | the first Monday of March | 03-02
weekday_of_month | the fifth Monday of February 2026 | none
last_weekday_of_month | the last Friday in next month | 05-29
week_of_month | the second week of March | 03-08..03-14
opening_days | the first three days of March | 03-01..03-03
closing_days | the last two weeks of February | 02-15..02-28
closing_week | the last week of March | 03-25..03-31
closing_day | the last day of last month | 03-31
half_of_month | the second half of March | 03-16..03-31
third_of_month | late February | 02-21..02-28
number_on_each_side | 12 March 5 | 03-12 or 03-05
day_month | the twenty-first of March | 03-21
day_month | 4 apr 60 | 04-04
day_month | 4 apr 25 euros | 04-04
day_month | on the 5th March | 03-05
day_month | on 4 apr 25 | 04-04
month_day | Dec. 5th, 2024 | 2024-12-05
month_day | 12 March 5, 2025 | 2025-03-05
month_day | March 5 2020 yuan | 03-05
day_of_relative_month | the 5th of last month | 03-05
day_of_relative_month | the first day of next month | 05-01
relative_month_day | last month on the 5th | 03-05
last_named_month | last December | 2025-12-01..2025-12-31
named_month | in February | 02-01..02-28
year_quarter | 2025 Q4 | 2025-10-01..2025-12-31
quarter_year | Q4 2024 | 2024-10-01..2024-12-31
half_year | H2 2025 | 2025-07-01..2025-12-31
opening_months | the first two months of last year | 2025-01-01..2025-02-28
zh_that_unit | 3月5日那周 | 03-02..03-08
that_unit | the month of 5 March | 03-01..03-31
zh_weekday_of_month | 三月第二个周四 | 03-12
zh_last_weekday_of_month | 上月最后一个星期二 | 03-31
zh_first_of_months | 1到2月 | 01-01..01-31, 02-01..02-28
zh_week_of_month | 三月第一周 | 03-01..03-07
zh_opening_days | 3月前两周 | 03-01..03-14
zh_closing_days | 3月最后三天 | 03-29..03-31
zh_third_of_month | 3月中旬 | 03-11..03-20
zh_first_half_of_month | 3月上半月 | 03-01..03-15
zh_second_half_of_month | 3月后半月 | 03-16..03-31
zh_month_day | 二〇二五年三月廿一日 | 2025-03-21
zh_month_day | 上個月5號 | 03-05
zh_month_number | 三月五打车 | 03-05
zh_month | 去年3月 | 2025-03-01..2025-03-31
zh_opening_months | 今年前两个月 | 01-01..02-28
zh_opening_or_past | 前三个月 | 01-01..03-31
zh_these_months | 这两个月 | none
same_dates_in_year | the same dates in 2025 | 2025-01-01..2025-12-31
zh_same_dates_in_year | 2025年同期 | 2025-01-01..2025-12-31
zh_opening_quarters | 去年前三季度 | 2025-01-01..2025-09-30
zh_quarter | 一季度 | 01-01..03-31
zh_first_half_year | 今年上半年 | 01-01..06-30
zh_second_half_year | 去年下半年 | 2025-07-01..2025-12-31
zh_day_of_month | 20号 | 03-20
day_of_month | on the fifth | 04-05
three_days_before_yesterday | 大大前天 | 04-11
two_days_before_yesterday | 大前天 | 04-12
day_before_yesterday | the night before last | 04-13
yesterday | 昨晚 | 04-14
today | tonight | 04-15
earlier_today | this morning | 04-15
just_did | 刚打车 | 04-15
tomorrow | 明天 | 04-16
two_days_after_tomorrow | 大后天 | 04-18
day_after_tomorrow | the day after tomorrow | 04-17
new_years_day | 元旦 | 01-01
valentines_day | Valentine’s Day | 02-14
christmas_eve | 平安夜 | 2025-12-24
christmas_day | Christmas Day | 2025-12-25
christmas_day | 昨天买圣诞节礼物 | 04-14
new_years_eve | New Year's Eve | 2025-12-31
unit_before_last | Friday the week before last | 04-03
unit_before_last | the month before last | 02-01..02-28
unit_after_next | the week after next | 04-27..05-03
same_time_last_year | 同比 | none
same_time_last_unit | the same day last week | none
zh_same_time_last_unit | 上月同期 | none
unit_on_unit | month on month | none
previous_period | the previous period | none
previous_unit | the previous day | none
unit_before | the day before 5 March | 03-04
zh_previous_unit | 3月5日前一天 | 03-04
next_day | 上周五的第二天 | 04-11
unit_after | the week after 1 March | 03-02..03-08
zh_unit_after | 3月5日后一天 | 03-06
past_units | the last two nights | 04-13..04-14
past_unit | the past week | 04-08..04-14
zh_past_units | 最近七天 | 04-08..04-14
zh_past_days | 近3日 | 04-12..04-14
units_ago | three days ago | 04-12
units_ago | a week ago today | 04-08
units_ago | a fortnight ago | 03-30..04-05
zh_units_ago | 两周前的周五 | 04-03
units_from_now | ten days from now | 04-25
in_units | in a fortnight | 04-29
zh_in_units | 三天后 | 04-18
weekend | last weekend | 04-11..04-12
zh_weekend | 这个周末 | 04-18..04-19
weekday_week | Monday week | none
weekdays_ago | two Fridays ago | 04-03
weekday_before_last | Friday before last | 04-03
weekday_after_next | the Friday after next | none
last_weekday | last Wednesday | 04-08
last_weekday | last Tuesday | 04-07
past_weekday | this past Tuesday | 04-14
next_weekday | next Friday | 04-24
weekday | Wednesday | 04-15
weekday | Friday 3/4 | 04-03
weekday | Monday, March 6 | 03-06 or 04-13
zh_weekday | 周三 | 04-15
zh_weekday | 上上周二 | 03-31
zh_weekday | 下下周三 | 04-29
zh_weekday | 下周一至周三 | 04-20, 04-22
relative_unit | last quarter | 01-01..03-31
zh_relative_unit | 上周 | 04-06..04-12
year | 2025 | 2025-01-01..2025-12-31
vague | the other day | none
zh_vague | 前几天 | none
number | March 4-6, 2025 | 2025-03-04, 2025-03-06
"""
ROWS = [tuple(map(str.strip, line.split("|"))) for line in EXAMPLES.strip().splitlines()]


def dates(text, **options):
    spans = read_spans(text, TODAY, ReadingPolicy(**options))
    values = (" or ".join(map(str, span.values)) or "none" for span in spans if span.kind == "date")
    return ", ".join(values).replace(" – ", "..").replace("2026-", "")


def test_every_rule_has_an_example():
    assert {rule for rule, _, _ in ROWS} == GRAMMAR["rules"].keys()


@pytest.mark.parametrize(("rule", "text", "meant"), ROWS)
def test_a_rule_reads_its_example(rule, text, meant):
    option = GRAMMAR["rules"][rule].get("needs")
    options = {None: {}, "looks_ahead": {"prefer": "future"}}.get(option, {option: True})
    matches = matches_in(with_digits(fold(text)).text, ReadingPolicy(**options))

    assert rule in [match.rule for match in matches]
    assert dates(text, **options) == meant


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("a week from Friday", "04-17"),
        ("a fortnight from today", "04-29"),
        ("three days before 5 March", "03-02"),
        ("two days after last month", "none"),
        ("3 working days after 5 March", "none"),
        ("Good Friday", "none"),
        ("3月5日前三天", "none"),
        ("上周五再过两天", "none"),
        ("俩礼拜后的今天", "none"),
        ("end of this month", "none"),
        ("上月底", "none"),
        ("early next week", "none"),
        ("下周初", "none"),
        ("the last working day of this month", "none"),
        ("去年最后一个月", "none"),
        ("Christmas last year", "none"),
        ("去年双十一", "none"),
    ],
)
def test_a_date_is_never_read_without_its_modifier(text, meant):
    assert [span.text for span in read_spans(text, TODAY)] == [text]
    assert dates(text) == meant


@pytest.mark.parametrize(
    ("text", "options", "by_default", "with_options"),
    [
        ("Friday", {"prefer": "future"}, "04-10", "04-17"),
        ("Wednesday", {"prefer": "future"}, "04-15", "04-15"),
        ("last Friday", {"prefer": "future"}, "04-10", "04-10"),
        ("5 March", {"prefer": "future"}, "03-05", "2027-03-05"),
        ("in 3 days", {"prefer": "future"}, "", "04-18"),
        ("5号", {"prefer": "future"}, "04-05", "05-05"),
        ("3/4", {"order": "day_first"}, "03-04 or 04-03", "04-03"),
        ("3/4", {"order": "month_first"}, "03-04 or 04-03", "03-04"),
        ("25-03-04", {"order": "year_first"}, "2004-03-25", "2025-03-04"),
        ("two weeks ago", {"weeks_ago": "day"}, "03-30..04-05", "04-01"),
        ("2025", {"bare_numbers": True}, "", "2025-01-01..2025-12-31"),
        ("3.5", {"dotted_dates": True}, "", "03-05"),
        ("5 Mar 25", {"short_years": True}, "03-05 or 03-25", "2025-03-05"),
        ("Mon", {"short_weekdays": True}, "", "04-13"),
        ("刚才", {"informal": True}, "", "04-15"),
    ],
)
def test_a_policy_settles_what_the_text_leaves_open(text, options, by_default, with_options):
    assert (dates(text), dates(text, **options)) == (by_default, with_options)


@pytest.mark.parametrize(
    "text",
    [
        "地铁5号线",
        "95号汽油",
        "20日元",
        "目前天气不错",
        "the first taxi",
        "on the 3rd floor",
        "this one may be wrong",
        "$5 March",
        "Jan paid",
    ],
)
def test_what_only_looks_like_a_date_is_none(text):
    assert dates(text, informal=True, short_weekdays=True) == ""
