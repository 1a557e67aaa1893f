import re
from datetime import date

import pytest

from arr_ingest.processor import containers as reader
from arr_ingest.processor.errors import FailureStage
from tests.support.opera import DAY, export, row

ROWS = [row("2500", COMPANY_NAME="T- Café Tours"), row("71.1", nights=2), row(".5")]
CLEAN = export(ROWS)
RULES = "channels: [{name: Café, companies: [café]}]"


def figures(processed):
    assert processed.failure is None
    return [day.summary.model_dump(exclude={"source_sha256"}) for day in processed.days]


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(b"\xef\xbb\xbf" + CLEAN, id="BOM"),
        pytest.param(CLEAN.replace(b"\n", b"\r\n"), id="CRLF"),
        pytest.param(re.sub(rb">\s+<", b"><", CLEAN), id="no indentation"),
        pytest.param(export(ROWS, encoding="UTF-16"), id="UTF-16"),
        pytest.param(CLEAN.decode().encode("utf-16"), id="UTF-16 that still declares UTF-8"),
        pytest.param(export(ROWS, encoding="GBK"), id="GBK"),
        pytest.param(export(ROWS, encoding="windows-1252"), id="windows-1252"),
        pytest.param(CLEAN.partition(b"\n")[2], id="no declaration"),
        pytest.param(CLEAN.replace(b">2500<", b"> <![CDATA[2500.00]]>\n<"), id="CDATA and spaces"),
        pytest.param(CLEAN.replace(b">2500<", b">25<!-- c -->0<?pi?>0<"), id="comments"),
        pytest.param(CLEAN.replace(b"-MAR-", "-3月 -".encode()), id="Chinese months"),
        pytest.param(CLEAN.replace(b"-MAR-26", b"-Mar-2026"), id="long years"),
    ],
)
def test_the_same_export_saved_another_way_gives_the_same_figures(run, saved):
    expected = figures(run(CLEAN, RULES))
    assert {c["channel"]: c["revenue"] for c in expected[0]["channels"]}["Café"] == 2500
    assert figures(run(saved, RULES)) == expected


@pytest.mark.parametrize(
    ("content", "code", "expected"),
    [
        (CLEAN[:-400], "broken_xml", "truncated"),
        (CLEAN.replace(b"</ROOM_NO>", b"</ROOM>", 1), "broken_xml", "line 14"),
        (CLEAN.replace(b"Guest", b"Smith & Guest", 1), "broken_xml", "not well formed"),
        (CLEAN.replace(b"</ROOM_NO>", b"&nbsp;</ROOM_NO>", 1), "broken_xml", "line 14"),
        (b"\n" + CLEAN, "broken_xml", "before the <?xml in line 2"),
        (CLEAN + CLEAN, "broken_xml", "another file"),
        (b"", "broken_xml", "empty"),
        (b"%PDF-1.7 ...", "broken_xml", "not XML"),
        (CLEAN.decode().encode("cp1252"), "broken_xml", "encoding"),
        (CLEAN.replace(b"RES_DETAIL", b"DEPARTURE_ALL"), "wrong_report", "DEPARTURE_ALL"),
        (
            CLEAN.replace(b"<RES_DETAIL>", b'<!DOCTYPE RES_DETAIL [<!ENTITY a "b">]><RES_DETAIL>'),
            "doctype_refused",
            "entities",
        ),
        (export([]), "day_not_stated", "property and business_date"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(run, content, code, expected):
    failure = run(content).failure
    assert (failure.stage, failure.code) == (FailureStage.INPUT, code)
    assert expected in failure.detail
    assert "Guest" not in failure.detail


@pytest.mark.parametrize(
    ("tag", "value"),
    [
        *(("SHARE_AMOUNT", value) for value in ("", "1,200", "NaN", "1e3", "-5", "１２")),
        *(("NO_OF_ROOMS", value) for value in ("", "1.5")),
        *(("TRUNC_END", value) for value in ("", "06/03/26", "31-FEB-26", "04-MAR-26")),
        ("TRUNC_END", "05-MAR-9999"),
        ("TRUNC_BEGIN", "05-MAR-0026"),
        ("ADULTS", ""),
        ("RESV_NAME_ID", ""),
    ],
)
def test_an_unreadable_value_is_an_error_and_never_a_zero(run, tag, value):
    [bad] = run([row(), row(**{tag: value})]).failure.rows
    assert (bad.row_no, bad.field, bad.value) == (2, tag, value)


@pytest.mark.parametrize(
    ("content", "most_rows"),
    [
        pytest.param(CLEAN[:-400], 3, id="truncated"),
        pytest.param(CLEAN.replace(b">.5<", b">&<"), 3, id="bare ampersand"),
        pytest.param(CLEAN.replace(b">.5<", b">\xff<"), 3, id="wrong encoding"),
        pytest.param(CLEAN + CLEAN, 3, id="twice"),
        pytest.param(CLEAN, 2, id="too long"),
    ],
)
def test_a_file_that_breaks_off_names_the_days_before_that(run, monkeypatch, content, most_rows):
    monkeypatch.setattr(reader, "MAX_EXPORT_ROWS", most_rows)
    processed = run(content)
    assert (processed.failure.stage, processed.days) == (FailureStage.INPUT, [])
    assert [day.business_date for day in processed.days_in_file] == [DAY]


def test_limits_on_size_and_rows_are_named(run, monkeypatch):
    monkeypatch.setattr(reader, "MAX_EXPORT_ROWS", 2)
    assert run(CLEAN).failure.code == "too_many_rows"
    monkeypatch.setattr(reader, "MAX_EXPORT_BYTES", len(CLEAN) - 1)
    assert run(CLEAN).failure.code == "export_too_large"


def test_every_day_and_property_of_a_file_is_read(run):
    same_id = {"RESV_NAME_ID": "1"}
    rows = [row(**same_id), row(arrival=date(2026, 3, 6)), row(RESORT="OTHER", **same_id)]
    days = [(str(day.summary.key()), day.summary.outcomes.sold) for day in run(rows).days]
    assert days == [("HOTEL 2026-03-05", 1), ("HOTEL 2026-03-06", 1), ("OTHER 2026-03-05", 1)]


def test_one_day_can_be_chosen_whatever_is_wrong_with_the_others(run):
    rows = [row(), row("", arrival=date(2026, 3, 6))]
    assert [day.summary.record_count for day in run(rows, business_date=DAY).days] == [1]
    assert run(rows, business_date=date(2026, 3, 7)).failure.code == "day_not_in_file"


def test_days_without_rows_count_towards_the_limit_unless_one_day_is_chosen(run):
    rows = [row(), row(arrival=date(2028, 3, 5))]
    assert "covers 732 days" in run(rows).failure.detail
    assert len(run(rows, business_date=DAY).days) == 1


def test_one_hotels_failure_tells_nothing_of_anothers(run):
    other = row(RESORT="OTHER", CONFIRMATION_NO="THEIRS")
    for rows in ([other], [row(), other, other | {"RESORT": ""}]):
        failure = run(rows, property="HOTEL").failure
        assert not {"OTHER", "THEIRS"} & set(re.findall(r"\w+", f"{failure.detail} {failure.rows}"))


def test_a_file_with_no_rows_is_the_empty_day_that_it_was_sent_as(run):
    [day] = run([], property="HOTEL", business_date=DAY).days
    assert (day.summary.record_count, day.summary.totals) == (0, ())


def test_operas_totals_are_tied_out_and_a_mismatch_only_warns(run):
    [day] = run(CLEAN.replace(b"<SUM_ROOMS>3", b"<SUM_ROOMS>4")).days
    assert [(t.stated, t.counted) for t in day.summary.tie_out] == [(3, 3), (4, 3), (3, 3)]
    assert "tie_out" in {warning.code for warning in day.summary.warnings}
