"""The fields of an expense, as parsed from a sentence."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Generic, Literal, TypeVar

T = TypeVar("T")

Doubt = Literal["several", "unclear", "unit_price", "future"]


@dataclass(frozen=True)
class Slot(Generic[T]):
    """One field: its value and the words that gave it, or a doubt and the candidate values."""

    value: T | None = None
    said: str = ""
    """Empty for a value that is only inferred."""
    doubt: Doubt | None = None
    options: tuple[T, ...] = ()

    def __bool__(self) -> bool:
        return self.value is not None or self.doubt is not None


@dataclass(frozen=True)
class ParsedExpense:
    amount: Slot[Decimal] = field(default_factory=Slot)
    currency: Slot[str] = field(default_factory=Slot)
    date: Slot[date] = field(default_factory=Slot)
    category: Slot[str] = field(default_factory=Slot)
    merchant: Slot[str] = field(default_factory=Slot)
    reason: Slot[str] = field(default_factory=Slot)
    rate: Slot[Decimal] = field(default_factory=Slot)
