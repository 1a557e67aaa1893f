"""`long_sheet.append_rows` through XlsxWriter's public API: the baseline for its test and speed."""

from unittest.mock import patch

from arr_ingest.processor import sheets
from arr_ingest.processor.long_sheet import as_number


def append_rows(sheet, first, rows, formats, width):
    index = first - 1
    for index, cells in enumerate(rows, first):
        for column, value in enumerate(cells):
            if isinstance(value, str):
                if value:
                    sheet.write_string(index, column, value)
            elif value is not None:
                sheet.write_number(index, column, as_number(value), formats[type(value)])
    return index


def with_public_api():
    return patch.object(sheets, "append_rows", append_rows)
