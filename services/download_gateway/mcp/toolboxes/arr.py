"""The two tools of an outside agent that processes a hotel's export."""

import asyncio
import json
from io import BytesIO
from typing import Any

from fastapi import Request

from counterfoil_contracts.arr_ingest.agents import (
    FETCH_TOOL,
    SUBMIT_TOOL,
    Attachment,
    Exact,
    FetchAttachment,
    Handle,
    IngestionReceipt,
    Submission,
    SubmitResult,
)
from counterfoil_runtime.unknown_fields import read_strictly
from download_gateway.http.caller import Caller
from download_gateway.http.origin import origin_of
from download_gateway.keys import hash_of
from download_gateway.mcp.tool import GatewayTool


class FetchArguments(Exact):
    attachment: Attachment


_FETCH = (
    "Gives a handle for a job's source and its pinned rule set. Pass the one entry of the program "
    "input's oss_attachments, unchanged. The handle's URLs need this same API key."
)
_SUBMIT = (
    "Submits a successful structured-result.json, once. The service processes the source again, "
    "and commits only if every field is the same. The job is done only when this gives a receipt."
)
_FETCH_SCHEMA, _SUBMIT_SCHEMA = FetchArguments.model_json_schema(), Submission.model_json_schema()


async def tools(caller: Caller, request: Request) -> list[GatewayTool]:
    async def fetch(arguments: dict[str, Any]) -> Handle:
        # Models often pass the attachment's fields directly, without the key `attachment`.
        wanted = read_strictly(
            FetchArguments, arguments if "id" not in arguments else {"attachment": arguments}
        )
        handle = await caller.ask(FetchAttachment(attachment=wanted.attachment))
        base = origin_of(request)
        urls = {"source_url": base + handle.source_url, "rule_set_url": base + handle.rule_set_url}
        return handle.model_copy(update=urls)

    async def submit(arguments: dict[str, Any]) -> IngestionReceipt:
        given = read_strictly(Submission, arguments)
        payload = await asyncio.to_thread(json.dumps, given.payload, sort_keys=True)
        async with caller.gateway.runtime.objects.staged(BytesIO(payload.encode())) as blob:
            return await caller.ask(
                SubmitResult(
                    job_id=given.job_id,
                    attempt_no=given.attempt_no,
                    grant_sha256=hash_of(given.submission_grant),
                    payload=blob,
                )
            )

    return [
        GatewayTool(FETCH_TOOL, _FETCH, _FETCH_SCHEMA, fetch),
        GatewayTool(SUBMIT_TOOL, _SUBMIT, _SUBMIT_SCHEMA, submit),
    ]
