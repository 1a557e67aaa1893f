import csv
import io
import random
from datetime import timedelta

import pytest

from arr_ingest.processor import containers, export
from arr_ingest.processor.containers.layout import NUMBER, Layout, Row, Total
from arr_ingest.processor.errors import Unprocessable
from arr_ingest.processor.export import read_export
from tests.support import opera
from tests.support.opera import DAY, flattened, row, sharer

NEXT_DAY = DAY + timedelta(1)
RULES = "channels: [{name: Café, companies: [café]}]"


def comments(*texts):
    return [{"RES_COMMENT": text, "RES_COMMENT_TYPE": "RES"} for text in texts]


ROWS = [
    row("2500", COMPANY_NAME="C- Acme\nT- Café Tours", G_COMMENT=comments("a\n\n高楼层", "b", "b")),
    row("71.1", nights=2, FULL_NAME="王 小明", G_COMMENT=comments("same", "same")),
    row(".386", COMP_HOUSE="C"),
    *(sharer(rate, arrival=NEXT_DAY) for rate in ("70", "30")),
]
XML = opera.export(ROWS)
TABS, COMMAS = flattened(XML), flattened(XML, ",")


def result(processed):
    assert processed.failure is None
    return [(d.summary.model_dump(exclude={"source_sha256"}), d.records) for d in processed.days]


def through_a_spreadsheet(text, separator, new_separator=None):
    lines = [line.split(separator) for line in text.decode().splitlines()]
    padded = [line + [""] * (max(map(len, lines)) - len(line)) for line in lines]
    csv.writer(saved := io.StringIO(), delimiter=new_separator or separator).writerows(padded)
    return saved.getvalue().encode()


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(TABS, id="tabs"),
        pytest.param(COMMAS, id="commas"),
        pytest.param(b"\xef\xbb\xbf" + TABS, id="BOM"),
        pytest.param(TABS.replace(b"\n", b"\r\n"), id="CRLF"),
        pytest.param(COMMAS.replace(b"\n", b"\r"), id="CR"),
        pytest.param(TABS.decode().encode("utf-16"), id="UTF-16"),
        pytest.param(TABS[:-1], id="no last line break"),
        pytest.param(b"\n" + TABS.replace(b"\nSUM_", b"\n\nSUM_") + b"\n\n", id="blank lines"),
        pytest.param(TABS.replace(b"-MAR-", "-3月 -".encode()), id="Chinese months"),
    ],
)
def test_text_gives_the_rows_figures_and_tie_out_of_the_xml(run, saved):
    expected = result(run(XML, RULES))
    assert [(t["stated"], t["counted"]) for t in expected[0][0]["tie_out"]] == [(5, 5)] * 3
    assert result(run(saved, RULES)) == expected


def test_a_reservation_that_is_listed_twice_is_a_duplicate_as_in_xml(run):
    xml = opera.export([twice := row(CREDIT_CARD_NUMBER=""), twice, ROWS[0]])
    assert run(flattened(xml)).days[0].summary.outcomes.duplicate == 1
    assert result(run(flattened(xml))) == result(run(xml))


def test_a_bad_value_between_tabs_fails_only_its_own_day(run):
    text = flattened(opera.export([*ROWS[:2], row("1,200", arrival=NEXT_DAY)]))
    [bad] = run(text).failure.rows
    assert (bad.row_no, bad.code, bad.field) == (3, "unreadable_row", "SHARE_AMOUNT")
    assert run(text, business_date=DAY).days[0].summary.record_count == 2


def with_row(separator, **fields):
    """The row is short, so its length does not show a shift."""
    return flattened(opera.export([row(**fields), ROWS[0]]), separator)


@pytest.mark.parametrize(
    ("content", "code", "expected"),
    [
        (with_row(",", FULL_NAME="Guest,Test"), "ambiguous_row", "tab-separated text or as XML"),
        (with_row(",", COMPANY_NAME="Guest Co.,C"), "ambiguous_row", "line 2"),
        (with_row("\t", COMPANY_NAME="Guest\tCo."), "ambiguous_row", "as XML"),
        (with_row("\t", RATE_CODE="B\nAR"), "ambiguous_row", "line 2 has 11 fields"),
        (TABS.replace(b"\tRES\n", b"\tRES\tGuest\n", 1), "ambiguous_row", "the header has"),
        (TABS[:-1] + b"\t1\n", "ambiguous_row", "more values than names"),
        (TABS + TABS, "broken_text", "after the report's totals"),
        (TABS.decode().encode("gbk"), "broken_text", "not UTF-8"),
        (TABS.decode().encode("utf-16")[:-31], "broken_text", "truncated"),
        (TABS.replace(b"Guest", b"Guest\0"), "broken_text", "control character"),
        (through_a_spreadsheet(TABS, "\t"), "broken_text", "Excel"),
        (through_a_spreadsheet(COMMAS, ","), "broken_text", "Excel"),
        (through_a_spreadsheet(TABS, "\t", ";"), "broken_text", "Excel"),
        (with_row("\t", FULL_NAME='"*Guest,Test"'), "broken_text", "Excel"),
        (b"ROOM,FLOOR\n101,1\nS_ROOMS,LOGO\n1,\n", "wrong_report", "ROOM, FLOOR"),
        (b"%PDF-1.7\n", "broken_xml", "PDF, not XML or delimited text"),
        (b"PK\x03\x04\x14\0", "broken_xml", "Excel"),
        (TABS.partition(b"\n")[2], "broken_xml", "header"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_text_that_cannot_be_read_with_certainty_is_refused_with_the_cause(
    run, content, code, expected
):
    failure = run(content).failure
    assert failure.code == code
    assert expected in failure.detail
    assert "Guest" not in failure.detail


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "export").write_bytes(content)
        return read_export(path)

    return read


@pytest.mark.long
@pytest.mark.parametrize("text", [TABS, COMMAS], ids=["tabs", "commas"])
def test_text_that_is_cut_anywhere_is_truncated(read, text):
    for length in range(text.index(b"\n"), len(text) - 1):
        assert "truncated" in read(text[:length]).error.detail


def test_a_comma_that_leaves_every_value_plausible_is_still_noticed(read):
    """Read as it stands, this complimentary room would be a sold one."""
    booking = row(SHARE_NAMES="Li,", LAST_ROOM="")
    booking |= {"COMP_HOUSE": booking.pop("COMP_HOUSE") + "C"}
    error = read(flattened(opera.export([booking, ROWS[0] | booking]), ",")).error
    assert "which value is COMP_HOUSE" in error.detail


TEXTS = ("", "Li", "Li Wei", "C", "1", "USD", "王", "05-MAR-26", "T- Café")
FREE = ("FULL_NAME", "COMPANY_NAME", "BILL_TO_ADDRESS", "SHARE_NAMES")


def random_export(rng, *, shuffled, joints):
    def text():
        return rng.choice(joints).join(rng.choices(TEXTS, k=rng.choice((1, 1, 1, 2, 3))))

    tags = [*row(), "BILL_TO_ADDRESS", "SHARE_NAMES", "CF_ADULTS"]
    if shuffled:
        rng.shuffle(tags)
    rows = []
    for _ in range(rng.randint(1, 4)):
        fields = row(
            rng.choice(("0", "1", ".5", "120.25")),
            arrival=rng.choice((DAY, NEXT_DAY)),
            COMP_HOUSE=rng.choice(("", "", "C")),
            CF_ADULTS="1",
            **{tag: text() for tag in FREE},
        )
        notes = comments(*(text() for _ in range(rng.choice((0, 0, 1, 3)))))
        rows.append({tag: fields[tag] for tag in tags} | {"G_COMMENT": notes})
    return opera.export(rows)


@pytest.mark.parametrize("shuffled", [False, True], ids=["usual order", "any order"])
@pytest.mark.parametrize("separator", ["\t", ","], ids=["tabs", "commas"])
def test_the_same_bookings_as_text_give_the_same_rows_or_a_refusal(read, run, separator, shuffled):
    rng, accepted = random.Random(7), []
    for _ in range(100):
        joints = rng.choice((["\n"], [","], [" "], ["\n", ",", "\n\n", ",,"]))
        xml = random_export(rng, shuffled=shuffled, joints=joints)
        found = read(text := flattened(xml, separator))
        if found.error:
            assert found.error.code == "ambiguous_row"
            assert shuffled or separator in joints
        else:
            assert found == read(xml)
            accepted.append((xml, text))
    assert len(accepted) > 15
    for xml, text in accepted[:2]:
        assert result(run(text, RULES)) == result(run(xml, RULES))


def test_the_validator_notices_a_row_that_the_parser_misread(run, monkeypatch):
    def misread(number, fields):
        return read_row(number, {**fields, "SHARE_AMOUNT": "1"})

    read_row = export.read_row
    monkeypatch.setattr(export, "read_row", misread)
    assert run(TABS).failure.code == "validation_failed"


def test_the_limit_on_rows_counts_reservations_and_not_lines(run, monkeypatch):
    monkeypatch.setattr(containers, "MAX_EXPORT_ROWS", 5)
    assert run(TABS).failure is None
    monkeypatch.setattr(containers, "MAX_EXPORT_ROWS", 4)
    assert run(TABS).failure.code == "too_many_rows"


FLOORS = Layout(
    title="Floors",
    root="FLOORS",
    row="G_ROOM",
    marks=frozenset({"FLOOR", "AREA"}),
    fields=frozenset({"AREA"}),
    parent_fields=frozenset({"FLOOR"}),
    totals=frozenset({"S_AREA"}),
    required={"AREA": NUMBER},
)


@pytest.mark.parametrize("separator", [None, "\t", ","])
def test_any_report_gets_its_rows_with_their_parents_fields_and_its_totals(tmp_path, separator):
    floors = (
        f"<G_FLOOR><FLOOR>{n}</FLOOR><LIST_G_ROOM><G_ROOM><AREA>-.5</AREA></G_ROOM></LIST_G_ROOM>"
        "</G_FLOOR>"
        for n in (1, 2)
    )
    xml = f"<FLOORS><LIST_G_FLOOR>{''.join(floors)}</LIST_G_FLOOR><S_AREA>-1</S_AREA></FLOORS>"
    (path := tmp_path / "report").write_bytes(
        flattened(xml, separator) if separator else xml.encode()
    )

    assert containers.recognise(path, [export.ARRIVALS, FLOORS]) is FLOORS
    assert list(containers.read_parts(path, FLOORS)) == [
        Row(1, {"FLOOR": "1", "AREA": "-.5"}),
        Row(2, {"FLOOR": "2", "AREA": "-.5"}),
        Total("S_AREA", "-1"),
    ]
    with pytest.raises(Unprocessable, match="Arrivals"):
        containers.recognise(path, [export.ARRIVALS])
