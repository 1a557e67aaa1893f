"""Commands for a hotel's month end."""

from collections.abc import Iterable
from typing import Annotated

import typer

from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, say, show, table
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figure_labels import (
    BASES,
    ESTIMATE_NOTE,
    METRICS,
    format_value,
)
from counterfoil_contracts.arr_ingest.figures import Basis
from counterfoil_contracts.arr_ingest.month_end import (
    CHANNEL_METRICS,
    NIGHT_METRICS,
    MonthEnd,
    MonthEndFile,
)
from counterfoil_contracts.i18n import Language

app = typer.Typer(rich_help_panel="Hotel")
month_end = typer.Typer(no_args_is_help=True)
app.add_typer(
    month_end,
    name="month-end",
    help="A month's workbook and commission statements.",
    rich_help_panel="Hotel",
)

Month = Annotated[str, typer.Argument(help="YYYY-MM")]
ByBasis = Annotated[Basis, typer.Option(help="The date on which a stay counts.")]
InLanguage = Annotated[Language | None, typer.Option(help="Without one, English and Chinese.")]
Output = Annotated[str, typer.Option("--output", "-o", help="A file or a folder.")]


@month_end.command("show")
def show_month(
    property: str, month: Month, basis: ByBasis = "arrival", as_json: AsJson = False
) -> None:
    """Show a month by channel, and whether it is complete."""
    show(api().month_end.summary(property, month, basis=basis), as_json, _show_summary)


@month_end.command()
def workbook(
    property: str,
    month: Month,
    basis: ByBasis = "arrival",
    language: InLanguage = None,
    output: Output = ".",
    as_json: AsJson = False,
) -> None:
    """Make the month workbook, and save it. It has guests' names."""
    made = api().month_end.workbook(property, month, basis=basis, language=language)
    _save(made, output, as_json)


@month_end.command()
def statement(
    property: str,
    month: Month,
    channel: str,
    language: InLanguage = None,
    output: Output = ".",
    as_json: AsJson = False,
) -> None:
    """Make an agency's commission statement, by check-out date, and save it."""
    _save(api().month_end.statement(property, month, channel, language=language), output, as_json)


def _save(file: MonthEndFile, output: str, as_json: bool) -> None:
    path = api().files.download(file, output)

    def for_people(_: object) -> None:
        say(f"Saved {path}. It is committed at {file.download_url}")
        _warn(file.warnings)

    show(file.model_dump(mode="json") | {"path": path}, as_json, for_people)


def _show_summary(month: MonthEnd) -> None:
    state = "complete" if month.complete else "not complete"
    say(f"{month.property}, {month.first:%Y-%m}: {state}", "bold")
    if nights := month.nights:
        shown = (f"{METRICS[m]} {format_value(m, getattr(nights, m))}" for m in NIGHT_METRICS)
        say(f"History and Forecast ({nights.currency}): {'; '.join(shown)}")
    if month.totals:
        table(
            (BASES[month.basis], "", *(METRICS[metric] for metric in CHANNEL_METRICS)),
            (
                (row.channel or "Total", row.currency, *(getattr(row, m) for m in CHANNEL_METRICS))
                for row in (*month.channels, *month.totals)
            ),
        )
        say(ESTIMATE_NOTE, "dim")
    _warn(month.warnings)


def _warn(warnings: Iterable[Notice]) -> None:
    for warning in warnings:
        say(warning.detail, "yellow")
