"""Judges whether a row's cells stand under the right columns of a delimited file's header."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from arr_ingest.processor.containers.layout import Layout

Cells = list[str]


@dataclass(frozen=True)
class Column:
    index: int
    tag: str
    pattern: re.Pattern[str] | None
    required: bool
    read: bool
    free_text: bool

    def value(self, cells: Cells, shift: int = 0) -> str:
        """A row may end before its last columns, which are then empty."""
        index = self.index + shift
        return cells[index].strip(" ") if index < len(cells) else ""

    def fits(self, cells: Cells, shift: int = 0) -> bool:
        if value := self.value(cells, shift):
            return not self.pattern or bool(self.pattern.fullmatch(value))
        is_landmark = self.pattern and not self.read and self.value(cells)
        return not (self.required or is_landmark)

    def may_wrap(self) -> bool:
        return self.free_text or not (self.pattern or self.read)


class Columns:
    def __init__(self, tags: list[str], separator: str, layout: Layout) -> None:
        patterns = {**layout.optional, **layout.required}
        self.separator = separator
        # If a list below the row has a tag of the row's own, the row's comes first.
        tags = [tag if tags.index(tag) == index else "" for index, tag in enumerate(tags)]
        self.all = [
            Column(
                index,
                tag,
                re.compile(patterns[tag]) if tag in patterns else None,
                required=tag in layout.required,
                read=tag in layout.fields | layout.parent_fields,
                free_text=tag in layout.free_text,
            )
            for index, tag in enumerate(tags)
        ]
        self.read = [column for column in self.all if column.read]
        self.has_text = bool(layout.free_text)
        self._patterned = [column for column in self.all if column.pattern]
        self._required = [column for column in self.all if column.required]
        self.fewest = max((column.index + 1 for column in self._required), default=1)
        """The cells of the shortest whole row."""
        self.known = max(column.index + 1 for column in (*self.read, *self._patterned))
        """The cells after these are of lists below the row, as far as we can tell."""

    def misfits(self, cells: Cells) -> list[Column]:
        return [c for c in self._patterned if c.index < len(cells) and not c.fits(cells)]

    def begins_row(self, line: Cells) -> bool:
        """One bad value doesn't hide a row. The rest of a wrapped field has no good one."""
        return (
            (len(line) >= self.fewest or self.may_wrap_after(line))
            and any(column.fits(line) for column in self._required)
            and len(self.misfits(line)) <= 1
        )

    def may_wrap_after(self, cells: Cells) -> bool:
        return len(cells) <= len(self.all) and self.all[len(cells) - 1].may_wrap()

    def first_uncertain(self, cells: Cells) -> Column | None:
        """A column whose value may be its neighbour's."""
        misfits = self.misfits(cells)
        if self.separator == ",":
            return misfits[0] if misfits else self._changed_by_a_hidden_comma(cells)
        # A tab in a field would move more than one value, so the report can refuse this one.
        only_a_bad_value = len(misfits) == 1 and misfits[0].required
        return misfits[0] if misfits and not only_a_bad_value else None

    def _changed_by_a_hidden_comma(self, cells: Cells) -> Column | None:
        """A short row with a comma in its free text may look like a longer row without one.

        Such commas move each run of columns at least as far right as the run before it. So, from
        the last run backwards, this narrows down how far the values allow a run to have moved.
        """
        furthest = len(cells)
        for free_text, run in reversed(self._runs):
            if free_text.index + 1 >= len(cells):
                continue
            shifts = _shifts_that_fit(run, cells, furthest)
            if not (furthest := next(shifts, 0)):
                return None
            if free_text.read:
                return free_text
            if read := [column for column in run if column.read]:
                for shift in (furthest, *shifts):
                    for column in read:
                        if column.value(cells, shift) != column.value(cells):
                            return column
        return None

    @cached_property
    def _runs(self) -> list[tuple[Column, list[Column]]]:
        """Each free text, with the columns of interest up to and including the next one."""
        starts = [column.index for column in self.all if column.free_text]
        return [
            (self.all[start], [c for c in self.all[start + 1 : end + 1] if c.pattern or c.read])
            for start, end in pairwise([*starts, len(self.all)])
        ]


def _shifts_that_fit(run: list[Column], cells: Cells, furthest: int) -> Iterator[int]:
    for shift in range(furthest, 0, -1):
        if all(column.fits(cells, shift) for column in run):
            yield shift
