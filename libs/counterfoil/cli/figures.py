"""`counterfoil figures`: the figures query as a table, JSON or a file."""

import sys
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer
from pydantic import ValidationError

from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, say, show, table
from counterfoil_contracts.arr_ingest import figure_labels as labels
from counterfoil_contracts.arr_ingest.figure_table import cautions_of, columns_to_show, reading_of
from counterfoil_contracts.arr_ingest.figures import (
    Basis,
    Compare,
    Dimension,
    FiguresQuery,
    FiguresResult,
    Metric,
)
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.validation import invalid

app = typer.Typer(rich_help_panel="Hotel")


def day_option(*names: str, help: str) -> Any:
    return typer.Option(*names, parser=date.fromisoformat, metavar="YYYY-MM-DD", help=help)


def _repeated(*names: str, help: str, metavar: str = "NAME") -> Any:
    return typer.Option(*names, metavar=metavar, help=f"{help} Repeat it for several.")


@app.command()
def figures(
    metric: Annotated[list[str], _repeated(help=f"{', '.join(get_args(Metric))}.")],
    first: Annotated[date, day_option("--from", help="The first day.")],
    last: Annotated[date, day_option("--to", help="The last day.")],
    property: Annotated[
        list[str] | None, _repeated(help="Without it, all hotels that you may see.")
    ] = None,
    by: Annotated[
        list[str] | None, _repeated(help=f"Up to two of {', '.join(get_args(Dimension))}.")
    ] = None,
    only: Annotated[
        list[str] | None, _repeated(metavar="DIMENSION=VALUE", help="Such as channel=Ctrip.")
    ] = None,
    exclude: Annotated[
        list[str] | None, _repeated(metavar="DIMENSION=VALUE", help="Such as weekday=sunday.")
    ] = None,
    basis: Annotated[Basis, typer.Option(help="The day on which a stay counts.")] = "arrival",
    as_of: Annotated[date | None, day_option(help="The books as they stood on that day.")] = None,
    compare: Compare | None = None,
    since: Annotated[date | None, day_option(help="The earlier day of a pickup.")] = None,
    format: Annotated[
        Literal["table", "json", "csv", "xlsx"] | None,
        typer.Option(help="Without it, by the ending of --output, or else a table."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="Write this file.")
    ] = None,
    language: Annotated[Language, typer.Option(help="Of a file's headings and notes.")] = "en",
    as_json: AsJson = False,
) -> None:
    """Show hotels' figures for a period, such as occupancy by day or revenue by channel."""
    asked = {
        "properties": property or (),
        "metrics": _split(metric),
        "by": _split(by or []),
        "filters": [*_filters(only or [], exclude=False), *_filters(exclude or [], exclude=True)],
    }
    dates = {"first": first, "last": last, "as_of": as_of, "since": since}
    try:
        query = FiguresQuery.model_validate({"basis": basis, "compare": compare, **asked, **dates})
    except ValidationError as error:
        raise invalid(error.errors()) from None
    kind: Any = format or ("json" if as_json else output.suffix.lower()[1:] if output else "table")
    if kind in ("table", "json") and not output:
        show(api().hotels.figures(query), kind == "json", _show_figures)
    elif kind == "csv" and not output:
        sys.stdout.write(
            api().hotels.figures_file(query, "csv", language=language).decode("utf-8-sig")
        )
    elif kind in ("json", "csv", "xlsx") and output:
        output.write_bytes(api().hotels.figures_file(query, kind, language=language))
        say(str(output))
    else:
        raise typer.BadParameter(
            "give a name that ends in .xlsx, .csv or .json", param_hint="--output"
        )


def _split(options: list[str]) -> list[str]:
    return [name.strip() for option in options for name in option.split(",")]


def _filters(options: list[str], *, exclude: bool) -> list[dict[str, object]]:
    values: dict[str, list[str]] = {}
    for option in options:
        dimension, equals, value = option.partition("=")
        if not (equals and value):
            raise typer.BadParameter(f"write {option} as DIMENSION=VALUE, such as channel=Ctrip")
        values.setdefault(dimension, []).append(value)
    return [
        {"dimension": name, "values": each, "exclude": exclude} for name, each in values.items()
    ]


def _show_figures(result: FiguresResult) -> None:
    for label, value in reading_of(result):
        say(f"{label}: {value}", "bold")
    columns, by = columns_to_show(result), set(result.query.by)
    lines = [[column.shown(row) for column in columns] for row in result.rows]
    lines += [
        ["Total", *("" if each.field in by else each.shown(total) for each in columns[1:])]
        for total in result.totals
        if by
    ]
    table([each.label for each in columns], lines, [each.numeric for each in columns])
    if labels.ESTIMATES.intersection(result.query.metrics):
        say(labels.ESTIMATE_NOTE, "dim")
    for caution in cautions_of(result):
        say(caution, "yellow")
