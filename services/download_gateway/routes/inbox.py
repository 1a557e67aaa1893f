"""Routes of the inbox that apply to the caller's account unless told otherwise."""

from uuid import UUID

from counterfoil_contracts.endpoints import INBOX
from counterfoil_contracts.orchestrator.inbox import (
    ChosenPreferences,
    GetPreferences,
    MarkRead,
    Preferences,
    SetPreferences,
)
from counterfoil_contracts.values import Done
from download_gateway.http.caller import CurrentCaller
from download_gateway.http.routing import api_router

router = api_router(INBOX)


@router.post("/inbox/read")
async def mark_all_read(caller: CurrentCaller) -> Done:
    return await caller.ask(MarkRead())


@router.get("/inbox/preferences")
async def get_preferences(caller: CurrentCaller, account_id: UUID | None = None) -> Preferences:
    return await caller.ask(GetPreferences(account_id=account_id or caller.actor.id))


@router.put("/inbox/preferences")
async def set_preferences(
    body: ChosenPreferences, caller: CurrentCaller, account_id: UUID | None = None
) -> Preferences:
    return await caller.ask(SetPreferences(account_id=account_id or caller.actor.id, **dict(body)))
