"""Routes of the router that take an SOP or cases, or adapt their request or reply."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from io import BytesIO
from typing import Annotated
from uuid import UUID

from fastapi import Query, Request
from pydantic import Field

from counterfoil_contracts.endpoints import ROUTING
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.supervisor_router.decisions import (
    QUERY_CHARACTERS,
    CorrectDecision,
    Decision,
    RouteMessage,
    Turn,
    Utterance,
)
from counterfoil_contracts.supervisor_router.lobs import (
    Activation,
    GetLob,
    GetSop,
    LobWithSop,
    PutSop,
)
from counterfoil_contracts.supervisor_router.sops import MAX_SOP_BYTES, sop_text
from counterfoil_contracts.supervisor_router.trials import (
    MAX_CASES_BYTES,
    Calibrate,
    Calibrated,
    Cases,
    DryRun,
    Evaluate,
    Scores,
    TrySop,
)
from counterfoil_contracts.values import Blob
from counterfoil_text.language import language_of
from download_gateway.http.caller import Caller, CurrentCaller
from download_gateway.http.routing import Body, api_router, takes

router = api_router(ROUTING)

TAKES_SOP = takes(MAX_SOP_BYTES, {"text/markdown": {"schema": {"type": "string"}}})
TAKES_CASES = takes(MAX_CASES_BYTES)


class MessageBody(Body):
    lob: str
    query: Utterance
    history: tuple[Turn, ...] | None = None


class CorrectionBody(Body):
    agent: str | None = Field(description="Null or `out_of_scope` if it is for no agent")


@asynccontextmanager
async def staged(cases: Cases, caller: Caller) -> AsyncIterator[Blob]:
    content = await asyncio.to_thread(cases.model_dump_json)
    async with caller.gateway.runtime.objects.staged(BytesIO(content.encode())) as blob:
        yield blob


@router.post("/route")
async def route_message(body: MessageBody, caller: CurrentCaller) -> Decision:
    command = RouteMessage(lob=body.lob, query=body.query, history=body.history or ())
    decision = await caller.ask(command)
    reason = decision.reason.render(language_of(body.query.strip()[:QUERY_CHARACTERS]))
    return decision.model_copy(update={"reason": Text.verbatim(reason)})


@router.get("/lobs/{lob}")
async def get_lob(lob: str, caller: CurrentCaller, version_no: int | None = None) -> LobWithSop:
    found = await caller.ask(GetLob(lob=lob, version_no=version_no))
    same_version = GetSop(lob=lob, version_no=found.version_no)
    return LobWithSop(**dict(found), sop=await caller.ask(same_version) if found.sop_hash else None)


@router.put("/lobs/{lob}/sop", openapi_extra=TAKES_SOP)
async def put_sop(
    lob: str, request: Request, caller: CurrentCaller, replaces: int | None = None
) -> Activation:
    return await caller.ask(PutSop(lob=lob, sop=sop_text(await request.body()), replaces=replaces))


@router.post("/lobs/{lob}/dry-run", openapi_extra=TAKES_SOP)
async def try_sop(lob: str, request: Request, caller: CurrentCaller, recent: int = 200) -> DryRun:
    return await caller.ask(TrySop(lob=lob, sop=sop_text(await request.body()), recent=recent))


@router.post("/lobs/{lob}/evaluate", openapi_extra=TAKES_CASES)
async def evaluate_lob(lob: str, body: Cases, caller: CurrentCaller) -> Scores:
    async with staged(body, caller) as cases:
        return await caller.ask(Evaluate(lob=lob, cases=cases))


@router.post("/lobs/{lob}/calibrate", openapi_extra=TAKES_CASES)
async def calibrate_lob(
    lob: str,
    body: Cases,
    caller: CurrentCaller,
    learn: Annotated[bool, Query(description="Keep the cases as further examples")] = True,
) -> Calibrated:
    async with staged(body, caller) as cases:
        return await caller.ask(Calibrate(lob=lob, cases=cases, learn=learn))


@router.post("/decisions/{decision_id}/correction")
async def correct_decision(
    decision_id: UUID, body: CorrectionBody, caller: CurrentCaller
) -> Activation:
    agent = None if body.agent == "out_of_scope" else body.agent
    return await caller.ask(CorrectDecision(decision_id=decision_id, agent=agent))
