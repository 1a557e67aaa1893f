"""What a message and its receipts do to the lines so far: add to them, fill or correct them."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from counterfoil_contracts.orchestrator.expenses import ExpenseReceipt
from skills.expenses.narration.topics import akin
from skills.expenses.receipts.identity import distinct
from skills.expenses.talk.correcting import Unclear, correct, meant_by, the_one
from skills.expenses.talk.message_parser import ExpenseMessage
from skills.expenses.talk.worksheet import (
    NEEDED,
    Cell,
    Item,
    from_receipt,
    open_in,
    values_of,
)


class Revision(NamedTuple):
    items: list[Item]
    touched: list[int]


class Papers(NamedTuple):
    """The receipts that the draft has, and those that come with the message."""

    earlier: Sequence[ExpenseReceipt] = ()
    new: Sequence[ExpenseReceipt] = ()


def revise(before: Sequence[Item], heard: ExpenseMessage, papers: Papers, home: str) -> Revision:
    items = [dict(item) for item in before]
    every = distinct([*papers.earlier, *papers.new])
    read = [from_receipt(receipt) for receipt in every if receipt in papers.new]
    if not items or _is_new(items, heard, papers.earlier, read):
        if heard.whole_story and not heard.has("adds"):
            # A fresh account replaces an unfinished one. A doubt about a saved line stays.
            items = [x for x in items if not open_in(x) or _from_draft(x)]
        carried = _carried_over(items, heard, home)
        new = [carried | item for item in _new_items(heard, read)]
        return Revision(items + new, list(range(len(items), len(items) + len(new))))
    if heard.has("removes") and not heard.detaches:
        if len(items) == 1:
            raise Unclear("last_line")
        del items[the_one(meant_by(items, heard, heard.stated))]
        return Revision(items, [])
    taken = from_receipt(every[-1]) if every and heard.has("as_on_receipt") else {}
    taken.pop("category", None)
    touched = correct(items, heard, taken, home)
    waiting = [n for n, item in enumerate(items) if open_in(item)]
    if len(waiting) == len(read):
        for n, receipt in zip(waiting, read, strict=True):
            items[n] = _filled(items[n], receipt)
            touched.append(n)
    return Revision(items, list(dict.fromkeys(touched)))


def _carried_over(items: Sequence[Item], heard: ExpenseMessage, home: str) -> Item:
    """What a further line has if nothing else is said. "Also" keeps the day and the currency."""
    known = tuple(dict.fromkeys(filter(None, (values_of(item)["currency"] for item in items))))
    options = known if heard.has("adds") and known else tuple(dict.fromkeys((*known, home)))
    carried = {"currency": Cell(value=options[0], source="default")}
    if len(options) > 1:
        carried["currency"] = Cell(source="default", doubt="several", options=options)
    if items and heard.has("adds") and "date" in items[-1]:
        carried["date"] = items[-1]["date"].model_copy(update={"source": "conversation"})
    return carried


def _is_new(
    items: Sequence[Item],
    heard: ExpenseMessage,
    earlier: Sequence[ExpenseReceipt],
    read: Sequence[Item],
) -> bool:
    # A whole expense may hold a "not" or a "change" of its own.
    corrects = "retracts" if heard.whole_story else "corrects"
    if heard.line is not None or heard.has("removes", corrects, "as_on_receipt"):
        return False
    rows, told = [values_of(item) for item in items], values_of(heard.items[0])
    if read and "amount" not in heard.stated:
        # A receipt proves the lines so far, unless those have their proof already.
        owed = sum(Decimal(row["amount"] or "inf") for row in rows)
        covered = sum(receipt.total or 0 for receipt in distinct(earlier)) >= owed
        matches = {row["amount"] for row in rows} & {values_of(x)["amount"] for x in read}
        return covered or (heard.has("adds") and not heard.has("receipt") and not matches)
    if heard.has("adjusts") and not heard.stated.keys() & {"date", "category"}:
        return False
    if heard.has("adds"):
        return bool(heard.stated.keys() & {"amount", "category"}) or heard.has("another")
    if heard.whole_story:
        again = any(all(row[name] == told[name] for name in NEEDED) for row in rows)
        return not again or len(heard.items) > 1
    fits = any(
        row["category"] in (None, told["category"]) or akin(told["category"], row["category"])
        for row in rows
    )
    return bool(told["category"] and not fits and heard.stated.keys() & {"amount", "date"})


def _from_draft(item: Item) -> bool:
    return any(cell.source == "draft" for cell in item.values())


def _new_items(heard: ExpenseMessage, read: Sequence[Item]) -> list[Item]:
    """What the person says stands. A receipt fills in the rest, or is a line by itself."""
    if len(read) == 1 == len(heard.items):
        return [_filled(heard.items[0] if heard.stated else {}, read[0])]
    if read and "amount" not in heard.stated:
        return [receipt | heard.stated for receipt in read]
    return [dict(item) for item in heard.items]


def _filled(item: Item, receipt: Item) -> Item:
    ours, theirs = values_of(item), values_of(receipt)
    same_sum = ours["amount"] in (None, theirs["amount"])
    usable = {name: cell for name, cell in receipt.items() if same_sum or name != "currency"}
    firm = {n: c for n, c in item.items() if (c.value and c.source != "default") or n not in usable}
    return usable | firm
