import re
from collections import defaultdict
from datetime import date
from decimal import Decimal
from io import BytesIO

import openpyxl
import pytest
import xlsxwriter

from arr_ingest.budgets.sheet import read_budget
from counterfoil_contracts.arr_ingest.budgets import InvalidBudget
from download_gateway.exports.budget_template import budget_template

HEAD = "Month,Rooms,Room revenue\n"
TWO_MONTHS = {"2026-01": (2480, Decimal("950000.50")), "2026-02": (2100, 870000)}


def months_of(content, currency="CNY", year=None):
    content = content.encode() if isinstance(content, str) else content
    nights = defaultdict(list)
    for night in read_budget(content, currency, year):
        nights[f"{night.night:%Y-%m}"].append(night)
    return {
        month: (round(sum(n.rooms for n in each), 6), round(sum(n.room_revenue for n in each), 6))
        for month, each in nights.items()
    }


def workbook(*sheets, hidden=(), number_format=None):
    """A pair is a formula with its saved value."""
    with xlsxwriter.Workbook(sink := BytesIO(), {"default_date_format": "mmm-yy"}) as book:
        shown = number_format and book.add_format({"num_format": number_format})
        for index, rows in enumerate(sheets):
            sheet = book.add_worksheet()
            for row, values in enumerate(rows):
                for column, value in enumerate(values):
                    if isinstance(value, tuple):
                        sheet.write_formula(row, column, value[0], None, value[1])
                    else:
                        sheet.write(row, column, value, shown if column == 2 else None)
            if index in hidden:
                sheet.hide()
    return sink.getvalue()


PLAIN = [
    ("Month", "Rooms", "Room revenue"),
    (date(2026, 1, 1), 2480, 950000.5),
    (date(2026, 2, 1), 2100, 870000),
]


@pytest.mark.parametrize(
    "labels",
    [
        "2026-01|2026-02",
        "2026/1|2026/2",
        "202601|202602",
        "01/2026|02/2026",
        "2026年1月|２０２６年０２月份",
        "26年1月|2026年二月",
        "Jan-26|FEB '26",
        "January 2026|Feb. 2026",
        "2026-01-01 00:00:00|2026-02-01T00:00",
        "31/01/2026|28/02/2026",
        "1-Jan-26|1st February 2026",
    ],
)
@pytest.mark.parametrize("heading", ["Month", "Date", ""])
def test_a_month_may_be_written_in_many_ways(heading, labels):
    january, february = labels.split("|")
    text = f"{heading},Rooms,Room revenue\n{january},2480,950000.50\n{february},2100,870000"
    assert months_of(text) == TWO_MONTHS


SAVED = {
    "titles, other columns, totals and a note": (
        "Harbour 万豪 budget\n\nMonth,Rooms available,Budget rooms sold,Occ %,Total revenue,"
        "Rm Revenue (RMB),Remark\n"
        'Jan-26,3100,"2,480",80%,2000000,"¥950,000.50",+5万元\n,,,,,,\n'
        'Feb-26,2800," 2,100 ",75%,1900000,"870,000元",\n'
        'Q1,5900,4580,,,1820000.5,\nTotal,5900,"4,580",,,"1,820,001",\nApproved in December'
    ),
    "GBK": "2026年预算（单位：元）\n月份,间夜数,客房收入\n2026年1月,2480,950000.5\n"
    "2026年2月,2100,870000\n合 计,4580,1820000.5".encode("gbk"),
    "UTF-16 with tabs": "月份\t房晚\t房费收入\r\n2026-01\t2480\t950000.5\r\n"
    "2026-02\t2100\t870000".encode("utf-16"),
    "semicolons": "sep=;\nMonth;Rooms;Revenue\n2026-01;2.480;950.000,50\n2026-02;2 100;870.000,00",
    "a column of years": "年,月,间夜,收入\n2026,1,2480,950000.5\n,2,2100,870000",
    "months across": "Budget\nItem,Jan-26,Feb-26,Total\nRoom nights,2480,2100,4580\n"
    "ADR,383,414,397\nRoom revenue,950000.5,870000,1820000.5",
    "real dates": workbook(PLAIN, [["Notes"]]),
    "a hidden draft": workbook(PLAIN, PLAIN[:2], hidden=[1]),
    "real dates across": workbook(list(zip(*PLAIN, strict=True))),
    "formulas, and a total without a label": workbook(
        [*PLAIN[:2], (date(2026, 2, 1), ("=75*28", 2100), 870000), (None, ("=B2+B3", 4580))]
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_sheet_as_people_save_it_gives_the_same_budget(way):
    assert months_of(SAVED[way]) == TWO_MONTHS


def test_a_month_is_spread_evenly_and_a_day_is_kept():
    by_month = read_budget(f"{HEAD}2028-02,100,1000".encode(), "CNY")
    by_day = read_budget(
        b"Day,Date,Rooms,Revenue\nMon,12/01/2026,5,50\nTue,13/01/2026 Tue,6,60\n,Jan total,11,110",
        "CNY",
    )

    assert [night[1:] for night in by_month] == [(Decimal(100) / 29, Decimal(1000) / 29, True)] * 29
    assert by_day == [(date(2026, 1, 12), 5, 50, False), (date(2026, 1, 13), 6, 60, False)]


def test_the_two_days_at_the_turn_of_a_month_are_not_two_months():
    nights = read_budget(b"Date,Rooms,Revenue\n2026-01-31,5,50\n2026-02-01,6,60", "CNY")
    assert nights == [(date(2026, 1, 31), 5, 50, False), (date(2026, 2, 1), 6, 60, False)]


def test_rooms_that_change_with_the_occupancy_or_are_headed_sold_are_taken_as_sold():
    sheet = "Month,{},Occupancy,Revenue\n2026-01,2480,80%,950000.5\n2026-02,{},75%,870000"
    assert months_of(sheet.format("Rooms", 2100)) == TWO_MONTHS
    assert months_of(sheet.format("Rooms sold", 2480))["2026-02"] == (2480, 870000)


@pytest.mark.parametrize("written", ["01/0{}/2026", "{}/1/2026"])
def test_the_first_days_of_several_months_show_which_number_is_the_month(written):
    rows = "".join(f"{written.format(month)},1,1\n" for month in (1, 2, 3))
    assert list(months_of(HEAD + rows)) == ["2026-01", "2026-02", "2026-03"]


def test_a_year_may_be_given_for_months_that_have_none_unless_they_pass_december():
    assert months_of(f"{HEAD}1月,2480,950000.5\nFeb,2100,870000", year=2026) == TWO_MONTHS
    with pytest.raises(InvalidBudget, match=r"A3.*next year"):
        months_of(f"{HEAD}Dec,1,1\nJan,1,1", year=2026)


UNCLEAR = [
    (f"{HEAD}01/02/2026,1,1", "A2", "either way round"),
    ("Date,Rooms,Revenue\n26-01-02,1,1\n26-01-03,1,1", "A2", "either way round"),
    ("Date,Rooms,Revenue\nJan-26,1,1\nJan-27,1,1", "A2", "a month or a day"),
    (f"{HEAD}2025-01-26,1,1\n2025-02-26,1,1", "A2", "a day within a month"),
    (f"Budget 2026\n{HEAD}1月,1,1", "A3", "has no year"),
    (f"{HEAD}46023,1,1", "A2", "Format it as a date"),
    (f"{HEAD}2026-13,1,1", "A2", "no such date"),
    (f"{HEAD}2026-01,1,1\nFebuary,1,1", "A3", "write a month as"),
    (f"{HEAD}2026-01,1,1\nJan-26,1,1", "A3", "A2 has this period too"),
    (f"{HEAD}2026-01,1,1\n2062-02,1,1", "A3", "at most 5 years"),
    (f"{HEAD}2026-01,1,1\n,7,7\n2026-03,1,1", "A3", "no month or day"),
    (f"{HEAD}2026-01,10,100\nTotal,10,190", "C3", "add up to 100.00"),
    (f"{HEAD}2026-01,10,100\n2026 Q2,30,300", "B3", "Correct this total"),
    (f"{HEAD}2026-01,1,9\nMonth,Revenue,Rooms\n2026-02,9,1", "A3", "another table"),
    ("Day,Rooms,Revenue\n1,1,1\n2,1,1", "A2", "write a month as"),
    ("月份,间夜,客房收入/万\n2026-01,1,95", "C1", "in full"),
    (f'{HEAD}2026-01,"2,480","950,00"', "B2", "thousands or decimals"),
    ("月份,房间数,出租率,客房收入\n2026-01,120,80%,9\n2026-02,120,70%,8", "B1", "rooms available"),
    ("Month,Rooms,Occ %,Revenue\n2026-01,3100,80,9\n2026-02,2800,70,8", "B1", "rooms available"),
    (f"{HEAD}2026-01,,1", "B2", "empty"),
    (f"{HEAD}2026-01,1,#REF!", "C2", "not a number"),
    (f"{HEAD}2026-01,80%,1", "B2", "not a number"),
    (f"{HEAD}2026-01,1,(500)", "C2", "negative"),
    (f"{HEAD}2026-01,1,95万", "C2", "in full"),
    (f"{HEAD}2026-01,1,950k", "C2", "in full"),
    (f"单位：万元\n{HEAD}2026-01,1,95", "A1", "in full"),
    ("Month,Rooms,Room revenue ('000)\n2026-01,1,95", "C1", "in full"),
    ("项目,单位,2026-01\n间夜,间,1\n客房收入,万元,95", "B3", "in full"),
    (f"{HEAD}2026-01,1,95\nAll figures in thousands", "A3", "in full"),
    (f"{HEAD}2026-01,1,$95", "C2", "$ is not CNY"),
    ("Month,Rooms,Revenue EUR\n2026-01,1,95", "C1", "EUR is not CNY"),
    ("Month,Rooms,Revenue,Currency\n2026-01,1,95,USD", "D2", "USD is not CNY"),
    (workbook(PLAIN, number_format="[$€-407]#,##0"), "C2", "€ is not CNY"),
    (f"{HEAD}2026-01,2.480,950", "B2", "thousands or decimals"),
    (f'{HEAD}2026-01,1,1.5\n2026-02,1,"1,5"', "C3", "the other way round"),
    (f"{HEAD}2026-01,248,950,000", "D2", "longer than the header"),
    ("Month,Rooms,Revenue,Rooms,Revenue\n2026-01,1,1,2,2", "D1", "B1 has such a heading"),
    (workbook([PLAIN[0], (2026.1, 1, 1)]), "A2", "write a month as"),
    (workbook(PLAIN, PLAIN), None, "Sheet1 and Sheet2"),
    ("Month,Rooms,Total revenue\n2026-01,1,1", None, "No table"),
    ("", None, "No table"),
    (workbook(PLAIN)[:-200], None, "can't be read"),
    (b"\xd0\xcf\x11\xe0" + bytes(200), None, "can't be read"),
    (HEAD + "2026-01,1,1\n" * 2000, None, "at most 2,000 rows"),
]


@pytest.mark.parametrize(("content", "cell", "cause"), UNCLEAR, ids=[each[2] for each in UNCLEAR])
def test_what_is_unclear_fails_with_its_cell_and_its_cause(content, cell, cause):
    with pytest.raises(InvalidBudget, match=re.escape(cause)) as refused:
        months_of(content)
    assert refused.value.members.get("cell") == cell


@pytest.mark.parametrize(("by", "rows"), [("month", 12), ("day", 366)])
def test_the_template_is_read_once_it_is_filled_in(by, rows):
    book = openpyxl.load_workbook(BytesIO(budget_template(2028, by, "GBP")))
    for _, rooms, revenue in list(book.active.rows)[-rows:]:
        rooms.value, revenue.value = 10, 2500
    book.save(filled := BytesIO())

    months = months_of(filled.getvalue(), "GBP")

    assert len(months) == 12
    assert sum(revenue for _, revenue in months.values()) == 2500 * rows


@pytest.mark.parametrize(("second", "cell"), [("上海店", None), ("sha", None), ("LON", "A3")])
def test_a_row_of_another_hotel_is_never_taken_for_this_ones(second, cell):
    sheet = f"Hotel,{HEAD}SHA,2026-01,31,3100\n{second},2026-02,28,2800".encode()

    if cell:
        with pytest.raises(InvalidBudget, match=f"Cell {cell}.*neither this hotel's code"):
            read_budget(sheet, "CNY", names=["SHA", "上海店"])
    else:
        assert len(read_budget(sheet, "CNY", names=["SHA", "上海店"])) == 59
