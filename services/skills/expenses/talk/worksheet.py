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
NEEDED = ("amount", "date", "category")


class Cell(Model):
    """One slot of one line."""

    value: str | None = None
    source: Literal["message", "receipt", "form", "draft", "conversation", "default"] | None = None
    said: str = ""
    doubt: Doubt | None = None
    options: tuple[str, ...] = ()


Item = dict[str, Cell]
"""A line's slots by name, without those that nothing has been said of."""


class Worksheet(Model):
    """What the conversation remembers."""

    claim_id: UUID | None = None
    version: int | None = None
    """Of the claim, when `items` were last taken from it."""
    items: tuple[Item, ...] = ()
    attachment_ids: tuple[UUID, ...] = ()
    """Receipts that wait for the draft to be saved."""
    unsaved: bool = False

    @classmethod
    def of(cls, claim: Claim) -> Self:
        items = tuple(
            {
                name: Cell(value=value, source="draft")
                for name, value in line.model_dump(mode="json", exclude_none=True).items()
            }
            for line in claim.lines
        )
        return cls(claim_id=claim.claim_id, version=claim.version, items=items)

    def open_slots(self) -> tuple[str, ...]:
        gaps = [name for item in self.items or ({},) for name in open_in(item)]
        return tuple(dict.fromkeys(gaps))

    def lines(self) -> tuple[Line, ...]:
        return tuple(Line.model_validate(values_of(item)) for item in self.items)


def open_in(item: Item) -> list[str]:
    cells = {name: item.get(name, Cell()) for name in SLOTS}
    return [n for n, cell in cells.items() if cell.doubt or (n in NEEDED and cell.value is None)]


def values_of(item: Item) -> dict[str, str | None]:
    return {name: item[name].value if name in item else None for name in SLOTS}


def written(name: str, value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:.2f}" if name == "amount" else f"{value:f}"
    return str(value)


def from_message(told: ParsedExpense) -> Item:
    return {
        name: Cell(
            value=None if slot.value is None else written(name, slot.value),
            source="message",
            said=slot.said[:100],
            doubt=slot.doubt,
            options=tuple(written(name, option) for option in slot.options[:5]),
        )
        for name in SLOTS
        if (slot := getattr(told, name))
    }


def from_receipt(receipt: ExpenseReceipt) -> Item:
    read = dict(receipt) | {"amount": receipt.total}
    said = receipt.file.file_name
    item = {
        name: Cell(value=written(name, read[name]), source="receipt", said=said)
        for name in SLOTS
        if read.get(name)
    }
    if "amount" in item and "total_unsure" in receipt.review:
        guess = (written("amount", receipt.total),)
        item["amount"] = Cell(source="receipt", said=said, doubt="unclear", options=guess)
    return item


def sum_of(items: Iterable[Item]) -> str | None:
    """Only if every amount is known, and all are in one currency."""
    rows = [values_of(item) for item in items]
    if len({row["currency"] for row in rows}) != 1 or not all(row["amount"] for row in rows):
        return None
    return written("amount", sum(Decimal(row["amount"] or 0) for row in rows))
