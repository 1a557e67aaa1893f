"""Runs a plan's queries, and lines up each row with its name, its whole and its days."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from counterfoil_contracts.arr_ingest.figure_labels import WEEKDAYS
from counterfoil_contracts.arr_ingest.figures import (
    BOOKING_DIMENSIONS,
    Dimension,
    FigureRow,
    FiguresQuery,
)
from counterfoil_contracts.i18n import Text
from counterfoil_skills import AgentTurn
from counterfoil_text.calendar import DAY
from skills.hotel.figure_tools import Figures, query_hotel_figures
from skills.hotel.questions.pairs import key_of, paired
from skills.hotel.questions.plan import Plan
from skills.hotel.questions.sections import Section
from skills.hotel.questions.values import Selection


@dataclass(frozen=True)
class Line:
    names: tuple[str, ...]
    """Its period, its side and its groups, as far as the answer has several."""
    row: FigureRow
    whole: FigureRow | None = None
    """What its share is of."""
    days: int = 0
    """How many days with data it covers, if it is to be averaged."""

    @property
    def name(self) -> Text:
        return Text("{names}", names=self.names or [self.row.currency])


@dataclass
class Table:
    section: Section
    lines: list[Line] = field(default_factory=list)
    totals: list[Line] = field(default_factory=list)
    results: list[Figures] = field(default_factory=list)


async def fetch_table(turn: AgentTurn, plan: Plan, section: Section) -> Table:
    table, layout = Table(section), plan.layout

    async def run(query: FiguresQuery) -> Figures:
        if not (other := section.against):
            return await turn.call(query_hotel_figures, dict(query))
        ours = dict(query) | {"compare": None}
        # For a pace, the other period's books are taken equally long before it.
        as_of = other.first - (query.first - plan.today) if query.compare else plan.question.as_of
        theirs = ours | {"first": other.first, "last": other.last, "as_of": as_of}
        results = [await turn.call(query_hotel_figures, each) for each in (ours, theirs)]
        return paired(query, results[0], results[1], other, as_of)

    for days in section.periods:
        whole, period = None, [str(days)] if len(section.periods) > 1 else []
        if layout.share_of is not None:
            of_all = {"by": _outer(plan), "filters": tuple(s.filter for s in layout.share_of)}
            whole = await run(plan.query(days, section.compare).model_copy(update=of_all))
        for side in [[each] for each in layout.sides] or [[]]:
            query = plan.query(days, section.compare, *side)
            table.results.append(result := await run(query))
            lines = _LineMaker(plan, query, result, whole, (*period, *(s.label for s in side)))
            table.lines += lines.of(result.rows if layout.by else result.totals, layout.by)
            table.totals += lines.of(result.totals if layout.by else ())
        if together := _sides_together(plan):
            query = plan.query(days, section.compare, together)
            result = await run(query)
            table.totals += _LineMaker(plan, query, result, whole, (*period,)).of(result.totals)
    return table


@dataclass(frozen=True)
class _LineMaker:
    plan: Plan
    query: FiguresQuery
    result: Figures
    whole: Figures | None
    names: tuple[str, ...]

    def of(self, rows: Sequence[FigureRow], by: Sequence[Dimension] = ()) -> Iterator[Line]:
        outer, averages = _outer(self.plan) if by else (), "per_day" in self.plan.question.options
        wholes = (self.whole.rows if outer else self.whole.totals) if self.whole else ()
        whole_of = {key_of(row, outer): row for row in wholes}
        for row in rows:
            names = (*self.names, *(_label(row, dimension) for dimension in by))
            days = self._days(row) if averages and not row.day else 0
            yield Line(names, row, whole_of.get(key_of(row, outer)), days)

    def _days(self, row: FigureRow) -> int:
        first, last = self.query.first, self.query.last
        return sum(self._covers(row, first + DAY * n) for n in range((last - first).days + 1))

    def _covers(self, row: FigureRow, day: date) -> bool:
        weekday = [*WEEKDAYS][day.weekday()]
        groups = {"weekday": weekday, "week": day - DAY * day.weekday(), "month": f"{day:%Y-%m}"}
        weekdays = (each for each in self.query.filters if each.dimension == "weekday")
        lacking = {gap.property for gap in self.result.missing if gap.first <= day <= gap.last}
        return (
            all(getattr(row, dimension) in (None, group) for dimension, group in groups.items())
            and all((weekday in each.values) != each.exclude for each in weekdays)
            and not lacking.issuperset([row.property] if row.property else self.query.properties)
        )


def _label(row: FigureRow, dimension: Dimension) -> str:
    if dimension == "weekday" and row.weekday:
        return WEEKDAYS[row.weekday]
    return str(getattr(row, dimension) or "") or Text("(none)")


def _outer(plan: Plan) -> tuple[Dimension, ...]:
    """A part of the business is a share of its own hotel and month, and a hotel of them all."""
    layout = plan.layout
    is_a_part = layout.selections or layout.splits_bookings
    return tuple(name for name in layout.by if is_a_part and name not in BOOKING_DIMENSIONS)


def _sides_together(plan: Plan) -> Selection | None:
    """Sides that are listed, and not compared, are also added up."""
    sides, is_compared = plan.layout.sides, "compares" in plan.question.options
    if plan.layout.by or is_compared or len({side.filter.dimension for side in sides}) != 1:
        return None
    values = tuple(dict.fromkeys(value for side in sides for value in side.filter.values))
    return replace(sides[0], filter=sides[0].filter.model_copy(update={"values": values}))
