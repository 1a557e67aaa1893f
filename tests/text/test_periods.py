from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterfoil_text.calendar import Days, in_years_with_data
from counterfoil_text.language import language_of
from counterfoil_text.periods import periods_in

TODAY = date(2026, 4, 15)  # a Wednesday

# What is written, and the periods that it means. Dates without a year are in 2026.
MEANINGS = """
on 5 March 2026 | 03-05
March 5th, 2026 | 03-05
1 to 15 March compared to 1 to 15 February | 03-01..03-15 02-01..02-15
1-7 March 2026 vs 1-7 March 2025 | 03-01..03-07 2025-03-01..2025-03-07
3月1日到7日对比2月1日到7日 | 03-01..03-07 02-01..02-07
arrivals so far for the rest of this month | 04-15..04-30
本月剩余的到店 | 04-15..04-30
the fifth of March | 03-05
the twenty-first of March | 03-21
Thursday, Mar 5 | 03-05
Mar. 5 '26 | 03-05
05-MAR-26 | 03-05
5Mar2026 | 03-05
for 2026/3/5 | 03-05
for 20260305 | 03-05
on 25/03/2026 | 03-25
on 3/25 | 03-25
on 25.03.2026 | 03-25
5 December | 2025-12-05
5 March last year | 2025-03-05
29 February | 2024-02-29
on the 20th | 03-20
yesterday's figures | 04-14
the day before yesterday | 04-13
three days ago | 04-12
last Friday | 04-10
Wednesday | 04-15
last Wednesday | 04-08
next Friday | 04-24
Friday two weeks ago | 04-03
March 5 USD revenue | 03-05
Monday last week | 04-06
last weekend | 04-11..04-12
last week | 04-06..04-12
the past seven days | 04-08..04-14
the previous month | 03-01..03-31
May I see March | 03-01..03-31
in May | 2025-05-01..2025-05-31
for 2026-03 | 03-01..03-31
Q1 | 01-01..03-31
Q4 2025 | 2025-10-01..2025-12-31
the first quarter of 2026 | 01-01..03-31
in 2025 | 2025-01-01..2025-12-31
the first week of March | 03-01..03-07
the last three days of February | 02-26..02-28
the second half of March | 03-16..03-31
from 4 to 6 March | 03-04..03-06
4-6 March 2025 | 2025-03-04..2025-03-06
March 4–6, 2025 | 2025-03-04..2025-03-06
March 4 through the 6th | 03-04..03-06
between the 4th and the 6th of March | 03-04..03-06
2026-03-04 to 2026-03-06 | 03-04..03-06
2026-03-04..2026-03-06 | 03-04..03-06
28 December to 3 January | 2025-12-28..01-03
28 December to 3 January 2026 | 2025-12-28..01-03
10 April to 20 April | 04-10..04-20
January to March | 01-01..03-31
since 1 April | 04-01..04-15
after 10 April | 04-11..04-15
the week of 2 March | 03-02..03-08
early March | 03-01..03-10
next week | 04-20..04-26
top 3 channels on 5 March | 03-05
5 March vs 6 March | 03-05 03-06
5 and 6 March | 03-05 03-06
the total for 5 and 6 March | 03-05..03-06
the second highest on 5 March | 03-05
the twenty-second of March | 03-22
the last two nights | 04-13..04-14
compare 4 March to 6 March | 03-04 03-06
6 March compared to 4 March | 03-06 03-04
compare the channels from 4 to 6 March | 03-04..03-06
the change from 4 March to 6 March | 03-04 03-06
the difference between March and February | 03-01..03-31 02-01..02-28
compare 1-3 March with 4-6 March | 03-01..03-03 03-04..03-06
5 March against the day before | 03-05 03-04
March vs the previous month | 03-01..03-31 02-01..02-28
March versus last month | 03-01..03-31 02-01..02-28
5 March compared with last year | 03-05 2025-03-05
4 to 6 March and the previous period | 03-04..03-06 03-01..03-03
March year on year | 03-01..03-31 2025-03-01..2025-03-31
12 March and the same day last week | 03-12 03-05
this week vs last week | 04-13..04-19 04-06..04-12
Monday to Friday last week | 04-06..04-10
the day after 5 March | 03-06
the day before 5 March | 03-04
the week before 15 March | 03-08..03-14
5 March and the day after | 03-05 03-06
5 March and that week | 03-05 03-02..03-08
the month of 5 March | 03-01..03-31
the month of March | 03-01..03-31
last year's March | 2025-03-01..2025-03-31
this month against the same period last month | 04-01..04-14 03-01..03-14
the first two weeks of March | 03-01..03-14
the first week of last month | 03-01..03-07
the last day of last month | 03-31
the first Friday of March | 03-06
from 10 March to the end of March | 03-10..03-31
the month-end March workbook | 03-01..03-31
three days before 5 March | 03-02
3月初到3月底 | 03-01..03-31
3月前5名 | 03-01..03-31
前三季度 | 01-01..09-30
当前二季度 | 04-01..06-30
SHA 前三个月 | 01-01..03-31
跟2月比，3月 | 03-01..03-31 02-01..02-28
March vs March 2025 | 03-01..03-31 2025-03-01..2025-03-31
去年这个月 | 2025-04-01..2025-04-30
March vs 2024 | 03-01..03-31 2024-03-01..2024-03-31
March vs the whole of 2025 | 03-01..03-31 2025-01-01..2025-12-31
去年前三个季度 | 2025-01-01..2025-09-30
3月前两周 | 03-01..03-14
3月最后一周 | 03-25..03-31
3月后半月 | 03-16..03-31
3月4月 | 03-01..03-31 04-01..04-30
3月5日前一天 | 03-04
3月5日的第二天 | 03-06
3月5日那周 | 03-02..03-08
3月5日当月 | 03-01..03-31
当月5日 | 04-05
当月收入 | 04-01..04-30
上周一到周二 | 04-06..04-07
本月环比 | 04-01..04-14 03-01..03-14
今年同比 | 01-01..04-14 2025-01-01..2025-04-14
3月5日各渠道 | 03-05
三月五号 | 03-05
二〇二六年三月二十五日 | 03-25
２０２６年３月５日 | 03-05
26年3月5号 | 03-05
3.5的房价 | 03-05
3/5的房价 | 03-05
去年3月 | 2025-03-01..2025-03-31
三月份 | 03-01..03-31
上个月5号 | 03-05
上个月 | 03-01..03-31
昨天 | 04-14
前天 | 04-13
周三 | 04-15
上周的周五 | 04-10
LON3月5日 | 03-05
5号房价 | 04-05
上周三 | 04-08
上周 | 04-06..04-12
最近七天 | 04-08..04-14
近一个月 | 03-15..04-14
一季度 | 01-01..03-31
今年上半年 | 01-01..06-30
3月初 | 03-01..03-10
4月10日之后 | 04-11..04-15
看下周二 | 04-14
本月和上月同期比 | 04-01..04-14 03-01..03-14
3月中旬 | 03-11..03-20
三月第一周 | 03-01..03-07
3月4日到6日 | 03-04..03-06
3月4-6日 | 03-04..03-06
三月四到六号 | 03-04..03-06
从3月4日至3月6日 | 03-04..03-06
2025年1-3月 | 2025-01-01..2025-03-31
1到3月 | 01-01..03-31
4月1日以来 | 04-01..04-15
3月5日和6日对比 | 03-05 03-06
3月6日比5日高多少 | 03-06 03-05
3月6日比前一天 | 03-06 03-05
3月环比 | 03-01..03-31 02-01..02-28
3月和上月相比 | 03-01..03-31 02-01..02-28
3月5日同比 | 03-05 2025-03-05
3月与去年同期相比 | 03-01..03-31 2025-03-01..2025-03-31
帮我查一下一共多少间 |
reservation 410000046 |
"""

TO_DATE = """
month to date | 04-01..04-15
MTD | 04-01..04-15
week-to-date | 04-13..04-15
WTD | 04-13..04-15
quarter to date | 04-01..04-15
QTD | 04-01..04-15
YTD | 01-01..04-15
this year to date | 01-01..04-15
2026 YTD | 01-01..04-15
April MTD | 04-01..04-15
MTD for April | 04-01..04-15
April to date | 04-01..04-15
March to date | 03-01..04-15
this month so far | 04-01..04-15
so far this week | 04-13..04-15
how much have we made so far in 2026 | 01-01..04-15
this quarter up to now | 04-01..04-15
this month as of today | 04-01..04-15
since April | 04-01..04-15
from April onwards | 04-01..04-30
from March onwards | 03-01..04-15
本周起 | 04-13..04-19
本周起至今 | 04-13..04-15
since the start of this year | 01-01..04-15
March so far | 03-01..03-31
next week so far | 04-20..04-26
yesterday, MTD and YTD | 04-14 04-01..04-15 01-01..04-15
last month to date | 03-01..03-15
MTD last year | 2025-04-01..2025-04-15
YTD 2025 | 2025-01-01..2025-04-15
last year's YTD | 2025-01-01..2025-04-15
MTD vs last month | 04-01..04-15 03-01..03-15
MTD vs March | 04-01..04-15 03-01..03-15
compare February with this month so far | 02-01..02-15 04-01..04-15
MTD vs last year | 04-01..04-15 2025-04-01..2025-04-15
MTD against the previous period | 04-01..04-15 03-01..03-15
MTD year on year | 04-01..04-15 2025-04-01..2025-04-15
QTD vs last quarter | 04-01..04-15 01-01..01-15
YTD vs 2025 | 01-01..04-15 2025-01-01..2025-04-15
this week so far vs last week | 04-13..04-15 04-06..04-08
MTD vs the whole of last month | 04-01..04-15 03-01..03-31
MTD vs 1 to 31 March | 04-01..04-15 03-01..03-31
MTD vs last week | 04-01..04-15 04-06..04-12
MTD vs this month | 04-01..04-15 04-01..04-30
月初到现在 | 04-01..04-15
年初至今 | 01-01..04-15
本月至今 | 04-01..04-15
本周至今 | 04-13..04-15
本季度至今 | 04-01..04-15
今年以来 | 01-01..04-15
今年迄今为止 | 01-01..04-15
本月累计 | 04-01..04-15
当月累计收入 | 04-01..04-15
月累计和年累计 | 04-01..04-15 01-01..04-15
截至目前本月的收入 | 04-01..04-15
截至目前当月的收入 | 04-01..04-15
本月截至今天 | 04-01..04-15
到目前为止今年的收入 | 01-01..04-15
3月累计 | 03-01..03-31
3月1日至今天 | 03-01..04-15
上月至今 | 03-01..04-15
本月至今环比 | 04-01..04-15 03-01..03-15
本月到今天环比 | 04-01..04-15 03-01..03-15
本月累计同比 | 04-01..04-15 2025-04-01..2025-04-15
本月累计和上月比 | 04-01..04-15 03-01..03-15
本月累计和去年比 | 04-01..04-15 2025-04-01..2025-04-15
本月累计和上月全月比 | 04-01..04-15 03-01..03-31
今年以来与去年同期相比 | 01-01..04-15 2025-01-01..2025-04-15
"""


def read(text, before=()):
    return periods_in(text, language_of(text), TODAY, before)


def written(periods):
    return " ".join(str(days).replace(" – ", "..").replace("2026-", "") for days in periods.found)


def table(lines):
    return dict(map(str.strip, line.split("|")) for line in lines.strip().splitlines())


def test_days_ranges_and_comparisons_are_read_in_both_languages():
    meant = table(MEANINGS)

    assert {text: written(read(text)) for text in meant} == meant


def test_to_date_ends_today_and_is_compared_like_for_like():
    meant = table(TO_DATE)

    assert {text: written(read(text)) for text in meant} == meant


@pytest.mark.parametrize(
    ("text", "today", "meant"),
    [
        ("MTD", date(2026, 4, 1), "04-01"),
        ("MTD vs last month", date(2026, 4, 1), "04-01 03-01"),
        ("MTD vs last month", date(2026, 3, 30), "03-01..03-30 02-01..02-28"),
        ("MTD month on month", date(2026, 4, 30), "04-01..04-30 03-01..03-30"),
        ("YTD year on year", date(2024, 3, 5), "2024-01-01..2024-03-05 2023-01-01..2023-03-05"),
        ("今年同比", date(2024, 3, 5), "2024-01-01..2024-03-04 2023-01-01..2023-03-04"),
    ],
)
def test_like_for_like_follows_the_calendar(text, today, meant):
    assert written(periods_in(text, language_of(text), today)) == meant


@pytest.mark.parametrize(
    ("first", "then", "meant"),
    [
        ("MTD", "compared with the previous period?", "04-01..04-15 03-01..03-15"),
        ("MTD", "how does that compare with last month", "04-01..04-15 03-01..03-15"),
        ("本月累计", "同比呢", "04-01..04-15 2025-04-01..2025-04-15"),
        ("this month", "and so far?", "04-01..04-15"),
    ],
)
def test_to_date_carries_into_a_follow_up(first, then, meant):
    assert written(read(then, read(first).found)) == meant


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("ARR on 05/03/2026 please", "which_way_round"),
        ("the past week of March", "from_when"),
        ("on 30 February 2026", "no_such_date"),
        ("before 6 March", "from_when"),
        ("March except the 5th", "from_when"),
        ("截至3月5日", "from_when"),
        ("3月1日截至今天", "from_when"),
        ("YTD March", "from_when"),
        ("March on Friday", "which_period"),
        ("the end of March", "from_when"),
        ("the last 3 days of last week", "from_when"),
        ("the same day last year", "which_period"),
        ("去年同期", "which_period"),
        ("fiscal 2025", "from_when"),
        ("去年暑假的收入", "from_when"),
        ("Monday 5 March 2026", "which_period"),
        ("13月1日", "no_such_date"),
        ("from 7 to 5 March", "backwards"),
        ("from 2026-04-07 to 2026-03-05", "backwards"),
    ],
)
def test_a_doubtful_date_is_not_guessed(text, doubt):
    assert (read(text).found, read(text).doubt.phrase) == ((), doubt)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("and the 6th?", "2025-03-06"),
        ("那6号呢", "2025-03-06"),
        ("and the day before?", "2025-03-04"),
        ("how does that compare with 4 March", "2025-03-05 2025-03-04"),
        ("和前一天比呢", "2025-03-05 2025-03-04"),
    ],
)
def test_a_follow_up_leans_on_the_last_period(text, meant):
    assert written(read(text, read("5 March 2025").found)) == meant


def test_a_year_that_was_not_said_is_one_with_data():
    held = [Days(first=date(2025, 3, 1), last=date(2025, 3, 9))]

    assert in_years_with_data(list(read("5 March").found), held)[0].first == date(2025, 3, 5)
    assert in_years_with_data(list(read("5 March 2026").found), held)[0].first == date(2026, 3, 5)


PIECES = (
    "0 1 5 31 99 2026 9999 march to and - / . last weeks years ago the of 月 日 到 年 前 天 环比 q"
)


@given(st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=12), st.sampled_from(["", " "]))
def test_any_text_gives_periods_that_run_forwards_or_a_doubt(pieces, between):
    assert all(days.first <= days.last for days in read(between.join(pieces)).found)
