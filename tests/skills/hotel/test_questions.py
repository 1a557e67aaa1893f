"""From words to queries, without a server. The wordings are model-written."""

from datetime import UTC, date, datetime
from typing import get_args

import pytest

from counterfoil_contracts.arr_ingest.figures import BOOKING_DIMENSIONS
from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_contracts.orchestrator.runs import RunContext
from counterfoil_skills import Fit, Request
from counterfoil_text import language_of
from skills.hotel.bids import bid_for
from skills.hotel.figure_tools import HotelValues
from skills.hotel.questions.doubts import Said, check_words
from skills.hotel.questions.offers import nearest
from skills.hotel.questions.parser import parse_question
from skills.hotel.questions.plan import plan_of
from skills.hotel.questions.question import Breakdown, Question, Unanswerable
from skills.hotel.questions.terms import rules_in
from skills.hotel.questions.values import value_rules
from skills.hotel.scope import read_scope

TODAY = date(2026, 4, 15)  # a Wednesday
ARRIVALS = {"first_day": date(2025, 1, 1), "last_day": date(2026, 6, 30)}
NIGHTS = {"first_night": date(2025, 1, 1), "last_night": date(2026, 12, 31), "last_as_of": TODAY}
HANGZHOU = KnownProperty(
    property="HGH", names=("西湖店", "Hangzhou"), time_zone="Asia/Shanghai", **ARRIVALS, **NIGHTS
)
YORK = KnownProperty(property="INN2", names=("York",), time_zone="Europe/London", **ARRIVALS)
VALUES = dict.fromkeys(BOOKING_DIMENSIONS, ()) | {
    "channel": ("Direct", "Web A", "Agoda", "Other OTA", "Tour groups"),
    "room_type": ("STE", "TWN"),
    "rate_code": ("BAR",),
    "company": ("Acme Tools Ltd", "Total", "Expedia Inc"),
}
KEYWORDS = {"Web A": ("ctrip", "携程"), "Other OTA": ("expedia", "qunar")}


def read(message, hotels):
    request = Request(message, language_of(message) or "en", TODAY)
    scope = read_scope(request, hotels)
    values = {
        hotel.property: HotelValues(property=hotel.property, values=VALUES, keywords=KEYWORDS)
        for hotel in scope.hotels
    }
    return scope, scope.wording.terms(names=value_rules(values)), values


def planned(message, hotels=(HANGZHOU,)):
    scope, terms, values = read(message, hotels)
    question = parse_question(terms, scope, message, None)
    check_words(Said(message, terms, scope, question))
    if scope.clarification:
        raise Unanswerable(scope.clarification)
    return plan_of(question, scope.hotels, scope.periods, values, TODAY)


def described(plan):
    """The first metric, the periods, and whatever else is not the default."""
    [section, *_] = plan.sections
    query = plan.query(section.periods[0], section.compare)
    chosen = (each.filter for each in plan.layout.selections)
    parts = [
        plan.metrics[0],
        *(str(days).replace("2026-", "").replace(" – ", "..") for days in section.periods),
        *(f"by:{name}" for name in plan.layout.by),
        *(f"{'-' * f.exclude}{'+'.join(f.values)}" for f in chosen),
        plan.basis if plan.basis != "arrival" else None,
        section.compare,
        section.against and f"vs:{section.against.first}",
        query.since and f"since:{query.since}",
        plan.question.as_of and f"as_of:{query.as_of}",
        "share" if plan.layout.share_of is not None else None,
    ]
    return " ".join(filter(None, parts))


READINGS = {
    "occupancy 04-14": ["Hi! Could you check last night's occ for me? Thanks", "西湖昨晚住房率"],
    "adr 04-01..04-15": ["avg rate MTD", "麻烦看下本月至今的均价"],
    "room_revenue 2025-04-15": ["sales on this day last year", "去年今天的营收"],
    "room_revenue 03-01..03-31 last_year": ["March rev vs LY", "3月营收比去年"],
    "room_revenue 03-01..03-31 vs:2026-02-01": ["March revenue MoM", "3月营收环比"],
    "room_revenue 03-01..03-31 last_year_weekday": ["March revenue vs same weekday last year"],
    "room_revenue 04-01..04-14": ["this month's revenue as of yesterday", "本月截至昨天的营收"],
    "room_revenue 04-01..04-30 budget": ["will we hit budget this month", "这个月任务完成率"],
    "rooms_occupied 06-01..06-30": ["June OTB", "6月在手"],
    "rooms_occupied 06-01..06-30 as_of:2026-04-01": [
        "June OTB as of 1 April",
        "the books for June on 1 April",
    ],
    "rooms_occupied 06-01..06-30 pace": ["June OTB vs STLY", "6月的预订进度"],
    "rooms_occupied 06-01..06-30 pickup since:2026-04-13": [
        "June pickup since Monday",
        "how have the June books changed since Monday?",
    ],
    "rooms_occupied 06-01..06-30 pickup since:2026-04-08": [
        "7-day pickup for June",
        "6月近7天新增",
        "June pickup over the last week",
    ],
    "occupancy 04-10..04-11": ["occupancy last weekend", "上周末出租率"],
    "occupancy 03-01..03-31 friday+saturday": ["occupancy at weekends in March"],
    "arr 03-01..03-31 friday+saturday stay": ["ARR on weekend nights, March"],
    "arr 03-01..03-31 by:room_type": ["March ADR per room type", "3月分房型的均价"],
    "opera_revenue 03-01..03-31": ["gross revenue in March", "3月扣佣前收入"],
    "commission 03-01..03-31 Agoda departure": [
        "what do we owe Agoda for March",
        "what did we pay Agoda in March",
        "3月给安可达付了多少钱",
    ],
    "commission 03-01..03-31 Agoda": ["Agoda's March commission by arrival date"],
    "revenue 03-01..03-31 Web A": ["Ctrip revenue in March", "3月携程营收"],
    "revenue 03-01..03-31 Expedia Inc": ["Expedia revenue in March"],
    "revenue 03-01..03-31 Acme Tools Ltd": ["revenue from acme tools in March"],
    "revenue 03-01..03-31 BAR": ["BAR revenue in March"],
    "room_revenue 03-01..03-31": ["Total revenue in March"],
    "revenue 03-01..03-31 -Web A STE": ["March revenue without Ctrip for STE"],
    "revenue 03-01..03-31 -Web A -Agoda": ["3月携程和安可达以外的营收"],
    "revenue 03-01..03-31 Agoda+Other OTA+Web A share": ["OTA share in March"],
    "room_nights 03-01..03-31 by:channel": ["Was Direct the top channel by RN in March?"],
    "group_rooms 03-01..03-31": ["group room nights in March", "3月团队间夜"],
    "occupancy 04-18": ["Are we full on Saturday?"],
    "occupancy 01-01..03-31 by:month": ["worst month for occupancy this year"],
    "commission 03-01..03-31 by:channel Agoda+Other OTA+Web A departure": ["3月各OTA佣金"],
    "room_nights 03-01..03-31 by:company Acme Tools Ltd+Total": ["3月间夜前三的协议客户"],
    "room_revenue 03-01..03-31 by:day": [
        "our three weakest nights in March",
        "3月什么时候生意最好",
    ],
    "room_nights 03-01..03-31 by:room_type": ["rooms sold per room type in March"],
    "room_revenue 04-01..04-14 vs:2026-03-01": ["revenue vs last month", "营收比上个月多了多少"],
    "revenue 01-01..04-14 by:channel last_year": [
        "which channel grew most compared with 2025",
        "哪个渠道比2025年增长最多",
    ],
    "adr 03-01..03-31 last_year": ["March ADR against 2025", "did ADR rise on last year in March"],
    "rooms_available 09-01..09-30": ["rooms left to sell in September", "9月还有多少房"],
    "rooms_available 10-01..10-07": ["国庆还剩几间房可以卖"],
    "adr 05-01..05-05": ["五一的均价", "五一那几天的均价"],
    "adr 2025-05-01..2025-05-31": ["what was the ADR in May"],
    "revenue 03-01..03-31 Direct Agoda": ["is direct revenue ahead of Agoda in March"],
    "departures 04-16": ["how many rooms are due out tomorrow", "明天预离几间"],
    "room_revenue 01-01..03-31": [
        "前3个月的营收",
        "头三个月营收",
        "revenue for the last three months",
        "最近三个月营收",
        "revenue in the first 3 months",
    ],
    "adr 01-01..03-31 by:month": ["Q1 ADR month on month", "一季度每月均价环比"],
    "adr 03-01..03-31 by:week": ["March ADR week on week", "3月均价周环比"],
    "occupancy 02-01..02-28 last_year": [
        "compared with 2025, how was February's occupancy?",
        "compare February's occupancy with 2025",
        "was February's occupancy ahead of 2025",
        "跟2025年的入住率比，2月怎么样",
        "February occupancy vs the same dates in 2025",
        "February occupancy vs February last year",
        "February occupancy, this year and last year",
        "和2025年相比，西湖店2月入住率",
        "2月入住率比去年2月",
        "去年和今年的2月入住率",
    ],
    "adr 2025-02-01..2025-02-28": ["in 2025, what was February's ADR", "去年西湖店2月的均价"],
    "adr 02-01..02-28 vs:2026-03-01": ["was February's ADR lower than March", "跟3月比，2月均价"],
    "adr 03-01..03-31 vs:2026-02-01": ["against February, March ADR", "2月和3月均价对比"],
    "adr 01-01..04-14 last_year": ["is ADR higher than last year", "均价比去年高吗"],
    "room_revenue 01-01..12-31 budget": ["revenue against the annual budget"],
    "adr 04-14": [
        "I couldn't find yesterday's ADR",
        "double-checking what the ADR was yesterday",
        "walk us through yesterday's ADR",
        "早！总部要昨天的均价",
    ],
    "rooms_available 03-01..03-31": ["available room nights in March", "3月可售房晚"],
    "adr 03-10..03-12": ["广交会期间（3月10日到12日）的均价"],
    "room_nights 03-01..03-31 Agoda": ["通过Agoda订的，3月住了多少晚"],
    "cancellations 04-14": ["how many rooms were cancelled yesterday"],
}


@pytest.mark.parametrize(("expected", "messages"), READINGS.items())
def test_words_become_a_query(expected, messages):
    assert [described(planned(message)) for message in messages] == [expected] * len(messages)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("revenue yesterday", "revenue 04-14"),
        ("ADR at inn 2 yesterday", "arr 04-14"),
        ("York departures yesterday", "rooms 04-14 departure"),
        ("group revenue in March", "revenue 03-01..03-31 Tour groups"),
    ],
)
def test_a_hotel_without_history_and_forecast_is_answered_from_arrivals(message, expected):
    assert described(planned(message, [YORK])) == expected


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("spa revenue in March", "only rooms"),
        ("3月税后收入", "tax"),
        ("rooms booked yesterday", "when a booking was made"),
        ("revenue from walk-ins in March", "“walk-ins”"),
        ("苏州店3月收入", "“苏州”"),
        ("ARR of 2 night stays in March", "“2”"),
        ("ADR in March without comps", "“without”"),
        ("3月哪几天没达到预算", "“哪几天没达到预算”"),
        ("March revenue of all four hotels", "“all four hotels”"),
        ("Meituan revenue in March", "nothing called “meituan”"),
        ("RevPAR by channel in March", "only for the whole hotel"),
        ("what share of Agoda's rooms was cancelled in March", "that ratio"),
        ("March revenue per room", "“per”"),
        ("net RevPAR in March", "gross or net"),
        ("STE's share of Agoda in March", "share of which"),
        ("Agoda's revenue in March compared", "Compared with what?"),
        ("top 3 in March", "highest or lowest of what"),
        ("3月最大的团队", "highest or lowest of what"),
        ("is Hangzhou the best hotel in March", "To rank hotels"),
        ("which month grew most this year", "Compared with what?"),
        ("best week in March and the worst day", "one at a time"),
        ("March revenue with and without groups", "one at a time"),
        ("Hangzhou's share of room nights in March", "A share of what?"),
        ("ADR compared with January", "to be compared with 2026-01-01"),
        ("occupancy in May", "2025-05-01 – 2025-05-31, or 2026-05-01"),
        ("occupancy on Thursday", "2026-04-09, or 2026-04-16"),
        ("圣诞节那几天的出租率", "From which day"),
        ("how many bookings did we take yesterday", "when a booking was made"),
        ("rooms sold yesterday for June", "when a booking was made"),
        ("what was the forecast for last month", "forecast of which day"),
        ("value of no-shows in March", "their own revenue"),
        ("3月佣金占营收的比例", "that ratio"),
        ("average weekly revenue in March", "An average of what?"),
        ("Agoda's commission per night in March", "An average of what?"),
        ("what did Agoda guests pay in March", "Which figure?"),
        ("what is left of the budget this month", "against the budget"),
        ("has ADR improved since February", "Compared with what?"),
        ("今天已经退房多少间", "come or gone"),
        ("which month has the highest budget this year", "not by its size"),
        ("前两个月的营收", "From which day"),
        ("前5天的营收", "From which day"),
        ("March revenue vs the previous week", "From which day"),
        ("March revenue vs the previous 7 days", "From which day"),
        ("March revenue vs YTD", "overlap"),
        ("3月营收占今年多少", "overlap"),
        ("yesterday's revenue vs last week", "differ too much"),
        ("February and March revenue vs last year", "one at a time"),
        ("昨天均价比平时高吗", "Compared with what?"),
        ("昨天在携程订的有几间", "when a booking was made"),
        ("I can't open March revenue", "“can't open”"),
        ("what does Acme Tools owe us for March", "can't tell costs"),
        ("where will occupancy finish this month", "can't predict"),
        ("下个月出租率最终是多少", "can't predict"),
        ("who stayed last night", "single guests"),
        ("how many companies stayed in March", "can't count"),
        ("3月其他渠道的营收", "“其他”"),
        ("March ARR by channel, room type and day", "two ways"),
        ("ADR yesterday, and what is the top channel by revenue in March", "one at a time"),
    ],
)
def test_what_does_not_fit_gets_a_reason_and_no_query(message, reason):
    with pytest.raises(Unanswerable) as refused:
        planned(message)

    assert reason in refused.value.reason


def test_nights_and_bookings_are_what_a_ranking_counts():
    by_nights = planned("best channel by nights in March")
    by_bookings = planned("下周哪天预订最多")

    assert (by_nights.metrics[0], by_nights.layout.by) == ("room_nights", ("channel",))
    assert (by_bookings.metrics[0], by_bookings.layout.by) == ("occupancy", ("day",))


@pytest.mark.parametrize("message", ["was March the best month this year", "今年累计到3月的营收"])
def test_a_year_that_is_itself_asked_about_is_kept(message):
    scope, _, _ = read(message, [HANGZHOU])

    assert date(2026, 1, 1) in [days.first for days in scope.periods]


def test_a_hotel_without_the_channel_is_left_out():
    scope, terms, values = read("Agoda revenue in March", [HANGZHOU, YORK])
    values["INN2"] = HotelValues(property="INN2", values=VALUES | {"channel": ()}, keywords={})
    question = parse_question(terms, scope, "", None)

    assert plan_of(question, scope.hotels, scope.periods, values, TODAY).hotels == [HANGZHOU]


def test_figures_of_a_name_and_a_date_reach_the_skill():
    assert bid_for(Request("last week's stats for New York", "en", TODAY)).fit == Fit.SURE


def test_any_unknown_word_stops_a_question_that_is_otherwise_answered():
    for message in (message for messages in READINGS.values() for message in messages):
        for narrowed in (f"penthouse {message}", f"{message} 顶楼"):
            with pytest.raises(Unanswerable, match=r"penthouse|顶楼"):
                planned(narrowed)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_an_offered_question_is_one_that_can_be_answered(language):
    scope, _, values = read("Hangzhou in March", [HANGZHOU])
    measures = [rule.name for rule in rules_in("terms") if rule.kind == "measure"]
    questions = [Question(measures=(measure,)) for measure in measures if measure != "bookings"]
    questions += [Question(measures=("adr",), by=(by,)) for by in get_args(Breakdown)]

    for question in questions:
        offered = planned(nearest(question, scope, values).render(language))
        meant = plan_of(
            question.but(by=offered.question.by), [HANGZHOU], scope.periods, values, TODAY
        )
        assert described(offered) == described(meant)


@pytest.mark.parametrize("message", ["spa revenue", "GOP in March"])
def test_no_offer_makes_up_a_period_or_a_figure(message):
    scope, terms, values = read(message, [HANGZHOU])

    assert nearest(parse_question(terms, scope, message, None), scope, values) is None


def test_a_follow_up_on_the_books_looks_ahead_and_a_new_question_does_not():
    def year_of(message):
        request = Request(message, "en", TODAY, previous_memory={"ahead": True})
        return read_scope(request, [HANGZHOU]).periods[0].first.year

    assert (year_of("and September?"), year_of("revenue in September")) == (2026, 2025)


def test_today_is_the_hotels_unless_the_caller_gives_it():
    evening_in_york = datetime(2026, 4, 15, 20, tzinfo=UTC)

    def yesterday(message, **context):
        request = Request(message, "en", TODAY, RunContext(**context))
        return str(*read_scope(request, [HANGZHOU, YORK], evening_in_york).periods)

    assert yesterday("Hangzhou yesterday") == "2026-04-15"
    assert yesterday("York yesterday") == yesterday("yesterday") == "2026-04-14"
    assert yesterday("Hangzhou yesterday", today=TODAY) == "2026-04-14"
