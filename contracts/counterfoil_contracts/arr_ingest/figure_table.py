"""Figures as a table: the same columns and notes in a file, on a page and in a terminal."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple, cast

from counterfoil_contracts.arr_ingest import figure_labels as labels
from counterfoil_contracts.arr_ingest.figures import (
    Compare,
    FigureRow,
    FiguresQuery,
    FiguresResult,
    Metric,
    MissingDays,
    report_of,
)
from counterfoil_contracts.i18n import Text

Value = str | int | Decimal | date | None

_CURRENCY = Text.with_context("column", "Currency")


class Column(NamedTuple):
    field: str
    label: Text
    kind: labels.Kind | Literal["text", "date", "points", "flag"]
    part: Literal["compared", "change", "change_percent"] | None = None
    """The part of a row that has the field, if it is not the row itself."""

    @property
    def name(self) -> str:
        """For programs, such as `adr` or `adr_change`."""
        return f"{self.field}_{self.part}" if self.part else self.field

    @property
    def full_label(self) -> Text:
        """For where the column may be read without the metric's own beside it."""
        if not self.part:
            return self.label
        metric = labels.METRICS[cast(Metric, self.field)]
        return Text("{label}: {value}", label=metric, value=self.label)

    @property
    def numeric(self) -> bool:
        return self.kind not in ("text", "date", "flag")

    @property
    def signed(self) -> bool:
        return self.part in ("change", "change_percent")

    def value(self, row: FigureRow) -> Value:
        if self.kind == "flag":
            return bool(getattr(row, self.field))
        part = getattr(row, self.part) if self.part else row
        return part.get(self.field) if isinstance(part, dict) else getattr(part, self.field, None)

    def shown(self, row: FigureRow) -> str:
        """For people. It may be a `Text`."""
        if (value := self.value(row)) in (None, ""):
            return "–"
        if self.kind == "flag":
            return Text("Yes") if value else ""
        if self.field == "weekday" and row.weekday:
            return labels.WEEKDAYS[row.weekday]
        if not self.numeric:
            return str(value)
        number = f"{value:+,}" if self.signed and value else f"{value:,}"
        return f"{number}%" if self.kind == "percentage" else number


def columns_of(query: FiguresQuery) -> list[Column]:
    """They depend on the query alone, so that a BI tool finds the same ones at each refresh."""
    columns = [
        Column(by, labels.DIMENSIONS[by], "date" if by in ("day", "week") else "text")
        for by in dict.fromkeys(query.by)
    ]
    columns.append(Column("currency", _CURRENCY, "text"))
    for metric in dict.fromkeys(query.metrics):
        columns.append(Column(metric, labels.METRICS[metric], labels.KINDS[metric]))
        if query.compare:
            columns += _comparison(metric, query.compare)
    if "history_forecast" in map(report_of, query.metrics):
        columns.append(Column("forecast_nights", Text("Nights still on the books"), "count"))
    if query.compare:
        columns.append(Column("partial_change", Text("Change over some days only"), "flag"))
    return columns


def _comparison(metric: Metric, compare: Compare) -> Iterator[Column]:
    kind = labels.KINDS[metric]
    yield Column(metric, labels.COMPARED[compare], kind, "compared")
    if kind == "percentage":
        yield Column(metric, Text("Change in points"), "points", "change")
    else:
        yield Column(metric, Text.with_context("of a figure", "Change"), kind, "change")
        yield Column(metric, Text("Change in %"), "percentage", "change_percent")


def columns_to_show(result: FiguresResult) -> list[Column]:
    """For a narrow screen: no column of empty remarks, or of the one currency in `reading_of`."""
    rows = (*result.rows, *result.totals)
    needed = {
        "currency": len(result.totals) != 1,
        "forecast_nights": any(row.forecast_nights for row in rows),
        "partial_change": any(row.partial_change for row in rows),
    }
    return [column for column in columns_of(result.query) if needed.get(column.field, True)]


def reading_of(result: FiguresResult) -> list[tuple[Text, Text]]:
    """What was asked, as labels with their values."""
    query = result.query
    facts = [
        (labels.DIMENSIONS["property"], Text("{values}", values=query.properties)),
        (Text("Period"), _period(query.first, query.last)),
    ]
    if len(result.totals) == 1:
        facts.append((_CURRENCY, Text.verbatim(result.totals[0].currency)))
    if "arrivals" in map(report_of, query.metrics):
        facts.append((Text("Basis"), labels.BASES[query.basis]))
    for each in query.filters:
        only = Text("only {values}", values=each.values)
        without = Text("all but {values}", values=each.values)
        facts.append((labels.DIMENSIONS[each.dimension], without if each.exclude else only))
    if query.as_of:
        facts.append((Text("Books as of"), Text("{day:date}", day=query.as_of)))
    if query.compare and (other := result.compared):
        period = _period(other.first, other.last)
        if other.as_of:
            period = Text("{period}, as of {day:date}", period=period, day=other.as_of)
        facts.append((labels.COMPARED[query.compare], period))
    return facts


def _period(first: date, last: date) -> Text:
    return Text("{first:date} to {last:date}", first=first, last=last)


def missing_in(result: FiguresResult) -> list[MissingDays]:
    """On either side of a comparison."""
    return [*result.missing_days, *(result.compared.missing_days if result.compared else ())]


def cautions_of(result: FiguresResult) -> list[Text]:
    """The missing days, and the warnings. That revenue is an estimate is only a footnote."""
    warnings = (each.detail for each in result.warnings if each.code != "estimate")
    return [*map(_missing, missing_in(result)), *warnings]


def _missing(missing: MissingDays) -> Text:
    days, report = missing.days, labels.REPORTS[missing.report]
    which = Text("{values}", values=[Text("{day:date}", day=day) for day in days[:5]])
    if len(days) > 5:
        period = _period(min(days), max(days))
        which = Text("{count} of the days from {period}", count=len(days), period=period)
    return Text(
        "{property} has no {report} for {days}.",
        property=missing.property,
        report=report,
        days=which,
    )
