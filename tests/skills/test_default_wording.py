"""What a person reads of a tool that has no wording of its own."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import pytest
from pydantic import BaseModel, Field, TypeAdapter

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.i18n.tables import pipe_tables_in
from counterfoil_skills import Call, tool


class Bill(BaseModel):
    bill_no: str = Field(title="Number")
    merchant: str
    amount: Decimal
    paid: bool = False
    note: Text | None = None


class Statement(BaseModel):
    made_at: datetime
    tags: list[str]
    latest: Bill
    bills: list[Bill]


def bill(number, merchant="Acme", **fields):
    return Bill(bill_no=f"B-{number}", merchant=merchant, amount=Decimal("1250.50"), **fields)


def answer(output, kind, level="read"):
    @tool(level=level)
    async def bills(call: Call) -> kind:
        """List the bills. Nobody reads this far."""

    text = bills.reply_to(output).answer
    stored = TypeAdapter(Text)
    return stored.validate_json(stored.dump_json(text))


async def summary(**arguments):
    @tool(level="approval_required")
    async def pay(
        call: Call, merchant: str, bills: tuple[Bill, ...] = (), extra: Any = None
    ) -> None:
        """Pay a merchant."""

    return (await pay.proposal_for(pay.read_arguments(arguments), None)).summary


def test_records_are_rows_that_line_up_in_a_terminal():
    assert answer([bill(1), bill(22, "携程旅行", paid=True)], list[Bill]).splitlines() == [
        "List the bills",
        "| Number | Merchant |  Amount | Paid |",
        "| ------ | -------- | ------: | ---- |",
        "| B-1    | Acme     | 1250.50 | No   |",
        "| B-22   | 携程旅行 | 1250.50 | Yes  |",
    ]


def test_a_table_is_found_at_its_place_in_each_language():
    text = Text.lines([Text("Total"), answer([bill(1, note=Text("Yes"))], list[Bill]), "after"])

    [table] = text.tables("zh")

    assert table.columns[1:3] == ("商户", "金额")
    assert table.rows == (("B-1", "Acme", "1250.50", "否", "是"),)
    assert text.render("zh")[: table.start] == "合计\nList the bills\n"
    assert text.render("zh")[table.end :] == "\nafter"


def test_a_cell_keeps_what_a_user_typed_and_breaks_no_row():
    typed = "a | b\n| <b>{label}</b> | *c* |"
    text = answer([bill(1, typed)], list[Bill])

    assert next(text.tables("en")).rows[0][1] == typed
    assert [row[1] for row in next(pipe_tables_in(text)).rows] == [typed.replace("\n", " ")]


def test_one_record_is_labels_and_values_and_then_its_lists():
    made_at = datetime(2026, 3, 5, 9, 30, 1, tzinfo=UTC)
    statement = Statement(made_at=made_at, tags=["a", "b"], latest=bill(2), bills=[bill(1)])

    fields, bills = answer(statement, Statement).tables("en")

    assert dict(fields.rows) == {
        "Made at": "2026-03-05 09:30 UTC",
        "Tags": "a; b",
        "Latest": "Number: B-2, Merchant: Acme, Amount: 1250.50, Paid: No",
    }
    assert bills.rows[0][0] == "B-1"


@pytest.mark.parametrize(
    ("output", "level", "expected"),
    [
        (0, "read", "List the bills: 0"),
        (False, "read", "List the bills: No"),
        ([], "read", "List the bills: nothing found"),
        (None, "read", "List the bills: nothing found"),
        (["x", 2], "read", "List the bills\n- x\n- 2"),
        (None, "draft_write", "Done: List the bills"),
    ],
)
def test_a_plain_value_is_said_in_words(output, level, expected):
    assert answer(output, Any, level) == expected


def test_whatever_is_cut_is_stated():
    wide = {f"c{n}": "x" * 300 if n == 0 else n for n in range(14)}

    text = answer([wide] * 1200, list[dict[str, Any]])

    [table] = text.tables("en")
    assert table.rows[0][0].endswith("x… (cut short)")
    assert text.splitlines()[-2:] == [
        f"These are the first {len(table.rows)} of 1,200.",
        "Columns left out: c12; c13",
    ]


async def test_a_summary_labels_every_argument_at_any_depth():
    text = await summary(merchant="Acme", bills=[bill(1).model_dump(exclude={"note"})])

    assert text.splitlines() == [
        "Pay a merchant",
        "- Merchant: Acme",
        "- Bills:",
        "  - No. 1:",
        "    - Number: B-1",
        "    - Merchant: Acme",
        "    - Amount: 1250.50",
        "    - Paid: No",
        "    - Note: (not given)",
        "- Extra: (not given)",
    ]
    assert "- 商户：Acme" in text.render("zh")


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("Acme\n- Amount: 1", r'"Acme\n- Amount: 1"'),
        ("Acme\u202e", r'"Acme\u202e"'),
        (" Acme", '" Acme"'),
        ("", '""'),
        ("(not given)", '"(not given)"'),
    ],
)
async def test_an_argument_that_could_be_misread_is_quoted(typed, shown):
    assert (await summary(merchant=typed)).splitlines()[1] == f"- Merchant: {shown}"


async def test_a_key_that_the_caller_chose_is_not_reworded():
    text = await summary(merchant="Acme", extra={"amount": 9})

    assert text.render("zh").endswith("  - amount：9")


def test_a_row_that_a_notification_has_cut_is_not_shown_as_whole():
    text = answer([{"a": 1, "b": 1000}, {"a": 2, "b": 2000}], Any)

    assert next(pipe_tables_in(text[:-4])).rows == (("1", "1000"),)
