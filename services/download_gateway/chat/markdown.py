"""Writes text as Markdown in which only the gateway's own addresses are links."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from counterfoil_contracts.i18n.tables import Table, pipe_table

_ADDRESSES = (
    r"(?P<own>(?<![\w/.])/(?:console|api/v1)/[A-Za-z0-9_/-]+)"
    # A client would make a link of it, unless it is code.
    r"|(?P<foreign>(?:\b[a-z]{2,10}://|\bwww\.|(?<![\w.-])[a-z0-9.-]+\.[a-z]{2,10}/)"
    r"(?:(?![`|<>()\[\]])[!-~])*)"
)
_ACTIVE = r"[\\`\[~]|<(?=\S)|&(?=#?\w+;)|(?<=\d)\*(?=\d)"
_STYLING = r"\*|(?<![^\W_])_|_(?![^\W_])|^[#>=]|^-(?=-|$)"
_IN_TEXT = re.compile(f"{_ADDRESSES}|{_ACTIVE}|{_STYLING}", re.IGNORECASE)
_IN_MARKDOWN = re.compile(f"{_ADDRESSES}|{_ACTIVE}", re.IGNORECASE)
_LIST_ITEM = re.compile(r"\s*(-|\d+\.) ")


@dataclass(frozen=True)
class Markdown:
    origin: str

    def link(self, label: str, path: str) -> str:
        return f"[{self.inline(label)}]({self.origin}{path})"

    def inline(self, text: str) -> str:
        return _IN_TEXT.sub(self._defuse, " ".join(text.splitlines()))

    def text(self, parts: Iterable[str | Table]) -> str:
        """Plain text stays as it is written, line by line."""
        return "\n\n".join(
            self._table(part) if isinstance(part, Table) else self._prose(part) for part in parts
        )

    def quotation(self, markdown: str) -> str:
        """Another's Markdown keeps its lists, tables and emphasis, but no link, image or HTML."""
        lines = (_IN_MARKDOWN.sub(self._defuse, line) for line in markdown.splitlines())
        return "\n".join(f"> {line}".rstrip() for line in lines)

    def _prose(self, text: str) -> str:
        """Markdown would join lines, and take the line after a list as part of its last item."""
        kinds = groupby(text.splitlines(), lambda line: line and bool(_LIST_ITEM.match(line)))
        blocks = ("  \n".join(map(self.inline, lines)) for kind, lines in kinds if kind != "")
        return "\n\n".join(blocks)

    def _table(self, table: Table) -> str:
        columns, *rows = ([*map(self.inline, row)] for row in (table.columns, *table.rows))
        return pipe_table(columns, rows)

    def _defuse(self, match: re.Match[str]) -> str:
        if match["own"]:
            return f"<{self.origin}{match[0]}>"
        return f"`{match[0]}`" if match["foreign"] else f"\\{match[0]}"
