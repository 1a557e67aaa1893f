"""The whole check of one file. It runs in a child process, whose limits are part of it."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from artifact_store.formats import Markup
from artifact_store.markup import charsets, html, xml
from artifact_store.markup.findings import REMEDIES, OverBudget, merged
from counterfoil_contracts.artifact_store import Finding


class Verdict(NamedTuple):
    findings: list[Finding]
    charset: str | None = None
    """What to serve HTML with."""


def check_file(path: Path, markups: frozenset[Markup], *, is_utf8: bool) -> Verdict:
    return check(path.read_bytes(), markups, is_utf8=is_utf8)


def check(content: bytes, markups: frozenset[Markup], *, is_utf8: bool = False) -> Verdict:
    encodings = charsets.of_html(content, is_utf8=is_utf8) if "html" in markups else None

    def readings() -> Iterator[list[Finding]]:
        if encodings:
            for charset in encodings.possible:
                yield from html.readings(charsets.as_utf8(content, charset))
            if encodings.shifts:
                yield [of_whole_file("ambiguous", "Escape sequences that switch the encoding.")]
        if markups - {"html"}:
            document = _unzipped(content)
            source = charsets.as_utf8(document, charsets.of_xml(document))
            yield xml.read(source, is_drawing="svg" in markups)

    try:
        return Verdict(merged(readings()), encodings.served if encodings else None)
    except OverBudget as over:
        return Verdict([of_whole_file("too_complex", str(over))])


def _unzipped(content: bytes) -> bytes:
    """Some browsers open an .svgz from disk. Damaged gzip stays as it is: malformed XML."""
    try:
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error):
        return content


def of_whole_file(kind: str, excerpt: str) -> Finding:
    return Finding(
        kind=kind, place="the document", line=None, excerpt=excerpt, count=1, remedy=REMEDIES[kind]
    )
