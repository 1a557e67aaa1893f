"""A run's stored tool results, as a language model, sandboxed code and child runs get them."""

from collections.abc import Sequence
from uuid import UUID

import sqlalchemy as sa
from pydantic import JsonValue

from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n import Text, render_all
from orchestrator.calls.session import RunSession
from orchestrator.records.run_rows import CallRow, RunRow
from orchestrator.tables import tool_calls

HANDED_DOWN = "handed_down"
"""The key, in a child run's context, of the calls that its parent chose for it."""
_LATEST = 50


def output_for_a_model(session: RunSession, row: CallRow) -> JsonValue:
    output, tool = row.response_json, session.state.tools.get(row.tool_name)
    if output and tool and tool.redact and not session.state.settings.llm_sees_guest_names:
        output = tool.dump_output(tool.redact(tool.load_output(output)))
    worded: JsonValue = render_all(output, session.run.language)
    return worded


def shown_to_a_model(session: RunSession, row: CallRow) -> JsonValue:
    output = output_for_a_model(session, row)
    receipts: list[JsonValue] = [*dict.fromkeys(origin.receipt_id for origin in row.origins)]
    return {"id": str(row.id), "tool": row.tool_name, "output": output, "receipts": receipts}


def handed_down(run: RunRow) -> list[UUID]:
    """The calls whose results a child run got from its parent."""
    ids = (run.context.model_extra or {}).get(HANDED_DOWN, ()) if run.ancestors else ()
    return [*map(UUID, ids)]


async def stored(session: RunSession, chosen: Sequence[UUID] | None = None) -> list[CallRow]:
    """The run's own results and those handed down to it, or the `chosen` among them."""
    run = session.record
    held = tool_calls.select().where(
        sa.or_(tool_calls.c.run_id == run.id, tool_calls.c.id.in_(handed_down(run))),
        tool_calls.c.response_json.is_not(None),
    )
    if chosen is not None:
        held = held.where(tool_calls.c.id.in_(chosen))
    latest = held.order_by(tool_calls.c.id.desc()).limit(_LATEST)
    return (await session.reads.all(CallRow, latest))[::-1]


def file_ready(file: File) -> Text:
    return Text("{file_name} is ready: {url}", file_name=file.file_name, url=file.download_url)
