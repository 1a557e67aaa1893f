"""A claim while it is talked about: its lines may still have gaps and doubts."""

from collections.abc import Iterable
from dataclasses import fields
from decimal import Decimal
from typing import Literal, Self
from uuid import UUID

from counterfoil_contracts.messages import Model
from counterfoil_contracts.orchestrator.expenses import Claim, ExpenseReceipt, Line
from skills.expenses.narration.slots import Doubt, ParsedExpense

SLOTS = tuple(field.name for field in fields(ParsedExpense))
REQUIRED = ("amount", "date", "category")


class ReviewField(Model):
    """One slot of one line."""

    value: str | None = None
    source: Literal["message", "receipt", "form", "draft", "conversation", "default"] | None = None
    said: str = ""
    doubt: Doubt | None = None
    options: tuple[str, ...] = ()


ReviewLine = dict[str, ReviewField]
"""A line's slots by name, without those that nothing has been said of."""


class Worksheet(Model):
    """What the conversation remembers."""

    claim_id: UUID | None = None
    version: int | None = None
    """Of the claim, when `items` were last taken from it."""
    items: tuple[ReviewLine, ...] = ()
    attachment_ids: tuple[UUID, ...] = ()
    """Receipts that wait for the draft to be saved."""
    unsaved: bool = False

    @classmethod
    def of(cls, claim: Claim) -> Self:
        items = tuple(
            {
                name: ReviewField(value=value, source="draft")
                for name, value in line.model_dump(mode="json", exclude_none=True).items()
            }
            for line in claim.lines
        )
        return cls(claim_id=claim.claim_id, version=claim.version, items=items)

    def open_slots(self) -> tuple[str, ...]:
        gaps = [name for item in self.items or ({},) for name in FORM.open_fields(item)]
        return tuple(dict.fromkeys(gaps))

    def lines(self) -> tuple[Line, ...]:
        return tuple(Line.model_validate(FORM.values(item)) for item in self.items)


def open_in(item: ReviewLine) -> list[str]:
    fields = {name: item.get(name, ReviewField()) for name in SLOTS}
    return [n for n, field in fields.items() if field.doubt or (n in REQUIRED and field.value is None)]


def values_of(item: ReviewLine) -> dict[str, str | None]:
    return {name: item[name].value if name in item else None for name in SLOTS}


def format_value(name: str, value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:.2f}" if name == "amount" else f"{value:f}"
    return str(value)


def from_message(given: ParsedExpense) -> ReviewLine:
    return {
        name: ReviewField(
            value=None if slot.value is None else format_value(name, slot.value),
            source="message",
            said=slot.said[:100],
            doubt=slot.doubt,
            options=tuple(format_value(name, option) for option in slot.options[:5]),
        )
        for name in SLOTS
        if (slot := getattr(given, name))
    }


def from_receipt(receipt: ExpenseReceipt) -> ReviewLine:
    read = dict(receipt) | {"amount": receipt.total}
    said = receipt.file.file_name
    item = {
        name: ReviewField(value=format_value(name, read[name]), source="receipt", said=said)
        for name in SLOTS
        if read.get(name)
    }
    if "amount" in item and "total_unsure" in receipt.review:
        guess = (format_value("amount", receipt.total),)
        item["amount"] = ReviewField(source="receipt", said=said, doubt="unclear", options=guess)
    return item


def sum_of(items: Iterable[ReviewLine]) -> str | None:
    """Only if every amount is known, and all are in one currency."""
    rows = [FORM.values(item) for item in items]
    if len({row["currency"] for row in rows}) != 1 or not all(row["amount"] for row in rows):
        return None
    return format_value("amount", sum(Decimal(row["amount"] or 0) for row in rows))
