"""Splits an SOP into lines, without list markers, escapes and comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll

# In an SOP, a deep indent, a rule under a line and "[TAG]: text" are plain text, not Markdown.
_MARKDOWN = MarkdownIt("commonmark").disable(["code", "lheading", "reference"])
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_TYPED_HEADING = re.compile(r"([#＃]+)\s*(.*)")
_TYPED_BULLET = re.compile(r"^(?:[-－–+*•·●]|\d+[.、)）．](?!\d))\s*")


class SopLine(NamedTuple):
    number: int
    text: str
    heading_level: int = 0
    fenced: bool = False


def lines_of(markdown: str) -> Iterator[SopLine]:
    level = 0
    for token in _MARKDOWN.parse(markdown):
        if token.type in ("heading_open", "heading_close"):
            level = len(token.markup) if token.nesting == 1 else 0
        elif token.map and token.content:
            fenced = token.type == "fence"
            content = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), token.content)
            for number, raw in enumerate(content.split("\n"), token.map[0] + 1 + fenced):
                text = unescapeAll(raw).replace("**", "").strip()
                if typed := _TYPED_HEADING.fullmatch(text):
                    yield SopLine(number, typed[2], len(typed[1]), fenced)
                elif text:
                    yield SopLine(
                        number, text if level else _TYPED_BULLET.sub("", text), level, fenced
                    )
