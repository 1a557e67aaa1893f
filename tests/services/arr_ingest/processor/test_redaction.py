from datetime import timedelta

import pytest

from arr_ingest.processor.redaction import redact
from counterfoil_contracts.arr_ingest.days import DayKey
from tests.support.opera import DAY, export, flattened, row, sharer

FIRST, SECOND, THIRD = (
    DayKey(property="HOTEL", business_date=DAY + timedelta(n)) for n in range(3)
)


@pytest.fixture
def without(tmp_path):
    def without(content, *days):
        (source := tmp_path / "whole.xml").write_bytes(content)
        redacted = redact(source, target := tmp_path / "redacted.xml", days)
        return redacted, target.read_bytes()

    return without


@pytest.mark.parametrize(
    ("encoding", "separator"),
    [("UTF-8", None), ("GBK", None), ("UTF-16", None), ("UTF-8", "\t"), ("UTF-8", ",")],
)
def test_the_other_days_give_the_same_figures_and_workbooks(run, without, encoding, separator):
    comments = [{"RES_COMMENT": "Erased\nErased"}, {"RES_COMMENT": "\nErased"}]
    rows = [
        row(FULL_NAME="Erased", ADULTS="2", arrival=day.business_date, G_COMMENT=comments)
        for day in (FIRST, SECOND)
    ]
    rows += [sharer(rate, FULL_NAME="*客人", arrival=THIRD.business_date) for rate in ("70", "30")]
    content = export(rows, encoding=encoding)
    content = flattened(content, separator) if separator else content
    whole = run(content).days[-1]
    workbook = whole.workbook.read_bytes()

    _, copy = without(content, FIRST)
    redacted, copy = without(copy, FIRST, SECOND)

    assert (redacted.days, redacted.rows_left, b"Erased" in copy) == ({SECOND}, 2, False)
    again = run(copy, erased={FIRST, SECOND}, source_sha256=whole.summary.source_sha256)
    [day] = again.days
    assert (day.summary, day.records) == (whole.summary, whole.records)
    assert (day.workbook.read_bytes(), again.skipped) == (workbook, [FIRST, SECOND])


@pytest.mark.parametrize("unreadable", ["RESORT", "TRUNC_BEGIN"])
def test_a_row_that_may_be_of_the_day_goes_too_and_still_fails_the_file(run, without, unreadable):
    rows = [row(FULL_NAME="Erased", **{unreadable: ""}), row("x", RESORT="OTHER")]

    redacted, copy = without(export(rows), FIRST)

    assert (redacted.days, redacted.rows_left, b"Erased" in copy) == (set(), 1, False)
    assert 1 in {bad.row_no for bad in run(copy).failure.rows}
    assert not without(copy, FIRST)[0].changed


def test_nothing_is_kept_of_a_file_that_breaks_off(without):
    assert without(export([row(), row()])[:-200], SECOND)[0] is None
    assert without(flattened(export([row(), row()]))[:-20], SECOND)[0] is None
