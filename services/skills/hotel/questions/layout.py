"""Arranges a question's choices and breakdowns: side by side, as filters, or as rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from counterfoil_contracts.arr_ingest.figures import BOOKING_DIMENSIONS, Dimension
from counterfoil_contracts.i18n import Text
from counterfoil_text.calendar import Days
from skills.hotel.questions.question import Question, Unanswerable
from skills.hotel.questions.values import Selection

# Ctrip and direct business are alternatives, even if one is a company and the other a channel.
_SOURCES = ("channel", "company", "market_code")


@dataclass(frozen=True)
class Layout:
    by: tuple[Dimension, ...]
    sides: tuple[Selection, ...]
    """Parts of the business that are shown side by side."""
    filters: tuple[Selection, ...]
    share_of: tuple[Selection, ...] | None = None
    """If shares are shown, the filters of their whole."""

    @property
    def selections(self) -> tuple[Selection, ...]:
        return *self.sides, *self.filters

    @property
    def splits_bookings(self) -> bool:
        dimensions = {*self.by, *(each.filter.dimension for each in self.selections)}
        return not dimensions.isdisjoint(BOOKING_DIMENSIONS)


def layout_of(
    question: Question, selections: Sequence[Selection], hotels: int, periods: Sequence[Days]
) -> Layout:
    sides = _alternatives(selections)
    filters = [each for each in selections if each not in sides]
    by = [name for name in question.by if name != "quarter"]
    for each in selections:
        if each.filter.dimension in by and len(each.filter.values) == 1 and not each.filter.exclude:
            if question.extremes and each in filters and not question.by_time:
                filters.remove(each)  # "was Direct the best channel?" ranks them all
            else:
                by.remove(each.filter.dimension)  # "the Ctrip channel"
    has_rows = by or sides or question.by_time or (len(periods) > 1 and not question.is_a_change)
    if question.extremes and not (has_rows or (by := _ranked_within(filters))):
        raise Unanswerable(
            Text("The highest or lowest of what? For example: by channel, or by day."),
            instead_by=("channel",) if filters else ("day",),
        )
    ranks_something_else = question.extremes and (by or sides or question.by_time)
    if hotels > 1 and "property" not in by and len(by) < 2 and not ranks_something_else:
        by.insert(0, "property")
    if hotels == 1 and "property" in by and not question.extremes:
        by.remove("property")
    if len(by) > 2:
        raise Unanswerable(Text("I can split figures in two ways at once, but not in more."))
    return Layout(tuple(by), sides, tuple(filters))


def with_shares(layout: Layout) -> Layout:
    for whole in layout.sides:  # "Ctrip's share of the OTAs"
        parts = tuple(side for side in layout.sides if side is not whole)
        if all({*part.filter.values} < {*whole.filter.values} for part in parts):
            filters = (*layout.filters, whole)
            return replace(layout, sides=parts, filters=filters, share_of=filters)
    groups = {*layout.by}.intersection(BOOKING_DIMENSIONS)
    if layout.sides or groups:  # "room type mix for Ctrip"
        among = (s for s in layout.filters if s.filter.exclude or s.filter.dimension not in groups)
        return replace(layout, share_of=tuple(among))
    if len({(s.filter.dimension in _SOURCES or s.filter.dimension) for s in layout.filters}) > 1:
        raise Unanswerable(Text("Which is a share of which? Please name only one of them."))
    return replace(layout, share_of=())


def _alternatives(selections: Sequence[Selection]) -> tuple[Selection, ...]:
    """The choices that no booking can be in at once. The others narrow each other."""
    families: dict[str, list[Selection]] = {}
    for each in (each for each in selections if not each.filter.exclude):
        dimension = each.filter.dimension
        families.setdefault("source" if dimension in _SOURCES else dimension, []).append(each)
    lists = [tuple(family) for family in families.values() if len(family) > 1]
    if len(lists) > 1:
        raise Unanswerable(Text("That is too much for one answer. Please ask for less at once."))
    return lists[0] if lists else ()


def _ranked_within(filters: Sequence[Selection]) -> list[Dimension]:
    """A choice of several values is what "the best OTA" is among."""
    chosen = (each.filter for each in filters if not each.filter.exclude)
    several = [each.dimension for each in chosen if len(each.values) > 1]
    return next(([dimension] for dimension in several if dimension != "weekday"), [])
