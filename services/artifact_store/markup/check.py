"""Checks one file. It runs in a child process, whose limits refuse a file that costs too much."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from artifact_store.formats import Markup
from artifact_store.markup import charsets, html, xml
from artifact_store.markup.findings import REMEDIES, WHOLE_DOCUMENT, LimitReached, merged
from counterfoil_contracts.artifact_store import MarkupFinding
from counterfoil_contracts.i18n import Text


class MarkupVerdict(NamedTuple):
    findings: list[MarkupFinding]
    charset: str | None = None
    """The charset to serve HTML with."""


def check_file(path: Path, markups: frozenset[Markup], *, is_utf8: bool) -> MarkupVerdict:
    return check(path.read_bytes(), markups, is_utf8=is_utf8)


def check(content: bytes, markups: frozenset[Markup], *, is_utf8: bool = False) -> MarkupVerdict:
    encodings = charsets.of_html(content, is_utf8=is_utf8) if "html" in markups else None

    def parses() -> Iterator[list[MarkupFinding]]:
        if encodings:
            for charset in encodings.possible:
                yield from html.parses(charsets.as_utf8(content, charset))
            if encodings.shifts:
                yield [
                    of_whole_file("ambiguous", Text("Escape sequences that switch the encoding."))
                ]
        if markups - {"html"}:
            document = _unzipped(content)
            source = charsets.as_utf8(document, charsets.of_xml(document))
            yield xml.read(source, is_drawing="svg" in markups)

    try:
        return MarkupVerdict(merged(parses()), encodings.served if encodings else None)
    except LimitReached as over:
        return MarkupVerdict([of_whole_file("too_complex", over.args[0])])


def _unzipped(content: bytes) -> bytes:
    """Some browsers open an .svgz from disk. Damaged gzip stays as it is: malformed XML."""
    try:
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error):
        return content


def of_whole_file(kind: str, excerpt: Text) -> MarkupFinding:
    return MarkupFinding(
        kind=kind, place=WHOLE_DOCUMENT, line=None, excerpt=excerpt, count=1, remedy=REMEDIES[kind]
    )
