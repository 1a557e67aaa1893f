import zipfile
from datetime import datetime, timedelta
from decimal import Decimal

import openpyxl
import pytest

from arr_ingest.processor import process as processor
from arr_ingest.processor.errors import FailureStage
from tests.support.opera import DAY, row

FORMULAS = [
    "=1+1",
    "+1",
    "-1",
    "@SUM(A1)",
    "{=A1}",
    "http://example.invalid/",
    "<r>x</r>",
    "_x0041_",
]


def cells(path):
    book = openpyxl.load_workbook(path)
    return {sheet.title.split()[0]: [list(line) for line in sheet.iter_rows()] for sheet in book}


def test_the_workbook_has_real_numbers_and_dates_and_text_that_stays_text(run):
    [day] = run(
        [row("71.1", nights=2, ROOM_NO="0703"), row(SHORT_RESV_STATUS="CXL")],
        "exclude_statuses: CXL",
    ).days

    sheets = cells(day.workbook)
    assert day.workbook.name == "3.5.xlsx"
    assert list(sheets) == ["Summary", "Rooms", "Left", "Provenance"]
    header, room = sheets["Rooms"]
    values = {
        title.value.split("\n")[0]: cell.value for title, cell in zip(header, room, strict=True)
    }
    assert (values["Room"], values["Price"]) == ("0703", 71.1)
    assert values["Net revenue (estimate)"] == 142.2
    assert values["Arrival"] == datetime(2026, 3, 5)  # noqa: DTZ001
    assert sheets["Left"][1][2].value.endswith("CXL")
    rooms = openpyxl.load_workbook(day.workbook).worksheets[1]
    assert (rooms.freeze_panes, bool(rooms.auto_filter.ref)) == ("A2", True)
    with zipfile.ZipFile(day.workbook) as archive:
        assert "xl/charts/chart1.xml" in archive.namelist()
        assert not any(b"XXXX4242" in archive.read(name) for name in archive.namelist())


@pytest.mark.parametrize("text", FORMULAS)
def test_no_cell_is_ever_a_formula(run, tmp_path, text):
    tags = (
        "FULL_NAME",
        "COMPANY_NAME",
        "RATE_CODE",
        "CONFIRMATION_NO",
        "ROOM_NO",
        "SHORT_RESV_STATUS",
    )
    [day] = run([row(**dict.fromkeys(tags, text))], f"default_channel: '{text}'").days
    assert run([row(text, CONFIRMATION_NO=text)]).failure

    for path in (day.workbook, tmp_path / "exceptions.xlsx"):
        found = [cell for sheet in cells(path).values() for line in sheet for cell in line]
        assert not [cell for cell in found if cell.data_type == "f" or cell.hyperlink]
        assert text in {openpyxl.utils.escape.unescape(str(cell.value)) for cell in found}


def test_the_same_input_gives_the_same_bytes(run):
    rows = [row(), row(CURRENCY_CODE="USD")]
    first = run(rows).days[0].workbook.read_bytes()
    path = run(rows).days[0].workbook
    assert path.read_bytes() == first
    with zipfile.ZipFile(path) as archive:
        assert {member.date_time[0] for member in archive.infolist()} == {1980}
        assert b"2000-01-01" in archive.read("docProps/core.xml")


def test_the_exception_workbook_has_every_bad_row_and_no_guest(run, tmp_path):
    rules = "channels: [{name: Crew, rate_codes: CREW, require_price: true}]"
    run([row(), *(row("x") for _ in range(4)), row(RATE_CODE="CREW")], rules)

    lines = cells(tmp_path / "exceptions.xlsx")["Exceptions"][3:]
    assert [line[0].value for line in lines] == [2, 3, 4, 5, 6]
    assert "Guest" not in str([cell.value for line in lines for cell in line])
    assert ["价格规则" in line[-1].value for line in lines] == [False] * 4 + [True]


def test_the_exception_workbook_of_an_unreadable_file_has_the_cause_in_both_languages(
    run, tmp_path
):
    run(b"<DEPARTURE_ALL/>")

    [english], [chinese] = cells(tmp_path / "exceptions.xlsx")["Exceptions"][2:]
    assert "DEPARTURE_ALL" in english.value
    assert "另一种报表" in chinese.value


def test_a_file_of_too_many_days_is_refused_with_a_workbook(run, tmp_path):
    failure = run([row(arrival=DAY + timedelta(n)) for n in range(401)]).failure

    assert failure.code == "too_many_days"
    assert "401 days" in cells(tmp_path / "exceptions.xlsx")["Exceptions"][2][0].value


def lose_a_row(export):
    export.records.pop()


def misread_a_rate(export):
    export.records[0].share_amount += Decimal("0.01")


@pytest.mark.parametrize("fault", [lose_a_row, misread_a_rate])
def test_the_validator_catches_a_fault_in_reading(run, monkeypatch, tmp_path, fault):
    read = processor.read_export
    monkeypatch.setattr(processor, "read_export", lambda path: (fault(e := read(path)), e)[1])

    assert run([row(), row()]).failure.stage == FailureStage.VALIDATION
    assert not (tmp_path / "3.5.xlsx").exists()


@pytest.mark.parametrize("figure", ["revenue", "arr", "rooms", "room_nights"])
def test_the_validator_catches_a_sum_that_is_off(run, monkeypatch, figure):
    summarise = processor.summarise

    def off_by_one(*arguments, **options):
        day = summarise(*arguments, **options)
        wrong = day.totals[0].model_copy(update={figure: getattr(day.totals[0], figure) + 1})
        return day.model_copy(update={"totals": (wrong,)})

    monkeypatch.setattr(processor, "summarise", off_by_one)
    assert run([row(), row()]).failure.stage == FailureStage.VALIDATION


def test_the_validator_catches_a_cell_that_differs_from_the_facts(run, monkeypatch):
    write = processor.write_workbook

    def write_another_price(path, day, records):
        records[0].price += 1
        write(path, day, records)
        records[0].price -= 1

    monkeypatch.setattr(processor, "write_workbook", write_another_price)
    assert "workbook's row 1" in run([row(), row()]).failure.detail
