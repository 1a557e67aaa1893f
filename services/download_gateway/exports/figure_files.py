"""Figures as a file to download."""

import asyncio
from functools import partial
from typing import Literal

from fastapi import Response

from counterfoil_contracts.arr_ingest.figures import FiguresResult
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.refusals import TooLarge
from counterfoil_runtime.children import LimitExceeded, Limits, run_in_child
from download_gateway.exports.figures_csv import figures_csv
from download_gateway.exports.figures_workbook import figures_workbook
from download_gateway.http.transfer import attachment

FileFormat = Literal["csv", "xlsx"]

_WRITERS = {"csv": figures_csv, "xlsx": figures_workbook}
_LIMITS = Limits(memory_bytes=1024**3, cpu_seconds=60)
_ROWS_IN_A_THREAD = 500  # a thread holds the GIL, but starts sooner than a child process


async def download(
    result: FiguresResult, format: FileFormat, language: Language | None
) -> Response:
    query = result.query
    hotel = query.properties if len(query.properties) == 1 else ()
    name = "-".join([*hotel, "figures", f"{query.first}-to-{query.last}.{format}"])
    return attachment(await _content(result, format, language or "en"), name)


async def _content(result: FiguresResult, format: FileFormat, language: Language) -> bytes:
    write = partial(_WRITERS[format], result, language)
    if len(result.rows) + len(result.versions) <= _ROWS_IN_A_THREAD:
        return await asyncio.to_thread(write)
    try:
        return await run_in_child(write, _LIMITS)
    except LimitExceeded:
        raise TooLarge(Text("This file would be too large. Ask for less at once.")) from None
