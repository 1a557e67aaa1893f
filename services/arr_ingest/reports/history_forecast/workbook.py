"""A snapshot's workbook: a summary by month with a chart, the nights, and the provenance."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby
from pathlib import Path

from arr_ingest.processor import PROCESSOR_VERSION
from arr_ingest.processor.long_sheet import Cell
from arr_ingest.processor.money import minor_digits
from arr_ingest.processor.sheets import ACCENT, Column, StyledWorkbook, new_book
from arr_ingest.processor.workbook_terms import SHEETS, TOTAL, bilingual
from arr_ingest.reports.history_forecast.content import SnapshotContent
from arr_ingest.reports.history_forecast.nights import add_up, totals_by_block, with_ratios
from arr_ingest.reports.history_forecast.reader import read_amount
from arr_ingest.reports.history_forecast.tie_out import Tie
from counterfoil_contracts.arr_ingest.figure_labels import DIMENSIONS, METRICS
from counterfoil_contracts.arr_ingest.figures import Metric
from counterfoil_contracts.arr_ingest.snapshots import BLOCKS, MAIN_METRICS, Ratios
from counterfoil_contracts.i18n import LANGUAGES, Text

_OTHER: tuple[Metric, ...] = (
    "arrivals", "departures", "individual_rooms", "individual_revenue", "group_rooms",
    "group_revenue", "complimentary_rooms", "house_use_rooms", "no_show_rooms",
)  # fmt: skip
_NIGHTS = Text.with_context("snapshot", "Nights")
_AS_OF = Text.with_context("snapshot", "As of")
_BLOCKS = {name: bilingual(label) for name, label in BLOCKS.items()}


def write_workbook(path: Path, snapshot: SnapshotContent, ties: Sequence[Tie], sha256: str) -> None:
    with new_book(path, minor_digits(snapshot.currency), percent_digits=2) as book:
        _summary(book, snapshot)
        _nights(book, snapshot)
        _provenance(book, snapshot, ties, sha256)


def _column(label: Text, *, figures: bool = True) -> Column:
    return Column(bilingual(label, "\n"), figures)


def _figures(totals: Ratios) -> list[Cell]:
    share = None if totals.occupancy is None else float(totals.occupancy / 100)
    return [share if name == "occupancy" else getattr(totals, name) for name in MAIN_METRICS]


def _summary(book: StyledWorkbook, snapshot: SnapshotContent) -> None:
    sheet = book.sheet("summary", (26, 10, *[20] * len(MAIN_METRICS)))
    sheet.hide_gridlines(2)
    title = bilingual(Text.with_context("report", "History and Forecast"))
    book.write(sheet, 0, [f"{snapshot.property}  ·  {title}"], "title")
    book.write(sheet, 1, [f"{bilingual(_AS_OF)} {snapshot.as_of}  ·  {snapshot.currency}"], "note")
    columns = [_column(_NIGHTS), *(_column(METRICS[name]) for name in MAIN_METRICS)]
    book.header(sheet, 3, [_column(DIMENSIONS["month"], figures=False), *columns])

    months = groupby(snapshot.nights, lambda night: f"{night.night:%Y-%m}")
    by_month = {month: add_up(list(nights), snapshot.currency) for month, nights in months}
    blocks = totals_by_block(snapshot.nights, snapshot.currency)
    lines = by_month | {TOTAL: blocks.pop("total")}
    lines |= {f"    {_BLOCKS[name]}": totals for name, totals in blocks.items() if totals.nights}
    for row, (name, totals) in enumerate(lines.items(), 4):
        cells = [name, totals.nights, *_figures(totals)]
        book.write(sheet, row, cells, "total" if name == TOTAL else "plain")

    row = 5 + len(lines)
    for note in (w.detail.render(language) for w in snapshot.warnings for language in LANGUAGES):
        book.band(sheet, row, note, len(columns) + 1, 1 + len(note.encode()) // 140, "warning")
        row += 1
    if len(by_month) > 1:
        revenue = bilingual(METRICS["room_revenue"])
        series = {revenue: (2 + MAIN_METRICS.index("room_revenue"), ACCENT)}
        title = f"{revenue} ({snapshot.currency})"
        book.column_chart(sheet, row + 1, title, series, (4, 3 + len(by_month)), (1000, 320))
    sheet.fit_to_pages(1, 1)


def _nights(book: StyledWorkbook, snapshot: SnapshotContent) -> None:
    sheet = book.titled_sheet(bilingual(_NIGHTS), (14, 20, *[21] * len(MAIN_METRICS + _OTHER)))
    columns: list[str | Column] = [
        _column(DIMENSIONS["day"]),
        "status",
        *(_column(METRICS[name]) for name in MAIN_METRICS + _OTHER),
    ]
    rows = (
        [
            night.night,
            _BLOCKS["history" if night.history else "forecast"],
            *_figures(with_ratios(night, snapshot.currency)),
            *(getattr(night, name) for name in _OTHER),
        ]
        for night in snapshot.nights
    )
    book.table(sheet, 0, columns, rows)


def _provenance(
    book: StyledWorkbook, snapshot: SnapshotContent, ties: Sequence[Tie], sha256: str
) -> None:
    sheet = book.sheet("provenance", (46, 18, 18, 34))
    sheet.hide_gridlines(2)
    book.write(sheet, 0, [SHEETS["provenance"]], "title")
    lines: list[tuple[Text, Cell]] = [
        (Text.with_context("workbook", "Property"), snapshot.property),
        (_AS_OF, snapshot.as_of),
        (Text.with_context("workbook", "Export's SHA-256"), sha256),
        (Text.with_context("workbook", "Processor"), PROCESSOR_VERSION),
    ]
    for row, (label, value) in enumerate(lines, 2):
        book.write(sheet, row, [bilingual(label), value], "left")
    top = len(lines) + 3
    heading = Text.with_context("workbook", "Tie-out for the whole file")
    book.write(sheet, top, [bilingual(heading)], "heading")
    book.header(sheet, top + 1, ("field", "stated", "counted", "outcome"))
    agrees = Text.with_context("workbook", "Agrees")
    differs = Text.with_context("workbook", "Differs")
    shown = (tie for tie in ties if tie.night is None or not tie.agrees())
    for row, tie in enumerate(shown, top + 2):
        stated = read_amount(tie.stated)
        figures = (tie.stated if stated is None else _number(stated), _number(tie.counted))
        outcome = bilingual(agrees if tie.agrees() else differs)
        book.write(sheet, row, [f"{tie.night or ''} {tie.tag}".strip(), *figures, outcome], "left")


def _number(value: Decimal) -> Cell:
    return int(value) if value == int(value) else value
