"""Finds the words that are written as a property's code, though they may read as a date."""

import re
from collections.abc import Iterable

from counterfoil_contracts.i18n import Text
from counterfoil_text import plain

_CODE = re.compile(r"\b(?:[A-Za-z]+[\d_-][\w-]*|[A-Z]{2,})\b", re.ASCII)


def codes_in(message: str) -> set[str]:
    """NOV01 however it is typed, and MAR only in capitals."""
    return set(_CODE.findall(plain(message)))


def month_or_property(message: str, property_codes: Iterable[str]) -> Text | None:
    """The question to ask if a property such as MAR stands beside a number, as in "MAR 2025"."""
    for code in filter(str.isalpha, property_codes):
        if re.search(rf"\d[ -]?{code}\b|\b{code}[ -]?\d++(?![年月/.-])", plain(message), re.ASCII):
            return Text(
                "{code} could be the property or a part of the date. Write the date without "
                "it, as in: revenue for {code} on 5 March.",
                code=code,
            )
    return None
