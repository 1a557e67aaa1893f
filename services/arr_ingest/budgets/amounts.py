"""Reads a budget's figures, and checks that they are single units of the hotel's currency."""

import re
from collections.abc import Sequence
from decimal import Decimal

from arr_ingest.budgets.cells import WORDS, Cell
from counterfoil_contracts.i18n import Text
from counterfoil_text.currencies import CURRENCY, STANDALONE_CURRENCY, currencies_of
from counterfoil_text.normalize import either

_LARGEST = 10**15
_SCALED = Text("figures in thousands or in 万 are not read. Write them in full, such as 1250000.")
_SCALE = re.compile(either(WORDS["scale"]))
_SCALED_NUMBER = re.compile(rf"\d ?{either(WORDS['scale_after_number'])}")
_NOT_A_CURRENCY = re.compile(either(WORDS["not_currencies"]))
_UNIT = re.compile(rf"{CURRENCY}|间夜?")
_SIGN_IN_FORMAT = re.compile(r"(?:[a-z]{1,2}(?=\$))?(?<!\[)[$€£¥]")
_BY_DECIMAL_MARK = {
    ".": re.compile(
        r"(?:[1-9]\d{0,2}(?:(?:,\d\d)+,\d{3}|(?:[,' ]\d{3})+)|\d+)(?:\.\d*)?(?:e\+\d\d?)?"
    ),
    ",": re.compile(r"(?:[1-9]\d{0,2}(?:[.' ]\d{3})+|\d+)(?:,\d+)?"),
}


def check_units(cell: Cell, currency: str) -> None:
    """For a title, a heading or a note."""
    if _SCALE.search(cell.text):
        raise cell.fault(_SCALED)
    signs = re.findall(STANDALONE_CURRENCY, cell.text)
    _check_currency(cell, [s for s in signs if not _NOT_A_CURRENCY.fullmatch(s)], currency)


def names_a_unit(cell: Cell) -> bool:
    return bool(_SCALE.fullmatch(cell.text) or _UNIT.fullmatch(cell.text))


def _check_currency(cell: Cell, signs: Sequence[str], currency: str) -> None:
    for sign in signs:
        if currency not in currencies_of(sign, currency):
            raise cell.fault(
                Text(
                    "{sign} is not {currency}, the currency of the hotel's profile.",
                    sign=sign.upper(),
                    currency=currency,
                )
            )


def read_amounts(
    cells: Sequence[Cell], currency: str, delimiter: str | None
) -> dict[Cell, Decimal]:
    texts = {cell: _digits(cell, currency) for cell in cells}
    typed = {cell: text for cell, text in texts.items() if isinstance(cell.value, str)}
    mark = _decimal_mark(typed, delimiter)
    amounts = {cell: _decimal(text, mark if cell in typed else ".") for cell, text in texts.items()}
    for cell, amount in amounts.items():
        if amount >= _LARGEST:
            raise cell.fault(Text("this number is too large."))
    return amounts


def _digits(cell: Cell, currency: str) -> str:
    """The cell's number as it is written, without its currency."""
    if not cell.text:
        raise cell.fault(
            Text(
                "it is empty, or holds a formula that was never calculated. "
                "Write 0, or delete that month or day."
            )
        )
    if _SCALED_NUMBER.search(cell.text):
        raise cell.fault(_SCALED)
    shown = _SIGN_IN_FORMAT.findall(cell.number_format.lower())
    _check_currency(cell, [*re.findall(CURRENCY, cell.text), *shown], currency)
    text = f"{Decimal(cell.text):f}" if type(cell.value) is float else cell.text
    text = _UNIT.sub("", text).strip().removeprefix("+")
    if re.match(r"[-−(] ?\d", text):
        raise cell.fault(Text("a budget can't be negative."))
    if "%" in cell.number_format or not any(p.fullmatch(text) for p in _BY_DECIMAL_MARK.values()):
        raise cell.fault(Text("this is not a number. Write one, such as 1250.50 or 0."))
    return text


def _decimal_mark(texts: dict[Cell, str], delimiter: str | None) -> str:
    """The one that fits every number. Where both do, 1,250 is usual and 1.250 is unclear."""
    marks = list(_BY_DECIMAL_MARK)
    for cell, text in texts.items():
        if not (marks := [mark for mark in marks if _BY_DECIMAL_MARK[mark].fullmatch(text)]):
            raise cell.fault(Text("other cells use points and commas the other way round."))
    if len(marks) > 1:
        unclear = "[.,]" if delimiter == ";" else "[.]"
    else:  # 2,480 beside 950,00 is more likely a slip than a decimal comma
        unclear = r",\d{3}$" if marks == [","] and delimiter != ";" else "(?!)"
    for cell, text in texts.items():
        if re.search(unclear, text):
            raise cell.fault(
                Text("this may mark thousands or decimals. Write it without a thousands mark.")
            )
    return marks[0]


def _decimal(text: str, mark: str) -> Decimal:
    return Decimal(re.sub(rf"[^\de{mark}]", "", text).replace(mark, "."))
