"""A tool's result as a tree of records, each with the names and figures that stand together."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property

from counterfoil_text import Days
from orchestrator.agents.grounding.words import cue, measure_of, spaced

Name = tuple[str, ...]
"""The tokens of a name."""


@dataclass(frozen=True, eq=False)
class Fact:
    value: Decimal
    key: str
    record: Record
    sign: str | None = None
    """The currency, or the percent sign, that is written beside it."""

    @cached_property
    def measure(self) -> frozenset[str]:
        return measure_of(f"{self.record.key} {self.key}")

    @property
    def currency(self) -> str | None:
        return self.sign or next((r.currency for r in self.record.chain if r.currency), None)


@dataclass(eq=False)
class Record:
    """A JSON object, an item of a list, or a line of text."""

    parent: Record | None = None
    key: str = ""
    """The keys that lead to it from the row that it is a part of. A row has none."""
    rows: list[Record] = field(default_factory=list)
    """The list that it is in, if it is a row."""
    list_key: str = ""
    children: list[Record] = field(default_factory=list)
    lists: dict[str, list[Record]] = field(default_factory=dict)
    names: dict[Name, str] = field(default_factory=dict)
    """Each with its kind, which is the key that it stands under."""
    facts: list[Fact] = field(default_factory=list)
    days: list[tuple[str, date]] = field(default_factory=list)
    states: set[str] = field(default_factory=set)
    is_line: bool = False
    status: str = ""
    """As the result words it."""
    currency: str | None = None

    def part(self, key: str = "") -> Record:
        self.children.append(Record(self, f"{self.key} {key}".strip()))
        return self.children[-1]

    def row(self, key: str) -> Record:
        row = Record(self, rows=self.lists.setdefault(key, []), list_key=key)
        row.rows.append(row)
        self.children.append(row)
        return row

    def walk(self) -> Iterator[Record]:
        yield self
        for child in self.children:
            yield from child.walk()

    @cached_property
    def chain(self) -> tuple[Record, ...]:
        """Itself, and then the records that enclose it."""
        return (self, *self.parent.chain) if self.parent else (self,)

    @cached_property
    def whole(self) -> Record:
        """The row or the result that it is a part of."""
        return self.parent.whole if self.parent and self.key else self

    @cached_property
    def measures(self) -> frozenset[frozenset[str]]:
        """Those of its own facts and of its parts, but not those of its rows."""
        parts = (child for child in self.children if child.key)
        return frozenset(f.measure for f in self.facts).union(*(part.measures for part in parts))

    @cached_property
    def period(self) -> Days | None:
        first, last = (
            next((day for key, day in self.days if cue(end, spaced(key))), None)
            for end in ("first_key", "last_key")
        )
        return Days(first=first, last=last) if first and last else None

    @cached_property
    def days_within(self) -> frozenset[date]:
        return frozenset(day for record in self.walk() for _, day in record.days)
