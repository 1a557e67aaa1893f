"""Words one line's figures: in a sentence, or as a table's cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from counterfoil_contracts.arr_ingest.figure_labels import COMPARED, KINDS, METRICS, format_value
from counterfoil_contracts.arr_ingest.figures import Metric, MetricValues
from counterfoil_contracts.i18n import Text
from skills.hotel.arithmetic import average, percent
from skills.hotel.questions.lines import Line
from skills.hotel.questions.metrics import RATIOS
from skills.hotel.questions.plan import Plan
from skills.hotel.questions.sections import Section

# In a sentence, "(estimate)" comes after the amount.
_ESTIMATES: dict[Metric, Text] = {
    "revenue": Text("Net revenue"),
    "opera_revenue": Text("Gross revenue"),
    "commission": Text("Commission"),
    "arr": Text("Net ARR"),
    "opera_arr": Text("Gross ARR"),
}
_SEGMENTS = (("individual_rooms", "group_rooms"), ("individual_revenue", "group_revenue"))


class Column(NamedTuple):
    metric: Metric | None
    title: Text


class _Remark(NamedTuple):
    title: Text
    cell: str
    words: Text


@dataclass(frozen=True)
class FigureWords:
    plan: Plan
    section: Section

    def figures(self, line: Line) -> Iterator[Text]:
        if (unsold := self._unsold(line)) is not None:
            yield labelled(Text("Rooms unsold"), unsold)
        yield from (self.figure(line, metric) for metric in self.plan.metrics)

    def figure(self, line: Line, metric: Metric) -> Text:
        """Such as "ADR 151.20 GBP, against 140.00: +11.20 (+8.0%)"."""
        row, is_pickup = line.row, self.section.compare == "pickup"
        now, then = (format_value(metric, value_of(side, metric)) for side in (row, row.compared))
        value = _change(line, metric) if is_pickup else now
        if KINDS[metric] == "money" and value_of(row, metric) is not None:
            value = f"{value} {row.currency}"
        figure = labelled(_ESTIMATES.get(metric, METRICS[metric]), value)
        if metric in _ESTIMATES:
            figure = Text("{figure} (estimate)", figure=figure)
        if is_pickup:
            figure = Text("{figure}, from {then} to {now}", figure=figure, then=then, now=now)
        elif value_of(row.compared, metric) is not None:
            change = self.change(line, metric)
            figure = Text(
                "{figure}, against {then}: {change}", figure=figure, then=then, change=change
            )
        for remark in self._remarks(line, metric):
            figure = Text("{figure}, {remark}", figure=figure, remark=remark.words)
        return figure

    def change(self, line: Line, metric: Metric) -> str:
        change, relative = _change(line, metric), (line.row.change_percent or {}).get(metric)
        if relative is not None and self.section.compare == "budget":
            change = Text("{change}, {share}% of budget", change=change, share=100 + relative)
        elif relative is not None and metric != "occupancy":
            signed = f"{percent(relative, 100):+}"
            change = Text("{change} ({percent}%)", change=change, percent=signed)
        if line.row.partial_change:
            return Text("{change} over the days that both have", change=change)
        return change

    def cells(self, line: Line) -> Iterator[tuple[Column, str]]:
        row, compare = line.row, self.section.compare
        other = COMPARED[compare] if compare else Text.verbatim(str(self.section.against))
        if any(KINDS[metric] == "money" for metric in self.plan.metrics):
            yield Column(None, Text("Currency")), row.currency
        if (unsold := self._unsold(line)) is not None:
            yield Column(None, Text("Rooms unsold")), unsold
        for metric in self.plan.metrics:
            yield Column(metric, METRICS[metric]), format_value(metric, value_of(row, metric))
            if row.compared:
                yield Column(metric, other), format_value(metric, value_of(row.compared, metric))
                yield Column(metric, Text("Difference")), self.change(line, metric)
            yield from ((Column(metric, r.title), r.cell) for r in self._remarks(line, metric))

    def _remarks(self, line: Line, metric: Metric) -> Iterator[_Remark]:
        """A sum's share, and its daily average."""
        if metric in RATIOS or (value := value_of(line.row, metric)) is None:
            return
        if share := _share(line.row, line.whole, metric):
            if earlier := _share(line.row.compared, line.whole and line.whole.compared, metric):
                share = Text("{share} against {earlier}", share=share, earlier=earlier)
            yield _Remark(Text("Share"), share, Text("a share of {share}", share=share))
        if line.days > 1:
            daily = format_value(metric, average(value, line.days))
            words = Text("{value} a day over {days} days", value=daily, days=line.days)
            yield _Remark(Text("Daily average"), daily, words)

    def _unsold(self, line: Line) -> str | None:
        available, occupied = line.row.rooms_available, line.row.rooms_occupied
        if "rooms_left" not in self.plan.question.measures or available is None or occupied is None:
            return None
        return format_value("rooms_available", available - occupied)


def labelled(metric: Text, value: str) -> Text:
    return Text("{metric} {value}", metric=metric, value=value)


def value_of(values: MetricValues | None, metric: str) -> Decimal | int | None:
    value: Decimal | int | None = getattr(values, metric, None)
    return value


def _change(line: Line, metric: Metric) -> str:
    if (change := value_of(line.row.change, metric)) is None:
        return "–"
    signed = f"{change:+,}"
    return Text("{change} points", change=signed) if metric == "occupancy" else signed


def _share(part: MetricValues | None, whole: MetricValues | None, metric: Metric) -> str | None:
    """Of `whole`, or of individual and group business together if both are shown."""
    segments = [value_of(part, each) for pair in _SEGMENTS if metric in pair for each in pair]
    both = sum(filter(None, segments)) if None not in segments else None
    some, total = value_of(part, metric), both or value_of(whole, metric)
    return f"{percent(some, total)}%" if some is not None and total else None
