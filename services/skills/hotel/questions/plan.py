"""Fits a question to the hotels' data: the queries that answer it, or why its parts don't fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from counterfoil_contracts.arr_ingest.figure_labels import KINDS
from counterfoil_contracts.arr_ingest.figures import Basis, Compare, FiguresQuery, Metric, report_of
from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_contracts.i18n import Text
from counterfoil_text.calendar import DAY, Days
from skills.hotel.figure_tools import HotelValues
from skills.hotel.questions.layout import Layout, layout_of, with_shares
from skills.hotel.questions.metrics import (
    RATIOS,
    companions,
    has_nights,
    metrics_of,
    segment_metrics,
)
from skills.hotel.questions.question import Question, Unanswerable
from skills.hotel.questions.sections import Section, sections_of
from skills.hotel.questions.values import Selection, select

_MAX_QUERIES = 24
_OF_WHOLE_STAYS = {"length_of_stay", "cancellations", "no_shows", "rooms", "rooms_sold"}


@dataclass(frozen=True)
class Plan:
    question: Question
    hotels: Sequence[KnownProperty]
    today: date
    metrics: tuple[Metric, ...]
    basis: Basis
    layout: Layout
    sections: Sequence[Section]

    def query(self, days: Days, compare: Compare | None, *only: Selection) -> FiguresQuery:
        as_of, since = self.question.as_of, self.question.since or self.today - DAY
        is_current = all((hotel.last_as_of or date.min) <= self.today for hotel in self.hotels)
        on_the_books = days.last >= self.today and not self.reads("arrivals")
        if compare in ("pickup", "pace") or (on_the_books and is_current):
            as_of = as_of or self.today
        return FiguresQuery(
            properties=tuple(hotel.property for hotel in self.hotels),
            metrics=self.metrics,
            first=days.first,
            last=days.last,
            by=self.layout.by,
            filters=tuple(selection.filter for selection in (*self.layout.filters, *only)),
            basis=self.basis,
            as_of=as_of,
            compare=compare,
            since=since if compare == "pickup" else None,
        )

    def reads(self, report: str) -> bool:
        return any(report_of(metric) == report for metric in self.metrics)


def plan_of(
    question: Question,
    hotels: Sequence[KnownProperty],
    periods: tuple[Days, ...],
    values: Mapping[str, HotelValues],
    today: date,
) -> Plan:
    nights = has_nights(hotels, periods)
    segments = segment_metrics(question) if nights else ()
    choices = (each for each in question.choices if each.kind == "weekdays" or not segments)
    selections = [select(each, values) for each in choices]
    if "share" not in question.options:  # whose whole includes the others
        hotels = _having(selections, hotels)
    layout = layout_of(question, selections, len(hotels), periods)
    metrics = segments or metrics_of(question, nights=nights, split=layout.splits_bookings)
    sections = sections_of(question.but(by=question.by + layout.by), periods, today)

    is_compared = any(section.is_compared for section in sections)
    is_a_variance = is_compared and not (layout.selections or layout.splits_bookings)
    if "share" in question.options and not (segments or is_a_variance or {*metrics} <= RATIOS):
        layout = with_shares(layout)
    elif not (segments or is_compared or question.has_baseline):
        metrics += companions(metrics)
    plan = Plan(
        question, hotels, today, metrics, _basis(question, metrics, layout), layout, sections
    )
    if reason := _misfit(plan):
        raise Unanswerable(reason)
    return plan


def _having(
    selections: Sequence[Selection], hotels: Sequence[KnownProperty]
) -> Sequence[KnownProperty]:
    """A hotel that has nothing of what is chosen would only add rows of zeros."""
    chosen = [s for s in selections if not s.filter.exclude and s.filter.dimension != "weekday"]
    return [h for h in hotels if any(h.property not in each.lacking for each in chosen)] or hotels


def _basis(question: Question, metrics: Sequence[Metric], layout: Layout) -> Basis:
    if all(report_of(metric) == "history_forecast" for metric in metrics):
        return "arrival"  # the default, since only arrivals have a basis
    if question.basis == "stay" and {"length_of_stay", "bookings"} & {*question.measures}:
        return "arrival"  # "how long did guests stay"
    if question.basis:
        return question.basis
    counts_departures = "departures" in question.measures and "rooms" in metrics
    if counts_departures or question.measures == ("commission",):  # agencies bill by check-out
        return "departure"
    by_weekday = any(each.filter.dimension == "weekday" for each in layout.selections)
    is_of_nights = by_weekday or question.is_of_the_books
    return "stay" if is_of_nights and _OF_WHOLE_STAYS.isdisjoint(metrics) else "arrival"


def _misfit(plan: Plan) -> Text | None:
    """Each part that was understood must have something to apply to."""
    question, layout = plan.question, plan.layout
    periods = sum(len(section.periods) for section in plan.sections)
    has_rows = layout.by or layout.sides or periods > 1
    has_segments = len(question.choices) - len(layout.selections) > 1
    has_two_figures = has_segments or len(question.measures) > 1 or len(question.amounts) > 1
    is_compared = any(section.is_compared for section in plan.sections)
    if "compares" in question.options and not (is_compared or has_rows or has_two_figures):
        return Text("Compared with what? Name another period, last year or the budget.")
    if question.extremes and question.asks_for_change and not is_compared:
        return Text("Compared with what? Name another period, last year or the budget.")
    if layout.share_of == () and not (layout.selections or layout.by or is_compared):
        return Text("A share of what? For example: the share of each channel, or of each hotel.")
    if question.amounts and any(
        KINDS[metric] == "money" and report_of(metric) != "arrivals" for metric in plan.metrics
    ):
        return Text("Only the revenue and ARR from arrivals can be given gross or net.")
    if "departures" in question.measures and "rooms" in plan.metrics and len(question.measures) > 1:
        return Text("That is more than one question. Please ask one at a time.")
    if periods * (len(layout.sides) + 1) > _MAX_QUERIES:
        return Text("That is too much for one answer. Please ask for less at once.")
    return None
