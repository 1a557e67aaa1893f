"""Follows a run as it goes, and sends server-sent events."""

import time
from collections.abc import AsyncIterator, Callable, Iterator
from functools import partial
from uuid import UUID

from fastapi import Request
from fastapi.responses import StreamingResponse

from counterfoil_contracts.messages import Command, Reply
from counterfoil_contracts.orchestrator.progress import (
    GetRunProgress,
    Progress,
    RunProgress,
)
from counterfoil_contracts.orchestrator.runs import GetRun, Run
from counterfoil_runtime.commands import as_refusals
from counterfoil_runtime.parties import PartyContext, working_for
from download_gateway.http.caller import Caller
from download_gateway.http.polling import WAIT_SECONDS, awaited

EVENT_STREAM = "text/event-stream"
KEEP_ALIVE = ": keep-alive\n\n"


def wants_events(request: Request) -> bool:
    return EVENT_STREAM in request.headers.get("accept", "").lower()


def event(data: str, name: str | None = None) -> str:
    """`data` is one line."""
    return f"event: {name}\ndata: {data}\n\n" if name else f"data: {data}\n\n"


def unbuffered(body: AsyncIterator[str], media_type: str = EVENT_STREAM) -> StreamingResponse:
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(body, media_type=media_type, headers=headers)


async def watch(
    caller: Caller, run_id: UUID, seconds: float = WAIT_SECONDS
) -> AsyncIterator[RunProgress]:
    """The progress at each change, and every few seconds, until the run or the time has ended."""
    end, seen = time.monotonic() + seconds, ""
    while True:
        progress = await _ask(caller, partial(_query, run_id, seen), end - time.monotonic())
        yield progress
        if progress.status != "running" or time.monotonic() >= end:
            return
        seen = progress.version


def _query(run_id: UUID, seen: str, wait: float) -> GetRunProgress:
    return GetRunProgress(run_id=run_id, seen=seen, wait=wait)


async def read_run(caller: Caller, run_id: UUID) -> Run:
    return await _ask(caller, lambda _: GetRun(run_id=run_id), WAIT_SECONDS)


async def _ask(caller: Caller, query: Callable[[float], Command[Reply]], seconds: float) -> Reply:
    """A response's body is sent after its route has returned, and so outside the route's party."""
    with as_refusals(), working_for(PartyContext(str(caller.actor.id))):
        return await awaited(caller, query, lambda _: True, seconds)


def changes(before: RunProgress | None, after: RunProgress) -> Iterator[Progress]:
    """A call that began and ended between the two is still told twice."""
    if after.route and not (before and before.route):
        yield after.route
    known = {call.id: call.status for call in before.calls} if before else {}
    for call in after.calls:
        if call.id not in known:
            yield call.model_copy(update={"status": "running", "duration_ms": None})
        if call.status != known.get(call.id, "running"):
            yield call
