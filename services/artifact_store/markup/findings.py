"""Collects effects into a list that a person or a model can act on."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from counterfoil_contracts.artifact_store import MarkupFinding
from counterfoil_contracts.i18n import Text

REMEDIES = {
    "script": Text(
        "Remove the script, and write its results into the page. Draw charts as inline SVG."
    ),
    "handler": Text(
        "Remove the attribute. <details> and CSS (:hover, :checked, :target) need no script."
    ),
    "script_url": Text("Link to an https: address or a #fragment instead."),
    "frame": Text("Put the frame's content into the page itself, or link to it."),
    "object": Text("Use inline SVG or an <img> with a data: URL, or link to the file."),
    "form": Text("Remove the <form> tags and form... attributes. Inputs and buttons may stay."),
    "refresh": Text("Remove it, and offer an ordinary link instead."),
    "base": Text("Remove it, and write each link in full."),
    "style_sheet": Text(
        "Copy the rules into a <style> element. For web fonts, name system fonts instead."
    ),
    "resource": Text(
        "Embed the image or font as a data: URL, draw it as inline SVG, or link to it."
    ),
    "request": Text("Remove it: it makes the browser contact a server by itself."),
    "ambiguous": Text("Browsers differ on what this means. Remove it, and save the file as UTF-8."),
    "malformed": Text("Mend the XML there: a browser acts on everything before the error."),
    "too_complex": Text("Close each tag that you open, or split the page into several."),
}
"""Each kind of finding, with what the author can do about it."""

WHOLE_DOCUMENT = Text("the document")
_OTHERS = Text("(others of this kind)")

MAX_NODES = 2_500_000
MAX_DEPTH = 512
_MAX_LISTED = 100  # keeps a refusal within one message
_MAX_CHARACTERS = 160


class Effect(NamedTuple):
    kind: str
    excerpt: str
    """A quotation from the file, or a short `Text` that describes the place."""
    cue: str
    """Text by which to find it in the source, since lexbor keeps no positions."""


class LimitReached(Exception):
    """Its argument is a `Text` that names the limit."""


def check_limits(nodes: int, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitReached(Text("Its elements are nested more than {limit} deep.", limit=MAX_DEPTH))
    if nodes > MAX_NODES:
        raise LimitReached(Text("It has more than {limit:number} nodes.", limit=MAX_NODES))


class FindingCollector:
    """The findings of one parse. Once the list is full, further ones are counted by kind."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._counts: Counter[tuple[str, Text]] = Counter()
        self._places: dict[tuple[str, Text], tuple[Text, int | None]] = {}

    def add(self, effect: Effect, path: Callable[[], list[str]], line: int | None = None) -> None:
        key = effect.kind, _short(effect.excerpt)
        if key not in self._places and len(self._places) >= _MAX_LISTED:
            key = effect.kind, _OTHERS
        if key not in self._places:
            place = _short(" > ".join(path()[-5:])) or WHOLE_DOCUMENT
            self._places[key] = place, line or self._line_of(effect.cue)
        self._counts[key] += 1

    def listed(self) -> list[MarkupFinding]:
        return [
            MarkupFinding(
                kind=kind,
                place=place,
                line=line,
                excerpt=excerpt,
                count=self._counts[kind, excerpt],
                remedy=REMEDIES[kind],
            )
            for (kind, excerpt), (place, line) in self._places.items()
        ]

    def _line_of(self, cue: str) -> int | None:
        # Line ends and character references are not as they were in the source.
        start = cue.strip()[:_MAX_CHARACTERS].partition("\n")[0].partition("&")[0].encode()
        offset = self._source.find(start) if start else -1
        return self._source.count(b"\n", 0, offset) + 1 if offset >= 0 else None


def merged(parses: Iterable[list[MarkupFinding]]) -> list[MarkupFinding]:
    """The findings of all parses, without duplicates."""
    found: dict[tuple[str, str], MarkupFinding] = {}
    for reading in parses:
        for finding in reading:
            found.setdefault((finding.kind, finding.excerpt), finding)
    return list(found.values())[: _MAX_LISTED + len(REMEDIES)]


def _short(text: str) -> Text:
    if isinstance(text, Text):
        return text
    text = " ".join(text[: 4 * _MAX_CHARACTERS].split())
    return Text.verbatim(
        text if len(text) <= _MAX_CHARACTERS else f"{text[: _MAX_CHARACTERS - 1]}…"
    )
