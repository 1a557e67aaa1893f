"""Splits an answer into the prose and the tables that a page shows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n.tables import Table, model_parts, pipe_tables_in, split_at
from counterfoil_contracts.orchestrator.runs import Result


def statement_parts(result: Result) -> Iterator[str | Table]:
    return _with_file_names(split_at(result.statement, result.tables), result.files)


def model_words_parts(result: Result) -> Iterator[Markup | Table]:
    for part in _with_file_names(model_parts(result.model_words or ""), result.files):
        yield part if isinstance(part, Table) else Markup(_markdown().render(part))


def text_parts(text: str) -> Iterator[str | Table]:
    """For an answer that came as text alone, such as in a notification."""
    return split_at(text, pipe_tables_in(text))


def _with_file_names(parts: Iterable[str | Table], files: Sequence[File]) -> Iterator[str | Table]:
    """In place of download links, since the page has buttons."""
    for part in parts:
        for file in files:
            if isinstance(part, str):
                url = re.escape(file.download_url)
                part = file.file_name.join(re.split(rf"\[[^][]*\]\({url}\)|{url}", part))
        yield part


@cache
def _markdown() -> MarkdownIt:
    """It knows no link, image or HTML, so those stay the text that they were written as."""
    rules = ["backticks", "emphasis", "fence", "heading", "list", "newline"]
    markdown = MarkdownIt("zero", {"breaks": True}).enable(rules)
    replaced = {
        "heading_open": lambda _: "<p><strong>",  # it is no heading of the page
        "heading_close": lambda _: "</strong></p>",
        "em_open": lambda token: token.markup,  # or 2*3*4 would read as 234
        "em_close": lambda token: token.markup,
    }
    for name, write in replaced.items():
        markdown.add_render_rule(name, _rule(write))
    return markdown


def _rule(write: Callable[[Token], str]) -> Callable[..., str]:
    def rule(renderer: object, tokens: Sequence[Token], index: int, *_: Any) -> str:
        return write(tokens[index])

    return rule
