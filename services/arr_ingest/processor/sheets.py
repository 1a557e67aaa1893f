"""The styles and layout that all workbooks share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from arr_ingest.processor.long_sheet import Cell, append_rows, as_number
from arr_ingest.processor.workbook_terms import COLUMNS, SHEETS

INK, ACCENT, MUTED = "#1F3A5F", "#2E75B6", "#A9B8C9"
_STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 16, "font_color": INK},
    "heading": {"bold": True, "font_size": 12, "font_color": INK},
    "note": {"font_color": "#595959"},
    "left": {"align": "left"},
    "change": {"font_color": "#595959", "align": "right", "num_format": "+0.00%_);-0.00%_);0%_)"},
    "paragraph": {"font_color": "#595959", "text_wrap": True, "valign": "top"},
    "warning": {
        "bold": True,
        "font_color": "#7A3E00",
        "bg_color": "#FFF1D6",
        "text_wrap": True,
        "valign": "vcenter",
        "indent": 1,
        "align": "left",
    },
    "total": {"bold": True, "top": 1, "bg_color": "#E8EEF5"},
    "header": {
        "bold": True,
        "font_color": "white",
        "bg_color": INK,
        "text_wrap": True,
        "valign": "vcenter",
    },
    "figures_header": {"align": "right"},
    "filtered_figures_header": {"align": "right", "indent": 2},  # clear of the filter's button
}
for _name in ("figures_header", "filtered_figures_header"):
    _STYLES[_name] |= _STYLES["header"]
_FIGURES = {
    *("row_no", "arrival", "departure", "rooms", "rooms_sold", "room_nights", "share"),
    *("share_amount", "opera_rate", "price", "revenue", "opera_revenue", "arr", "opera_arr"),
}


class Column(NamedTuple):
    """A column that `workbook_terms` has no code for."""

    label: str
    figures: bool = False


def _column(code: str | Column) -> Column:
    return code if isinstance(code, Column) else Column(COLUMNS[code], code in _FIGURES)


class StyledWorkbook:
    def __init__(
        self, workbook: xlsxwriter.Workbook, money_digits: int, percent_digits: int = 1
    ) -> None:
        self.workbook = workbook
        numbers = {
            str: "General",
            int: "#,##0_)",
            float: f"0.{'0' * percent_digits}%_)",
            Decimal: "#,##0" + ("." + "0" * money_digits if money_digits else "") + "_)",
            date: "yyyy-mm-dd_)",
            type(None): "General",
        }
        self._formats: dict[str, dict[type, Format]] = {
            name: {
                kind: workbook.add_format({"num_format": number} | style)
                for kind, number in numbers.items()
            }
            for name, style in _STYLES.items()
        }

    def sheet(self, name: str, widths: Iterable[float]) -> Worksheet:
        return self.titled_sheet(SHEETS[name], widths)

    def titled_sheet(self, title: str, widths: Iterable[float]) -> Worksheet:
        sheet = self.workbook.add_worksheet(title)
        for index, width in enumerate(widths):
            sheet.set_column(index, index, width)
        sheet.set_landscape()
        sheet.set_paper(9)  # A4
        sheet.fit_to_pages(1, 0)
        sheet.set_margins(0.5, 0.5, 0.6, 0.6)
        return sheet

    def write(
        self, sheet: Worksheet, row: int, cells: Iterable[Cell], style: str = "plain"
    ) -> None:
        """A string never becomes a formula or a link. A float is shown as a percentage."""
        formats = self._formats[style]
        for column, value in enumerate(cells):
            cell_format = formats[type(value)]
            if isinstance(value, str):
                if value or style != "plain":
                    sheet.write_string(row, column, value, cell_format)
            elif value is not None:
                sheet.write_number(row, column, as_number(value), cell_format)
            elif style != "plain":
                sheet.write_blank(row, column, None, cell_format)

    def band(
        self, sheet: Worksheet, row: int, text: str, columns: int, lines: int, style: str
    ) -> None:
        """Text across several columns. Excel doesn't fit a merged row's height to its `lines`."""
        sheet.set_row(row, 15 * lines + 6)
        sheet.merge_range(row, 0, row, columns - 1, "", self._formats[style][str])
        self.write(sheet, row, [text], style)

    def header(
        self,
        sheet: Worksheet,
        row: int,
        columns: Sequence[str | Column],
        figures: str = "figures_header",
    ) -> None:
        labelled = list(map(_column, columns))
        sheet.set_row(row, max(34, *(15 * each.label.count("\n") + 19 for each in labelled)))
        for index, column in enumerate(labelled):
            cell_format = self._formats[figures if column.figures else "header"][str]
            sheet.write_string(row, index, column.label, cell_format)

    def table(
        self,
        sheet: Worksheet,
        top: int,
        columns: Sequence[str | Column],
        rows: Iterable[Iterable[Cell]],
    ) -> None:
        """Writes rows under a frozen header with filters. It ends the sheet."""
        self.header(sheet, top, columns, "filtered_figures_header")
        last = append_rows(sheet, top + 1, rows, self._formats["plain"], len(columns))
        sheet.autofilter(top, 0, last, len(columns) - 1)
        sheet.freeze_panes(top + 1, 0)
        sheet.repeat_rows(top)

    def column_chart(
        self,
        sheet: Worksheet,
        top: int,
        title: str,
        series: Mapping[str, tuple[int, str]],
        rows: tuple[int, int],
        size: tuple[int, int],
    ) -> None:
        """Charts `rows`, named by their first cells. A series has a column and a colour."""
        chart = self.workbook.add_chart({"type": "column"})
        assert chart is not None
        first, last = rows
        for name, (column, colour) in series.items():
            chart.add_series(
                {
                    "name": name,
                    "categories": [sheet.name, first, 0, last, 0],
                    "values": [sheet.name, first, column, last, column],
                    "fill": {"color": colour},
                    "gap": 80,
                }
            )
        chart.set_title({"name": title, "name_font": {"size": 12}})
        grid = {"visible": True, "line": {"color": "#E3E3E3"}}
        chart.set_y_axis({"num_format": "#,##0", "line": {"none": True}, "major_gridlines": grid})
        chart.set_legend({"position": "bottom"})
        chart.set_chartarea({"border": {"none": True}})
        chart.set_size({"width": size[0], "height": size[1]})
        sheet.insert_chart(top, 0, chart)


@contextmanager
def new_book(
    path: Path, money_digits: int = 2, percent_digits: int = 1
) -> Iterator[StyledWorkbook]:
    """Rows go straight to disk, so write each sheet from its top down."""
    options = {"constant_memory": True, "tmpdir": str(path.parent)}
    with xlsxwriter.Workbook(path, options) as workbook:
        # A fixed date, so that the same input gives the same bytes.
        workbook.set_properties(
            {"author": "Counterfoil", "created": datetime(2000, 1, 1, tzinfo=UTC)}
        )
        yield StyledWorkbook(workbook, money_digits, percent_digits)
