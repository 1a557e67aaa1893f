"""How commands print: tables for people, JSON for programs."""

import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, NoReturn, TypeVar

import typer
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json, to_jsonable_python
from rich import box
from rich.console import Console
from rich.table import Table

from counterfoil_contracts.actors import Party
from counterfoil_contracts.i18n import Text, render_all
from counterfoil_contracts.refusals import InvalidRequest, Refusal

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ExistingFile = Annotated[Path, typer.Argument(exists=True, dir_okay=False)]

# Users' text stays text: nothing is read as markup.
console = Console(
    markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200
)
errors = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)
_CONTROLS = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160)], "\N{REPLACEMENT CHARACTER}"
)


def say(text: str = "", style: str | None = None) -> None:
    console.print(text.translate(_CONTROLS), style=style, soft_wrap=True)


def say_aside(text: str) -> None:
    """On standard error, so that it stays out of a pipe."""
    errors.print(text.translate(_CONTROLS), style="dim")


def show(value: T, as_json: bool, for_people: Callable[[T], None]) -> None:
    if as_json:
        _print_json(value)
    else:
        for_people(value)


def _print_json(value: object) -> None:
    print(to_json(render_all(to_jsonable_python(value), "en"), indent=2).decode())


def table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], figures: Sequence[bool] = ()
) -> None:
    """`figures` says which columns hold numbers, if those come as text."""
    listed = list(rows)
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, header in enumerate(headers):
        numeric = figures[index] if figures else any(_is_number(row[index]) for row in listed)
        grid.add_column(_cell(header), justify="right" if numeric else "left", overflow="fold")
    for row in listed:
        grid.add_row(*map(_cell, row))
    console.print(grid)


def _is_number(value: object) -> bool:
    return type(value) in (int, Decimal)


def _cell(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:,}"
    return "-" if value is None else str(value).translate(_CONTROLS)


def checked(model: type[M], **options: object) -> M:
    """A command's options as a request, or the refusal that names the wrong one."""
    try:
        return model.model_validate(options)
    except ValidationError as error:
        faults = (": ".join([*map(str, e["loc"]), e["msg"]]) for e in error.errors())
        raise InvalidRequest(
            Text.verbatim("; ".join(faults).replace("Value error, ", ""))
        ) from None


def fail(error: Exception) -> NoReturn:
    if isinstance(error, Refusal) and "--json" in sys.argv:
        _print_json(error.problem())
    else:
        errors.print(str(error).translate(_CONTROLS), style="red")
    sys.exit(1)


def who(account: object, acted_by: Party | None) -> str:
    return f"{acted_by.name} for {account}" if acted_by else str(account)


def local(at: datetime | None) -> str | None:
    return f"{at.astimezone():%F %R}" if at else None
