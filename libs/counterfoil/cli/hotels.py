"""Commands for hotels' profiles and budgets."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import typer

from counterfoil.cli.connection import api
from counterfoil.cli.figures import day_option
from counterfoil.cli.output import AsJson, ExistingFile, say, show, table
from counterfoil_contracts.arr_ingest.budgets import Budget
from counterfoil_contracts.arr_ingest.properties import KnownProperty

app = typer.Typer()
hotels, budget = typer.Typer(no_args_is_help=True), typer.Typer(no_args_is_help=True)
app.add_typer(hotels, name="hotels", help="Hotels' profiles.", rich_help_panel="Hotel")
app.add_typer(budget, name="budget", help="A hotel's budget.", rich_help_panel="Hotel")

First = Annotated[date | None, day_option("--from", help="The first night.")]
Last = Annotated[date | None, day_option("--to", help="The last night.")]


@hotels.command("list")
def list_hotels(as_json: AsJson = False) -> None:
    """List the hotels that you may see, with their profiles and the span of their data."""
    show(list(api().arr.properties()), as_json, _show_hotels)


@hotels.command("put")
def put_profile(
    property: str,
    currency: Annotated[str, typer.Option(help="Such as CNY.")],
    time_zone: Annotated[str, typer.Option(help="Such as Asia/Shanghai.")],
    name: Annotated[
        list[str] | None, typer.Option(help="What questions may call it. Repeat it for several.")
    ] = None,
    relabel: Annotated[
        bool, typer.Option("--relabel", help="Change stored figures' currency without converting.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Set a hotel's whole profile. It needs no upload first."""
    hotel = api().hotels.put_profile(
        property, currency=currency, time_zone=time_zone, names=name or (), relabel=relabel
    )
    show(hotel, as_json, lambda one: _show_hotels([one]))


@budget.command("put")
def put_budget(
    property: str,
    sheet: ExistingFile,
    year: Annotated[int | None, typer.Option(help="For months that have none.")] = None,
    as_json: AsJson = False,
) -> None:
    """Send a workbook or CSV file. It replaces the budget of the nights that it covers."""
    show(api().hotels.put_budget(property, sheet, year=year), as_json, _show_budget)


@budget.command("show")
def show_budget(
    property: str, first: First = None, last: Last = None, as_json: AsJson = False
) -> None:
    """Show the budget by month."""
    show(api().hotels.budget(property, first, last), as_json, _show_budget)


@budget.command("delete")
def delete_budget(
    property: str,
    first: Annotated[date, day_option("--from", help="The first night.")],
    last: Annotated[date, day_option("--to", help="The last night.")],
    as_json: AsJson = False,
) -> None:
    """Delete the budget of these nights, and show what is left."""
    show(api().hotels.delete_budget(property, first, last), as_json, _show_budget)


@budget.command()
def template(
    property: str,
    output: Annotated[Path, typer.Argument(dir_okay=False, help="Such as budget.xlsx")],
    year: Annotated[int | None, typer.Option(help="Without it, the current one.")] = None,
    by: Literal["month", "day"] = "month",
) -> None:
    """Write a workbook to fill in. It never overwrites a file."""
    content = api().hotels.budget_template(property, year=year, by=by)
    with output.open("xb") as file:
        file.write(content)
    say(str(output))


def _show_hotels(known: list[KnownProperty]) -> None:
    table(
        ("Hotel", "Names", "Currency", "Time zone", "Arrivals", "History and Forecast"),
        (
            (
                *(each.property, ", ".join(each.names), each.currency, each.time_zone),
                each.first_day and f"{each.first_day} to {each.last_day}",
                each.first_night and f"{each.first_night} to {each.last_night}",
            )
            for each in known
        ),
    )


def _show_budget(found: Budget) -> None:
    if not found.months:
        return say(f"{found.property} has no budget.")
    say(f"{found.property}, budget in {found.currency}", "bold")
    return table(
        ("Month", "Given by", "Nights", "Room nights", "Room revenue", "ADR"),
        (
            (m.month, "month" if m.spread else "day", m.nights, m.rooms, m.room_revenue, m.adr)
            for m in found.months
        ),
    )
