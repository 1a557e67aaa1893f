"""Numbers, dates and lists as each language writes them. Babel is imported at the first use."""

from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache, partial
from typing import Literal

from counterfoil_contracts.i18n.catalogue import Language

ListStyle = Literal["and", "or", "sentences", "clauses", "lines", "bullets"]

_SEPARATORS: dict[ListStyle | None, dict[Language, str]] = {
    None: {"en": ", ", "zh": "、"},
    "sentences": {"en": " ", "zh": ""},
    "clauses": {"en": "; ", "zh": "；"},
    "lines": {"en": "\n", "zh": "\n"},
}


def format_number(value: Decimal | int, language: Language) -> str:
    """With thousands separators, and with the decimals that it has: 3,956.50."""
    decimals = max(0, -int(Decimal(value).as_tuple().exponent))
    return _number_format(decimals, language)(value)


@lru_cache(maxsize=64)
def _number_format(decimals: int, language: Language) -> Callable[[Decimal | int], str]:
    """Cached, because a long answer holds thousands of numbers."""
    from babel import Locale, numbers

    pattern = numbers.parse_pattern(f"#,##0.{'0' * decimals}".rstrip("."))
    return partial(pattern.apply, locale=Locale.parse(language))


def format_date(day: date, language: Language) -> str:
    """As in "Mar 5, 2026" and "2026年3月5日"."""
    from babel import dates

    return dates.format_date(day, locale=language)


def format_list(items: Sequence[str], language: Language, style: ListStyle | None = None) -> str:
    if style == "bullets":
        return "\n".join(f"- {item}" for item in items)
    if style in _SEPARATORS:
        return _SEPARATORS[style][language].join(items)
    from babel import lists

    return lists.format_list(items, "or" if style == "or" else "standard", locale=language)
