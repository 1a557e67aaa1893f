"""The kinds of thing that the reader finds in a message. `DateSpan` is in `dates.reader`."""

from dataclasses import dataclass
from datetime import time
from decimal import Decimal
from typing import ClassVar, Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Span(Generic[T]):
    kind: ClassVar[str]
    start: int
    end: int
    text: str
    """`message[start:end]`, as it was typed."""
    values: tuple[T, ...]
    """One if the text is clear, several if it is ambiguous, none if it is vague or impossible."""

    @property
    def value(self) -> T | None:
        return self.values[0] if len(self.values) == 1 else None


class TimeSpan(Span[time]):
    kind = "time"


@dataclass(frozen=True)
class NumberSpan(Span[Decimal]):
    kind = "number"
    rough: bool
    """The value is a lower bound, as in 三十多."""


@dataclass(frozen=True)
class MoneySpan(Span[Decimal]):
    kind = "money"
    rough: bool
    sign: str
    """The currency's sign or name, folded. `currencies.currencies_of` gives its codes."""


class PercentSpan(Span[Decimal]):
    kind = "percent"


class IdentifierSpan(Span[str]):
    """A code such as MU5101 or 010-6552-9988, or an e-mail address. Its value is folded."""

    kind = "identifier"
