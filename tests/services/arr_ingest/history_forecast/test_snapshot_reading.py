"""A file by itself, with no server."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import openpyxl
import pytest

from arr_ingest.processor.errors import Unprocessable
from arr_ingest.reports.history_forecast.nights import add_up
from arr_ingest.reports.history_forecast.processing import SnapshotRequest, process
from arr_ingest.reports.history_forecast.validator import validate
from counterfoil_contracts.arr_ingest.snapshots import MAX_NIGHTS
from tests.support.history_forecast import document, export, night, page
from tests.support.opera import flattened

TODAY = date(2026, 3, 10)
D = {n: date(2026, 3, n) for n in range(1, 32)}


@pytest.fixture
def request_(tmp_path):
    return SnapshotRequest(
        source=tmp_path / "source",
        source_sha256="0" * 64,
        workbook=tmp_path / "snapshot.xlsx",
        exceptions=tmp_path / "exceptions.xlsx",
        property="=LON",
        currency="GBP",
        as_of=None,
        today=TODAY,
    )


@pytest.fixture
def read(request_):
    def read(content, **options):
        request_.source.write_bytes(content)
        return process(replace(request_, **options))

    return read


def codes(snapshot):
    return [warning.code for warning in snapshot.warnings]


def test_revenue_keeps_its_sign_and_every_decimal_and_only_sums_are_rounded(read):
    amounts = ["100.004999999999", "100.004999999999", "-.25"]

    snapshot = read(export([night(D[n], 1, amount) for n, amount in enumerate(amounts, 1)]))

    assert [n.room_revenue for n in snapshot.nights] == list(map(Decimal, amounts))
    assert add_up(snapshot.nights, "GBP").room_revenue == Decimal("199.76")
    assert codes(snapshot) == []


def test_a_closed_night_has_no_ratios_and_an_oversold_one_is_over_a_hundred(read):
    snapshot = read(export([night(D[1], 0, "0", available=0)], [night(D[2], 103, "10300")]))

    closed, oversold = (add_up([each], "GBP") for each in snapshot.nights)
    assert (closed.occupancy, closed.adr, closed.revpar) == (None, None, None)
    assert (oversold.occupancy, oversold.adr, oversold.revpar) == (103, 100, 103)
    assert [each.no_show_rooms for each in snapshot.nights] == [0, None]
    assert codes(snapshot) == []


@pytest.mark.parametrize("history_first", [True, False])
def test_history_wins_over_a_forecast_of_the_same_night_on_any_page(read, history_first):
    pages = [page([night(D[1], 70)]), page([], [night(D[1], 62), night(D[2], 40)])]

    snapshot = read(document(pages if history_first else pages[::-1], {}))

    assert [(n.history, n.rooms_occupied) for n in snapshot.nights] == [(True, 70), (False, 40)]
    assert (snapshot.as_of, codes(snapshot)) == (D[2], ["repeated_nights"])


def test_pages_that_disagree_about_a_night_fail(read):
    pages = [page([night(D[1], 70)]), page([night(D[1], 12)])]

    assert read(document(pages, {})).code == "conflicting_duplicate"


@pytest.mark.parametrize(
    ("history", "forecast", "given", "as_of", "warnings"),
    [
        ([3, 4], [5], None, D[5], []),
        ([3], [], D[9], D[9], []),
        ([], [7, 8], None, D[7], ["as_of_assumed"]),
        ([], [20], None, TODAY, ["as_of_assumed"]),
        ([], [20], D[2], D[2], []),
        ([3, 4], [5], D[4], D[4], ["as_of_contradicted"]),
        ([3], [4, 5], D[9], D[9], ["as_of_contradicted"]),
        ([3], [4], D[5], D[5], []),
        ([], [25], D[20], D[20], ["as_of_ahead"]),
    ],
)
def test_a_snapshot_is_dated(read, history, forecast, given, as_of, warnings):
    content = export([night(D[n]) for n in history], [night(D[n]) for n in forecast])

    snapshot = read(content, as_of=given)

    assert (snapshot.as_of, codes(snapshot)) == (as_of, warnings)


def test_a_mistyped_year_is_refused(read):
    assert read(export([night(D[1])]), as_of=date(2027, 3, 2)).code == "as_of_in_future"
    assert read(export([night(date(2099, 1, 1))])).code == "as_of_in_future"
    assert read(export([], [night(D[1])]), as_of=date.min).code == "as_of_too_early"


@pytest.mark.parametrize(
    "spoilt",
    [
        {"REVENUE": ""},
        {"REVENUE": "1,234.50"},
        {"REVENUE": "NaN"},
        {"CF_CALC_OCC_ROOMS": ""},
        {"CF_CALC_INV_ROOMS": "-3"},
        {"NO_SHOW_ROOMS": "n/a"},
        {"CONSIDERED_DATE": "03/02/26"},
    ],
    ids=str,
)
def test_an_unreadable_figure_fails_the_file_and_is_named(read, spoilt):
    error = read(document([page([night(D[1]), night(D[2], **spoilt)])], {}))

    [(tag, value)] = spoilt.items()
    assert error.code == "unreadable_row"
    assert error.detail.startswith("Row 2 ")
    assert f'{tag} "{value}"' in error.detail


@pytest.mark.parametrize("container", [bytes, flattened])
def test_a_lesser_figure_that_is_empty_or_absent_is_null_and_is_named(read, container):
    last = {"NOTE": "x", "OWNER_ROOMS": 0, "HOUSE_USE_ROOMS": 2}
    rows = [night(D[n], GRP_DEDUCT_REVENUE="", GRP_DEDUCT_ROOMS=-1) for n in (1, 2, 3)]
    for row in rows:
        del row["HOUSE_USE_ROOMS"]
    rows[0] |= last
    rows[1] |= {"NOTE": "a short row"}

    snapshot = read(container(export(rows)))

    assert [(n.house_use_rooms, n.group_rooms, n.group_revenue) for n in snapshot.nights] == [
        (2, -1, None),
        (None, -1, None),
        (None, -1, None),
    ]
    assert add_up(snapshot.nights, "GBP").room_revenue == 18000
    assert [(w.code, w.values) for w in snapshot.warnings] == [
        ("empty_figures", ("group_revenue", "house_use_rooms"))
    ]


@pytest.mark.parametrize(("encoding", "word"), [("gbk", "周日"), ("iso-8859-1", "Sáb")])
def test_words_in_a_local_encoding_change_no_figure(read, encoding, word):
    content = export([night(D[1], CHAR_CONSIDERED_DATE=word)])
    declared = content.decode().replace("UTF-8", encoding)

    assert read(declared.encode(encoding)) == read(content)
    assert read(flattened(content).decode().encode(encoding)) == read(content)


def test_text_whose_dates_are_in_an_unknown_encoding_fails(read):
    text = flattened(export([night(D[1], CONSIDERED_DATE="01-3月 -26")])).decode()

    assert read(text.encode()).nights[0].night == D[1]
    assert "not UTF-8" in read(text.encode("gbk")).detail


def test_a_file_that_is_cut_empty_or_too_long_fails(read):
    whole = export([night(D[1]), night(D[2])])
    years = [night(D[1] - timedelta(n)) for n in range(MAX_NIGHTS + 1)]

    assert read(whole[:-40]).code == "broken_xml"
    assert read(export()).code == "no_nights"
    assert read(export(years)).code == "too_many_days"


def test_a_difference_from_operas_own_results_is_a_warning(read):
    content = export([night(D[1]), night(D[2], CF_OCCUPANCY="61")], SUMREVENUEPERREPORT="12000.01")

    [warning] = read(content).warnings

    assert warning.code == "tie_out"
    assert warning.values == (
        "SUMREVENUEPERREPORT 12000.01 ≠ 12000",
        "2026-03-02 CF_OCCUPANCY 61 ≠ 60",
    )


@pytest.mark.parametrize("separator", ["\t", ","])
def test_delimited_text_gives_what_the_xml_does(read, separator):
    wrapped = night(D[3], CHAR_CONSIDERED_DATE="03/03/26\nTue")
    content = export([night(D[1], 7, "-.5")], [night(D[2], 0, "0", available=0), wrapped])

    assert read(flattened(content, separator)) == read(content)


def test_the_workbook_has_the_figures_and_no_formula(read, request_):
    read(export([night(date(2026, 2, 28), 50, "5000")], [night(D[1], 25, "3000")]))

    book = openpyxl.load_workbook(request_.workbook)
    assert [cell.value for cell in book.worksheets[0][7]][1:] == [
        2,
        75,
        200,
        0.375,
        8000,
        106.67,
        40,
    ]
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= set("snd")


@pytest.mark.parametrize(
    "fault", [{"room_revenue": Decimal("6000.01")}, {"history": False}, {"night": D[9]}], ids=str
)
def test_the_validator_catches_a_night_that_is_not_the_files(read, request_, fault):
    first, second = read(export([night(D[1]), night(D[2])])).nights

    with pytest.raises(Unprocessable, match="failed its own check"):
        validate(request_.source, [first, second.model_copy(update=fault)], request_.workbook)


def test_the_validator_catches_a_workbook_of_other_figures(read, request_, tmp_path):
    read(export([night(D[1], 61)]), workbook=tmp_path / "other.xlsx")
    snapshot = read(export([night(D[1], 60)]))

    with pytest.raises(Unprocessable, match="differs in the workbook"):
        validate(request_.source, snapshot.nights, tmp_path / "other.xlsx")
