"""Figures as a workbook. The first sheet holds only rows, so that a BI tool can read it whole."""

from collections.abc import Sequence
from decimal import Decimal
from io import BytesIO

from counterfoil_contracts.arr_ingest import figure_labels as labels
from counterfoil_contracts.arr_ingest.figure_table import (
    Column,
    Value,
    cautions_of,
    columns_of,
    missing_in,
    reading_of,
)
from counterfoil_contracts.arr_ingest.figures import FigureRow, FiguresResult
from counterfoil_contracts.i18n import Language, Text
from counterfoil_text.calendar import in_stretches
from download_gateway.exports.workbook import DATE, TITLE, Book, Style, new_book, width_of

_WIDTH = 18
_CAUTION: Style = {"font_color": "#7A3E00", "bg_color": "#FFF1D6"}


def figures_workbook(result: FiguresResult, language: Language) -> bytes:
    columns = columns_of(result.query)
    with new_book(sink := BytesIO(), language) as book:
        _rows(book, columns, result)
        _summary(book, [each for each in columns if each.numeric], result)
        _sources(book, result)
    return sink.getvalue()


def _rows(book: Book, columns: Sequence[Column], result: FiguresResult) -> None:
    rows = result.rows
    widths = (_WIDTH if each.numeric else _text_width(each, rows) for each in columns)
    sheet = book.sheet(Text.with_context("sheet", "Figures"), widths)
    sheet.header([each.full_label for each in columns], [each.numeric for each in columns])
    formats = book.formats(*(_style(column, rows) for column in columns))
    for row in rows:
        sheet.append((_cell(column, row) for column in columns), formats)
    sheet.worksheet.autofilter(0, 0, len(rows), len(columns) - 1)
    sheet.worksheet.freeze_panes(1, len(result.query.by))
    sheet.worksheet.repeat_rows(0)


def _text_width(column: Column, rows: Sequence[FigureRow]) -> int:
    return min(max([10, *(width_of(column.shown(row)) for row in rows)]) + 2, 45)


def _summary(book: Book, columns: Sequence[Column], result: FiguresResult) -> None:
    totals = result.totals
    widths = [46, *[_WIDTH] * max(len(totals), 3)]
    sheet = book.sheet(Text.with_context("sheet", "Totals and notes"), widths)
    page = len(widths), sum(widths)
    sheet.append([Text("Hotel figures")], book.formats(TITLE))
    for label, value in reading_of(result):
        sheet.paragraph(Text("{label}: {value}", label=label, value=value), {}, *page)
    sheet.append()
    currencies = [total.currency for total in totals]
    sheet.header([Text("Total"), *currencies], [False, *[True] * len(totals)])
    for column in columns:
        formats = book.formats({}, *(_style(column, [total]) for total in totals))
        sheet.append([column.full_label, *(_cell(column, total) for total in totals)], formats)
    sheet.append()
    if labels.ESTIMATES.intersection(result.query.metrics):
        sheet.paragraph(labels.ESTIMATE_NOTE, {}, *page)
    for caution in cautions_of(result):
        sheet.paragraph(caution, _CAUTION, *page)
    if missing_in(result):  # nobody should take the rows for complete
        sheet.worksheet.activate()


def _sources(book: Book, result: FiguresResult) -> None:
    sheet = book.sheet(Text.with_context("sheet", "Sources"), (14, 24, 12, 12, 10, 14, 26))
    days = Text.with_context("column", "From"), Text.with_context("column", "To")
    heading = labels.DIMENSIONS["property"], Text("Source"), *days, Text("Version")
    sheet.header((*heading, Text("Status"), Text("Receipt id")), [False] * 7)
    formats = book.formats({}, {}, DATE, DATE, {"align": "left"}, {}, {})
    for each in missing_in(result):
        for gap in in_stretches(each.days):
            source = each.property, labels.REPORTS[each.report], gap.first, gap.last
            sheet.append((*source, None, Text("Missing")), formats)
    provisional = Text.with_context("badge", "Provisional")
    for used in result.versions:
        source = used.property, labels.REPORTS[used.report], used.day, used.day
        status = provisional if used.provisional else None
        sheet.append((*source, used.version_no, status, used.origin.receipt_id), formats)
    sheet.worksheet.freeze_panes(1, 0)
    sheet.worksheet.repeat_rows(0)


def _cell(column: Column, row: FigureRow) -> Value:
    value = column.value(row)
    if column.kind == "percentage" and isinstance(value, Decimal):
        return value / 100
    return column.shown(row) if column.field == "weekday" or column.kind == "flag" else value


def _style(column: Column, rows: Sequence[FigureRow]) -> Style:
    """A column shows the decimals that its figures have: none for yen, and three for dinars."""
    if not column.numeric:
        return DATE if column.kind == "date" else {}
    places = max((len(str(column.value(row)).partition(".")[2]) for row in rows), default=0)
    number = f"#,##0.{'0' * places}".rstrip(".")
    number += "%" if column.kind == "percentage" else ""
    return {"num_format": f"+{number};-{number};{number}" if column.signed else number}
