"""Compares the figures of any two periods, in the form that the query gives its own comparisons."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date

from counterfoil_contracts.arr_ingest.figures import (
    Dimension,
    FigureRow,
    FiguresQuery,
    Metric,
    MetricValues,
)
from counterfoil_text.calendar import Days
from skills.hotel.arithmetic import percent
from skills.hotel.figure_tools import Figures
from skills.hotel.questions.metrics import RATIOS


def paired(
    query: FiguresQuery, ours: Figures, theirs: Figures, other: Days, as_of: date | None
) -> Figures:
    return Figures(
        rows=_rows(ours.rows, theirs.rows, query.by, query.metrics),
        totals=_rows(ours.totals, theirs.totals, (), query.metrics),
        missing=ours.missing,
        compared_with=other,
        compared_as_of=as_of,
        compared_missing=theirs.missing,
        warnings=ours.warnings + theirs.warnings,
        versions=ours.versions + theirs.versions,
    )


def beside(row: FigureRow, other: MetricValues, metrics: Iterable[Metric]) -> FigureRow:
    pairs = {metric: (getattr(row, metric), getattr(other, metric)) for metric in metrics}
    known = {metric: pair for metric, pair in pairs.items() if None not in pair}
    change = {metric: ours - theirs for metric, (ours, theirs) in known.items()}
    relative = {m: percent(change[m], theirs) for m, (_, theirs) in known.items() if theirs}
    update = {"compared": other, "change": MetricValues(**change), "change_percent": relative}
    return row.model_copy(update=update)


def key_of(row: FigureRow, by: Iterable[Dimension]) -> tuple[object, ...]:
    return row.currency, *(getattr(row, dimension) for dimension in by)


def _rows(
    ours: Sequence[FigureRow],
    theirs: Sequence[FigureRow],
    by: Sequence[Dimension],
    metrics: Collection[Metric],
) -> tuple[FigureRow, ...]:
    """A group that only one period has is kept, since it may be the one that fell most."""
    own, other = ({key_of(row, by): row for row in rows} for rows in (ours, theirs))
    return tuple(
        beside(
            own.get(key) or _absent(other[key], ours, metrics),
            other.get(key) or _absent(own[key], theirs, metrics),
            metrics,
        )
        for key in own | other
    )


def _absent(like: FigureRow, among: Iterable[FigureRow], metrics: Iterable[Metric]) -> FigureRow:
    """Its sums are zero if its hotel has other rows in that period, and otherwise unknown."""
    has_data = any(key_of(row, ["property"]) == key_of(like, ["property"]) for row in among)
    sums = {m: getattr(like, m) for m in metrics if has_data and m not in RATIOS}
    zeros = {metric: value - value for metric, value in sums.items() if value is not None}
    return like.model_copy(update=dict.fromkeys([*metrics, "forecast_nights"]) | zeros)
