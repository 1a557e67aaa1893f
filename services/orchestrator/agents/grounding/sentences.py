"""Divides a reply in Markdown into sentences, each with the heading that it stands under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from counterfoil_text import fold, plain
from orchestrator.agents.grounding.words import ORDINARY, cue

_ITEM = re.compile(
    r"\s*(?:[-*+•·] (?:\[[xX]\])?|\(?\d{1,2}[.)、）](?!\d)|[一二三四五六七八九十]、)\s*"
)
_HEADING = re.compile(r"#+ .*|\*\*[^*]+\*\*|.*[:：]\**")
_MARKUP = re.compile(r"[*`]+|^[#>]+ |(?<!\w)_+|(?<!_)_+(?!\w)")
_FIELD = re.compile(r"([^:\d]{1,30}): ?\S")
_RULE = re.compile(r"[-|:= ]+")
_END = re.compile(
    r"(?<=[。！？])|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|No|no|Co|vs)\.)"
    r"(?<!\b(?:Mrs|Ltd|Inc|e\.g|i\.e|Jan|Feb|Mar|Apr|Aug|Sep|Oct|Nov|Dec)\.)"
    r"(?<!approx\.) +(?![a-z])"
)


@dataclass(frozen=True, eq=False)
class Sentence:
    written: str
    text: str
    """Plain, and without markup. A table's row has each header before its cell."""
    heading: "Sentence | None" = None
    is_item: bool = False
    is_heading: bool = False
    goes_on: bool = False
    """It speaks of the same thing as the sentence before it."""

    @property
    def is_question(self) -> bool:
        return self.text.rstrip(" \"')”").endswith("?")


def sentences_in(words: str) -> Iterator[Sentence]:
    headings: list[tuple[int, Sentence]] = []
    in_fields = False
    for line, row in _lines(words):
        written, item = line.strip(), _ITEM.match(line)
        depth = _depth(line, is_item=bool(item or row))
        headings = [(above, heading) for above, heading in headings if above < depth]
        heading = headings[-1][1] if headings else None
        if row:
            yield Sentence(written, row, heading, is_item=True)
            continue
        body = line[item.end() :] if item else written
        parts = [part.strip() for part in _END.split(body) if _bare(part)]
        # Lines such as "Vendor: Acme" and "Amount: 1,200" describe one thing.
        field = _FIELD.match(fold(_bare(body)))
        is_field = bool(field and not ORDINARY.rest(field[1]))
        for at, part in enumerate(parts, 1):
            is_heading = at == len(parts) and bool(_HEADING.fullmatch(body.strip()))
            goes_on = cue("pronoun", fold(_bare(part))) or (in_fields and is_field)
            sentence = Sentence(part, _bare(part), heading, bool(item), is_heading, goes_on)
            yield sentence
            if at == len(parts) and (item or is_heading):
                headings.append((depth, sentence))
        in_fields = is_field


def _lines(words: str) -> Iterator[tuple[str, str]]:
    """Each line with something on it, and its reading if it is a table's row."""
    header: list[str] = []
    for line, below in pairwise([*words.splitlines(), ""]):
        cells = [_bare(cell) for cell in line.strip().strip("|").split("|")]
        if "|" not in line:
            header = []
        if "|" in line and "|" in below and _RULE.fullmatch(below):
            header = cells
        elif line.strip() and not _RULE.fullmatch(line):
            yield line, _row(header, cells) if len(cells) > 1 else ""


def _depth(line: str, is_item: bool) -> int:
    """A line stands under the lines before it that are less deep."""
    if is_item:
        return 2 + min(len(line) - len(line.lstrip()), 12)
    return 0 if line.startswith(("#", "**")) and _HEADING.fullmatch(line.strip()) else 1


def _bare(text: str) -> str:
    """A model groups thousands with the ASCII comma only."""
    return _MARKUP.sub("", plain(text.replace("，", ", "))).strip()


def _row(header: list[str], cells: list[str]) -> str:
    if len(header) != len(cells):
        return ", ".join(cells)
    # The first cell of a row under "#" is list numbering.
    is_numbered = cue("numbering", fold(header[0])) and re.fullmatch(r"\d\d?", cells[0])
    pairs = list(zip(header, cells, strict=True))[1 if is_numbered else 0 :]
    return ", ".join(_cell(title, cell) for title, cell in pairs if cell.strip("-—– "))


def _cell(title: str, cell: str) -> str:
    scale = "万" if re.search(r"\(万.{0,3}\)", title) and cell[-1].isdecimal() else ""
    return f"{fold(title)}: {cell}{scale}"
