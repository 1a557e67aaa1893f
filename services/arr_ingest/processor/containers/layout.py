"""How a report is laid out, and the parts that every container gives of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

DATE = r"\d\d?-(?:[A-Za-z]{3}|\d\d?月 ?)-\d{2,4}"
NUMBER = r"-?(?:\d+\.?\d*|\.\d+)"


@dataclass(frozen=True, eq=False, kw_only=True)
class Layout:
    title: str
    """The report's name in OPERA."""
    root: str
    row: str
    """The XML element of one row."""
    marks: frozenset[str]
    """Tags that only this report's header has all of."""
    fields: frozenset[str]
    parent_fields: frozenset[str] = frozenset()
    """Fields of the groups around a row, which it is given with its own."""
    totals: frozenset[str] = frozenset()
    every_field: bool = False
    """Whether a row comes with all of its fields, to be copied."""

    # Nothing is quoted in delimited text, so only the values show whether a row was split right.
    required: Mapping[str, str] = field(default_factory=dict)
    """The pattern of each column that every row fills. The report refuses any other value."""
    optional: Mapping[str, str] = field(default_factory=dict)
    """The pattern of other columns. Those that are not `fields` serve as landmarks, so list only
    such as OPERA always fills."""
    free_text: frozenset[str] = frozenset()
    """Columns that may hold commas and line breaks."""
    group_keys: tuple[str, ...] = ()
    """Rows repeat their group's totals. The first of these in the header tells groups apart."""


class Row(NamedTuple):
    number: int
    fields: Mapping[str, str | None]
    """By tag, not stripped. An empty field may be missing or None."""


class ErasedRow(NamedTuple):
    """Our own placeholder for a row that an erasure removed."""

    number: int
    fields: Mapping[str, str]


class Total(NamedTuple):
    """A total of the report, or of one of its groups."""

    tag: str
    text: str


Part = Row | ErasedRow | Total
