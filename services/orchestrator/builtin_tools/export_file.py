"""The tool `export_file`, by which an agent turns a page or a workspace file into a stored file."""

import asyncio
from functools import partial
from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from counterfoil_contracts.artifact_store import HTML_RULE, File, FileName
from counterfoil_contracts.i18n import Language, Text
from counterfoil_runtime.children import run_in_child
from counterfoil_skills import CHILD_LIMITS, Arguments, Call, Reply, tool
from counterfoil_text.language import language_of
from orchestrator.builtin_tools.citations import resolve_citations
from orchestrator.calls.call import RecordedCall
from orchestrator.calls.results import file_ready
from orchestrator.records import origins, run_rows
from orchestrator.sandbox import workspace

_PAGES = (".html", ".htm")
_LABEL = Text("Saves a file for the user")  # with no docstring, this puts it in the catalogue
_DESCRIPTION = (
    f"{_LABEL}. Gives its receipt, with a download_url. No file exists until "
    "this has succeeded. Give {html, fileName} for a page that you wrote, or {path, fileName} for "
    'a file in the workspace. To cite a source in a page, write <cite data-source="RECEIPT_ID">'
    "</cite> with the receipt_id of an earlier tool result: it becomes a numbered reference, and "
    "the list of sources is added for you.\n"
)


class FileToExport(Arguments):
    file_name: FileName = Field(alias="fileName")
    html: str | None = None
    path: str | None = Field(None, max_length=1000)
    artifact_id: UUID | None = Field(None, description="To add a revision to an earlier file")
    reservation_id: UUID | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.html is None) == (self.path is None):
            raise ValueError(Text("give either html or path"))
        return self


@tool(
    level="draft_write",
    description=_DESCRIPTION + HTML_RULE,
    rendered=("html",),
    reply=lambda file: Reply(answer=file_ready(file)),
)
async def export_file(export: FileToExport, call: Call) -> File:
    call = RecordedCall.of(call)
    run = await run_rows.load(call.reads, call.run.id)
    if export.path is None:
        content, is_page = (export.html or "").encode(), True
    else:
        archive = await workspace.fetch(call.work, run.workspace)
        content = await asyncio.to_thread(workspace.read, archive, export.path)
        is_page = export.path.lower().endswith(_PAGES)
    workspace.check_size(len(content))
    named_as_page = export.file_name.lower().endswith(_PAGES)
    held = [*await origins.seen_by(call.reads, run.id), *origins.authority_of(run)]
    if is_page or named_as_page:
        language: Language = "zh" if language_of(export.file_name) == "zh" else run.language
        content = await run_in_child(
            partial(resolve_citations, content, held, language), CHILD_LIMITS
        )
    return await call.commit_file(
        content,
        held,
        file_name=export.file_name,
        is_html=export.html is not None or (is_page and not named_as_page),
        artifact_id=export.artifact_id,
        reservation_id=export.reservation_id,
    )
