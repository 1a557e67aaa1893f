"""A follow-up or a correction: which lines it is about, and what it makes of them."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal

from counterfoil_text.cues import agrees
from skills.expenses.narration.topics import akin
from skills.expenses.talk.message_parser import ExpenseMessage, cues, parse_message
from skills.expenses.talk.worksheet import Cell, Item, open_in, values_of, written


class Unclear(Exception):
    """The message could mean more than one change. The argument names the question to ask."""


def correct(items: list[Item], heard: ExpenseMessage, taken: Item, home: str) -> list[int]:
    """Changes `items`, and gives the positions that it touched. `taken` is from a receipt."""
    touched: list[int] = []
    for told in heard.items:
        cells = {name: cell for name, cell in told.items() if cell.said or cell.doubt}
        waiting = next((item for item in items if open_in(item)), None)
        if waiting is not None and "category" in open_in(waiting) and "category" in told:
            cells["category"] = told["category"]
        if waiting and not cells and agrees(heard.text):
            cells = _the_offered(waiting)
        cells = taken | cells
        for n in _targets(items, heard, cells, home) if cells else ():
            if "currency" in cells and cells["currency"].value != values_of(items[n])["currency"]:
                items[n].pop("rate", None)
            items[n] |= _beside(items[n], cells, heard, home)
            touched.append(n)
    return touched


def _beside(item: Item, cells: Item, heard: ExpenseMessage, home: str) -> Item:
    """What the words mean beside the line that they correct."""
    cells, told, line = dict(cells), values_of(cells), values_of(item)
    so_far = line["amount"] or next(iter(item.get("amount", Cell()).options), None)
    if len(cells) > 1 and akin(told["category"], line["category"]):
        del cells["category"]  # "the dinner was 90" only points at the client's dinner
    if so_far and told["amount"] and heard.has("adjusts"):
        old, said = Decimal(so_far), Decimal(told["amount"])
        if said < old or heard.has("adds"):
            sums = (written("amount", n) for n in (old + said, old - said, said) if n > 0)
            cells["amount"] = _either(cells["amount"], *sums)
    if line["date"] and told["date"] and cues("loose_day", cells["date"].said):
        # Of a dinner last Friday, "it was Thursday" need not mean the latest Thursday.
        soon_after = min(date.fromisoformat(line["date"]) + timedelta(3), heard.today)
        near = values_of(parse_message(cells["date"].said, soon_after, home).items[0])["date"]
        if near and near != told["date"]:
            cells["date"] = _either(cells["date"], near, told["date"])
    return cells


def _either(cell: Cell, *options: str) -> Cell:
    return cell.model_copy(update={"value": None, "doubt": "several", "options": options})


def _the_offered(item: Item) -> Item:
    """A plain yes takes the value that the question offered, if it offered just one."""
    return {
        name: Cell(value=cell.options[0], source="message", said=cell.said)
        for name, cell in item.items()
        if len(cell.options) == 1
    }


def _targets(items: Sequence[Item], heard: ExpenseMessage, cells: Item, home: str) -> list[int]:
    asked = [n for n, item in enumerate(items) if cells.keys() & set(open_in(item))]
    meant = meant_by(items, heard, cells)
    if len(meant) == 1:
        return meant
    if asked:
        return asked if cells.keys() <= {"date", "currency"} else asked[:1]
    if cells.keys() == {"rate"} or cells.keys() == {"rate", "currency"}:
        return _foreign(items, cells, home)
    if cells.keys() & {"amount", "category", "merchant"}:
        return [the_one(meant)]
    # A day, a currency or a reason that all the lines share is corrected in all of them.
    rows = [values_of(items[n]) for n in meant]
    differ = any(row[name] != rows[0][name] for row in rows for name in cells.keys() - {"reason"})
    if differ and not heard.has("every_line"):
        raise Unclear("which_line")
    return meant


def meant_by(items: Sequence[Item], heard: ExpenseMessage, cells: Item) -> list[int]:
    """By its number, its category or its present amount, as far as the message tells."""
    if heard.line is not None:
        if heard.line >= len(items):
            raise Unclear("which_line")
        return [heard.line % len(items)]
    meant, told = list(range(len(items))), values_of(cells)
    numbers = {Decimal(number) for number in re.findall(r"\d+(?:\.\d+)?", heard.text, re.ASCII)}
    if not heard.has("removes"):
        numbers -= {Decimal(told["amount"] or 0)}
    rows = [values_of(item) for item in items]
    same = [n for n in meant if told["category"] and rows[n]["category"] == told["category"]]
    meant = same or [n for n in meant if akin(told["category"], rows[n]["category"])] or meant
    return [n for n in meant if Decimal(rows[n]["amount"] or -1) in numbers] or meant


def _foreign(items: Sequence[Item], cells: Item, home: str) -> list[int]:
    """The lines that a rate is for: those in the currency that it names, or in the only one."""
    currencies = [values_of(item)["currency"] for item in items]
    wanted = {cells["currency"].value} if "currency" in cells else set(currencies) - {home}
    if len(wanted) != 1:
        raise Unclear("which_line")
    return [n for n, currency in enumerate(currencies) if currency in wanted]


def the_one(meant: Sequence[int]) -> int:
    if len(meant) != 1:
        raise Unclear("which_line")
    return meant[0]
