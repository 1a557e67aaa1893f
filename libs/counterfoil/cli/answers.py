"""Prints the assistant's answers, and its progress towards them."""

from collections.abc import Iterable
from textwrap import indent

from counterfoil.cli.output import console, say, say_aside, table
from counterfoil_contracts.i18n.tables import Table, model_parts, pipe_table, split_at
from counterfoil_contracts.orchestrator.progress import Progress, RouteProgress
from counterfoil_contracts.orchestrator.runs import Result


def show_answer(result: Result, style: str | None = None) -> None:
    """A pipe gets the answer's own lines, which a program can search."""
    for part in split_at(result.statement, result.tables if console.is_terminal else ()):
        if isinstance(part, Table):
            table(part.columns, part.rows, part.numeric())
        else:
            say(part, style)
    if result.model_words:
        say("\nIn the words of the language model:", "dim")
        say(_quoted(model_parts(result.model_words)))


def _quoted(parts: Iterable[str | Table]) -> str:
    """Each line is marked, so that none can pass for the command's own."""
    blocks = (pipe_table(p.columns, p.rows) if isinstance(p, Table) else p for p in parts)
    return indent("\n\n".join(blocks), "│ ", lambda _: True)


def show_progress(progress: Progress) -> None:
    if isinstance(progress, RouteProgress):
        say_aside(f"Routed to {progress.chosen}" if progress.chosen else progress.reason)
    elif progress.status == "running":
        say_aside(f"  {progress.label}…")
    elif progress.status != "succeeded":
        say_aside(f"  {progress.label}: {progress.status}")
