"""The patrol's routes that do more than forward: they wait for an outcome, or take larger pages."""

from typing import Annotated
from uuid import UUID

from fastapi import Query

from counterfoil_contracts.endpoints import EXPLORATION
from counterfoil_contracts.exploration_patrol.beats import BeatReport, GetBeat, StartBeat
from counterfoil_contracts.exploration_patrol.campaigns import Listing, Look
from counterfoil_contracts.exploration_patrol.sessions import AwaitReply, SendMessage, Turn
from counterfoil_contracts.exploration_patrol.targets import Utterance
from counterfoil_contracts.values import Paging, Wait
from download_gateway.http.caller import CurrentCaller
from download_gateway.http.routing import Body, api_router

router = api_router(EXPLORATION)


class MessageRequest(Body):
    content: Utterance


class BeatRequest(Body):
    campaign_id: UUID | None = None


@router.get("/exploration/patrol")
async def look_for_campaigns(
    caller: CurrentCaller,
    cursor: str | None = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 200,
) -> Listing:
    """A key sees each result once. To get a lost response again, repeat its Idempotency-Key."""
    return await caller.ask(Look(paging=Paging(cursor=cursor, limit=limit)))


@router.post("/exploration/sessions/{session_id}/messages")
async def send_to_target(session_id: UUID, body: MessageRequest, caller: CurrentCaller) -> Turn:
    sent = await caller.ask(SendMessage(session_id=session_id, content=body.content))
    return await caller.ask(AwaitReply(session_id=session_id, turn_no=sent.turn_no))


@router.post("/exploration/beat")
async def run_beat(
    caller: CurrentCaller, body: BeatRequest | None = None, wait: Wait = 300
) -> BeatReport:
    beat = await caller.ask(StartBeat(**dict(body or ())))
    return await caller.ask(GetBeat(beat_id=beat.id, wait=wait))
