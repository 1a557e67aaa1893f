"""Routes that wait for a run, and those for the latest conversation or for all."""

import json
from collections.abc import AsyncIterator
from uuid import UUID

from fastapi import Request, Response

from counterfoil_contracts.endpoints import ASSISTANT
from counterfoil_contracts.i18n import render_all
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.calls import Decide, DecisionBody, GetDecidedRun
from counterfoil_contracts.orchestrator.conversations import (
    Conversation,
    DeleteConversations,
    GetConversation,
)
from counterfoil_contracts.orchestrator.progress import PROGRESS_EVENTS
from counterfoil_contracts.orchestrator.runs import (
    GetRun,
    GetRunTrace,
    Run,
    RunRequest,
    RunTrace,
    StartRun,
)
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.values import Done, Wait
from download_gateway.http.caller import Caller, CurrentCaller, WantedPage
from download_gateway.http.polling import WAIT_SECONDS, awaited
from download_gateway.http.progress import (
    EVENT_STREAM,
    KEEP_ALIVE,
    changes,
    event,
    read_run,
    unbuffered,
    wants_events,
    watch,
)
from download_gateway.http.routing import api_router

router = api_router(ASSISTANT)


@router.post(
    "/orchestrator/run", response_model=Run, responses={200: {"content": {EVENT_STREAM: {}}}}
)
async def start_run(
    body: RunRequest, request: Request, caller: CurrentCaller, wait: Wait = WAIT_SECONDS
) -> Run | Response:
    """With `Accept: text/event-stream`, the events `route` and `tool_call` precede the `run`."""
    started = await caller.ask(StartRun(**dict(body)))
    if wants_events(request):
        return unbuffered(_events(caller, started.run_id, wait))
    return await _closed(caller, started.run_id, wait)


async def _events(caller: Caller, run_id: UUID, seconds: float) -> AsyncIterator[str]:
    def worded(name: str, data: Model) -> str:
        fields = render_all(data.model_dump(mode="json"), caller.language or "en")
        return event(json.dumps(fields), name)

    before = None
    try:
        async for progress in watch(caller, run_id, seconds):
            news = changes(before, progress)
            yield "".join(worded(PROGRESS_EVENTS[type(n)], n) for n in news) or KEEP_ALIVE
            before = progress
        yield worded("run", await read_run(caller, run_id))
    except Refusal as refusal:
        yield worded("error", refusal.problem())


async def _closed(caller: Caller, run_id: UUID, seconds: float) -> Run:
    return await awaited(
        caller,
        lambda wait: GetRun(run_id=run_id, wait=wait),
        lambda run: run.status != "running",
        seconds,
    )


@router.get("/agent-runs/{run_id}")
async def get_run(run_id: UUID, caller: CurrentCaller, wait: Wait = 0) -> RunTrace:
    if wait:
        await _closed(caller, run_id, wait)
    return await caller.ask(GetRunTrace(run_id=run_id))


@router.post("/confirmations/{confirmation_id}")
async def decide(confirmation_id: UUID, body: DecisionBody, caller: CurrentCaller) -> Run:
    await caller.ask(Decide(confirmation_id=confirmation_id, **dict(body)))
    return await awaited(
        caller,
        lambda wait: GetDecidedRun(confirmation_id=confirmation_id, wait=wait),
        lambda run: run.status != "running",
    )


@router.get("/conversations/latest")
async def get_latest_conversation(paging: WantedPage, caller: CurrentCaller) -> Conversation:
    return await caller.ask(GetConversation(paging=paging))


@router.delete("/conversations")
async def delete_conversations(caller: CurrentCaller) -> Done:
    return await caller.ask(DeleteConversations())
