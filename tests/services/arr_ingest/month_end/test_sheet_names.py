import pytest
import xlsxwriter

from arr_ingest.month_end.sheet_names import sheet_names


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["携程", "Booking.com"], ["携程", "Booking.com"]),
        (["OTA/B2B: [new]?", "'Quoted'", "***"], ["OTA B2B   new", "Quoted", "_"]),
        (["Direct", "DIRECT", "direct"], ["Direct", "DIRECT (2)", "direct (3)"]),
        (["summary", "History"], ["summary (2)", "History (2)"]),
        (["x" * 40 + "a", "x" * 40 + "b"], ["x" * 31, "x" * 27 + " (2)"]),
        (["x" * 30 + "'s", "🏨" * 20], ["x" * 30, "🏨" * 15]),
    ],
)
def test_any_channel_gets_a_name_that_excel_takes(names, expected, tmp_path):
    chosen = sheet_names(names, taken=["Summary"])

    assert chosen == dict(zip(names, expected, strict=True))
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        for name in ("Summary", *chosen.values()):
            book.add_worksheet(name)
