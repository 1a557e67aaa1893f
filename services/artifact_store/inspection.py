"""Copies a file into the store's bucket, and refuses it if it would run or load anything."""

import asyncio
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from artifact_store import formats
from artifact_store.markup import charsets
from artifact_store.markup.check import MarkupVerdict, check_file, of_whole_file
from counterfoil_contracts.artifact_store import ActiveContent, MarkupFinding, SaveFile, TooComplex
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.values import Blob
from counterfoil_runtime.children import LimitExceeded, Limits, run_in_child
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.objects import Objects
from counterfoil_runtime.telemetry import span

LIMITS = Limits(memory_bytes=1024**3, cpu_seconds=10)
_EXCESSES = {
    "memory": Text("Parsing it takes more memory than a page may have."),
    "time": Text("Parsing it takes more time than a page may have."),
}


async def copy_and_check(objects: Objects, command: SaveFile) -> tuple[Blob, str]:
    """The stored bytes, and the media type to serve them with."""
    media_type = formats.media_type(command.file_name, is_html=command.is_html)
    with NamedTemporaryFile(prefix="counterfoil-check-") as copy:
        blob = await objects.adopt(command.blob, str(new_id()), copy)
        findings, charset = await _check(copy, command)
        if findings:
            await objects.own.delete(blob.key)
            raise refusal_for(findings)
        if media_type.startswith("text/") and (
            charset := charset or await asyncio.to_thread(charsets.of_text, copy)
        ):
            media_type += f"; charset={charset}"
    return blob, media_type


async def _check(copy: IO[bytes], command: SaveFile) -> MarkupVerdict:
    copy.seek(0)
    head = copy.read(formats.HEAD_BYTES)
    markups: set[formats.Markup] = {"html"} if command.is_html else set()
    for name in filter(None, (command.file_name, command.download_name)):
        markups |= formats.markups(name, b"" if command.is_html else head)
    if not markups:
        return MarkupVerdict([])
    check = partial(check_file, Path(copy.name), frozenset(markups), is_utf8=command.is_html)
    try:
        with span("check markup"):
            return await run_in_child(check, LIMITS)
    except LimitExceeded as exceeded:
        return MarkupVerdict([of_whole_file("too_complex", _EXCESSES[exceeded.limit])])


def refusal_for(findings: list[MarkupFinding]) -> Refusal:
    listed = [finding.model_dump() for finding in findings]
    if (first := findings[0]).kind == "too_complex":
        return TooComplex(Text.sentences([first.excerpt, first.remedy]), findings=listed)
    if all(finding.kind == "malformed" for finding in findings):
        detail = Text(
            "This file is not well-formed XML: {cause}, in line {line}. {remedy}",
            cause=first.excerpt,
            line=first.line,
            remedy=first.remedy,
        )
    else:
        detail = Text.plural(
            "This file would run or load something, in {count} place. "
            "Mend each of the findings, and save it again.",
            "This file would run or load something, in {count} places. "
            "Mend each of the findings, and save it again.",
            count=sum(finding.count for finding in findings),
        )
    return ActiveContent(detail, findings=listed)
