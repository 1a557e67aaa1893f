"""Lays out the figures of an answer: a few lines for one row, and a table for several."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from counterfoil_contracts.arr_ingest.figure_labels import DIMENSIONS, KINDS, METRICS
from counterfoil_contracts.i18n import Text
from skills.hotel.questions.figure_words import FigureWords, labelled
from skills.hotel.questions.lines import Line, Table
from skills.hotel.questions.pairs import beside
from skills.hotel.questions.plan import Plan
from skills.hotel.questions.rankings import Ranking

_MAX_TABLE_ROWS = 100  # a long answer is cut between its lines, and a table counts as one


def figure_lines(plan: Plan, table: Table) -> Iterator[Text]:
    words, ranking = FigureWords(plan, table.section), Ranking(plan, table)
    if len(table.lines) == 1 and not table.lines[0].names:
        yield from words.figures(table.lines[0])
        return
    yield from ranking.winners(words)
    listed = ranking.listed()
    listed = [*listed, *_totals(plan, table, is_cut=len(listed) < len(table.lines))]
    bullets = (
        Text("- {name}: {figures:clauses}", name=line.name, figures=[*words.figures(line)])
        for line in listed
    )
    if 1 < len(listed) <= _MAX_TABLE_ROWS:
        yield _as_table(words, listed, Text.lines(bullets))
    else:
        yield from bullets
    if "compares" in plan.question.options and len(table.lines) == 2:
        yield from _difference(words, *table.lines)


def _as_table(words: FigureWords, lines: Sequence[Line], plain: Text) -> Text:
    cells = [dict(words.cells(line)) for line in lines]
    columns = [*dict.fromkeys(column for own in cells for column in own)]
    names = Text.clauses(DIMENSIONS[name] for name in words.plan.layout.by)
    return Text.table(
        [names, *(column.title for column in columns)],
        (
            [x.name, *(own.get(c, "–") for c in columns)]
            for x, own in zip(lines, cells, strict=True)
        ),
        plain=plain,
    )


def _totals(plan: Plan, table: Table, *, is_cut: bool) -> Iterator[Line]:
    """A total of one row would only repeat it."""
    several = len({total.row.currency for total in table.totals}) > 1
    for total in table.totals:
        currency = total.row.currency
        parts = (line for line in table.lines if line.row.currency == currency)
        if sum(line.names[: len(total.names)] == total.names for line in parts) > 1:
            name = _total_in(currency, plan) if several else Text("Total")
            if is_cut:
                name = Text("{total}, with those not listed", total=name)
            yield replace(total, names=(*total.names, name))


def _total_in(currency: str, plan: Plan) -> Text:
    """Rooms are in no currency, but they too are added up only among hotels that share one."""
    if any(KINDS[metric] == "money" for metric in plan.metrics):
        return Text("Total in {currency}", currency=currency)
    return Text("Total of the {currency} hotels", currency=currency)


def _difference(words: FigureWords, one: Line, other: Line) -> Iterator[Text]:
    """Between two rows that are set against each other, such as Ctrip and Expedia."""
    if not one.row.compared and one.row.currency == other.row.currency:
        both = Line((), beside(one.row, other.row, words.plan.metrics))
        yield Text(
            "{one} against {other}: {changes:clauses}",
            one=one.name,
            other=other.name,
            changes=[labelled(METRICS[m], words.change(both, m)) for m in words.plan.metrics],
        )
