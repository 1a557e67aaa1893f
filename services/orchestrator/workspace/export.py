"""The tool `export_file`: the one way from a run to a file."""

import asyncio
import io
from functools import partial
from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from counterfoil_contracts.artifact_store import (
    HTML_RULE,
    MAX_FILE_BYTES,
    File,
    FileName,
    SaveFile,
)
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.refusals import TooLarge
from counterfoil_runtime.children import run_in_child
from counterfoil_text.data_files import data_file
from counterfoil_text.language import language_of
from orchestrator.children import LIMITS
from orchestrator.phrases import say
from orchestrator.runs import origins, rows
from orchestrator.tool import Arguments, Call, Reply, Tool
from orchestrator.workspace import files
from orchestrator.workspace.publication import publish

_PAGES = (".html", ".htm")


class Export(Arguments):
    file_name: FileName = Field(alias="fileName")
    html: str | None = None
    path: str | None = Field(None, max_length=1000)
    artifact_id: UUID | None = Field(None, description="To add a revision to an earlier file")
    reservation_id: UUID | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (self.html is None) == (self.path is None):
            raise ValueError("give either html or path")
        return self


async def _export(export: Export, call: Call) -> File:
    work = call.work
    run = await rows.load(work.reads, call.turn.run.id)
    if export.path is None:
        content, is_page = (export.html or "").encode(), True
    else:
        workspace = await files.fetch(work, run.workspace)
        content = await asyncio.to_thread(files.read, workspace, export.path)
        is_page = export.path.lower().endswith(_PAGES)
    if len(content) > MAX_FILE_BYTES:
        raise TooLarge(f"A file may have at most {MAX_FILE_BYTES:,} bytes.")
    named_as_page = export.file_name.lower().endswith(_PAGES)
    held = [*await origins.seen_by(work.reads, run.id), *origins.authority_of(run)]
    if is_page or named_as_page:
        language: Language = "zh" if language_of(export.file_name) == "zh" else run.language
        cited = partial(publish, content, held, say("sources", language))
        content = await run_in_child(cited, LIMITS)
    async with work.objects.staged(io.BytesIO(content)) as blob:
        file = await call.ask(
            SaveFile(
                blob=blob,
                file_name=export.file_name,
                is_html=export.html is not None or (is_page and not named_as_page),
                artifact_id=export.artifact_id,
                reservation_id=export.reservation_id,
                origins=tuple(held),
                written_at=work.now,
            )
        )
    call.files.append(file)
    return file


def tell_of(file: File, language: Language) -> Reply:
    named = {"file_name": file.file_name, "download_url": file.download_url}
    return Reply(answer=say("exported", language, **named))


export_file = Tool(
    "export_file",
    data_file("orchestrator.workspace", "export_file.md") + HTML_RULE,
    "draft_write",
    Export,
    File,
    _export,
    tell=tell_of,
)
