"""Figures as CSV: one header, a line for each row, and no totals that a BI tool would add in."""

import csv
import re
from decimal import Decimal
from io import StringIO

from counterfoil_contracts.arr_ingest.figure_labels import ESTIMATES, METRICS
from counterfoil_contracts.arr_ingest.figure_table import Value, columns_of, missing_in
from counterfoil_contracts.arr_ingest.figures import FiguresResult
from counterfoil_contracts.i18n import Language, Text

# Also after a semicolon, at which Excel splits the line in much of Europe.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@－＝＋＠])""")


def figures_csv(result: FiguresResult, language: Language) -> bytes:
    columns, notes = columns_of(result.query), _notes(result).render(language)
    lines = csv.writer(text := StringIO())
    lines.writerow([*(column.name for column in columns), "notes"])
    lines.writerows([*(_cell(each.value(row)) for each in columns), notes] for row in result.rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles Chinese


def _cell(value: Value) -> Value:
    if isinstance(value, str):
        return _FORMULA.sub("'", value)
    return f"{value:f}" if isinstance(value, Decimal) else value


def _notes(result: FiguresResult) -> Text:
    """CSV has no place for a footnote, so every row carries a short one."""
    notes = [
        Text("{label}: {value}", label=metric, value=METRICS[metric])
        for metric in dict.fromkeys(result.query.metrics)
        if metric in ESTIMATES
    ]
    if missing := {day for each in missing_in(result) for day in each.days}:
        notes.append(Text("Missing days: {count}", count=len(missing)))
    if codes := sorted({warning.code for warning in result.warnings} - {"estimate"}):
        notes.append(Text("Warnings: {codes}", codes=codes))
    return Text.clauses(notes)
