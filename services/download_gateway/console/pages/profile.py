"""One's own account: password, keys, time zone, and where it is signed in."""

from datetime import timedelta
from uuid import UUID

from fastapi import Response

from counterfoil_contracts.download_gateway import ChangeAccount, KeyKind, ListKeys, RevokeKey
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.orchestrator.inbox import SetPreferences
from counterfoil_contracts.refusals import InvalidRequest
from download_gateway.console.forms import Posted, time_zones
from download_gateway.console.pages.signing_in import check_password
from download_gateway.console.routing import section_router
from download_gateway.console.visit import CurrentVisit, Visit
from download_gateway.http.caller import WantedPage
from download_gateway.routes import accounts
from download_gateway.signing_in import logins

router = section_router("profile")

_FRESH = timedelta(hours=1)


@router.get("")
async def show_profile(paging: WantedPage, visit: CurrentVisit) -> Response:
    runtime = visit.gateway.runtime
    return visit.show(
        "profile.html",
        keys=await visit.ask(ListKeys(paging=paging)),
        logins=await logins.latest(runtime.ledger, visit.actor.id),
        now=runtime.clock(),
        asks_current=not _just_came_by_link(visit),
        time_zones=time_zones(),
    )


@router.post("/password")
async def change_password(
    visit: CurrentVisit, password: Posted[str], again: Posted[str], current: Posted[str] = ""
) -> Response:
    if password != again:
        raise InvalidRequest("The two new passwords differ. Type them again.")
    new = accounts.PasswordRequest.model_validate({"password": password})
    if not _just_came_by_link(visit):
        await check_password(visit.request, visit.actor.name, current)
    await accounts.set_password(visit.actor.id, new, visit)
    return visit.go(router.prefix, done="password")


@router.post("/preferences")
async def set_preferences(
    visit: CurrentVisit, time_zone: Posted[str], language: Posted[Language]
) -> Response:
    zone = ChangeAccount(account_id=visit.actor.id, time_zone=time_zone)
    # The other service goes first, so that nothing is saved if it is down.
    await visit.ask(SetPreferences(account_id=visit.actor.id, language=language))
    await visit.ask(zone)
    return visit.go(router.prefix, language=language, done="saved")


@router.post("/keys")
async def create_key(visit: CurrentVisit, name: Posted[str], kind: Posted[KeyKind]) -> Response:
    key = await accounts.create_key(accounts.KeyRequest(name=name, kind=kind), visit)
    return visit.show("secret.html", name=key.name, key=key.api_key, link=None)


@router.post("/keys/{key_id}/revoke")
async def revoke_key(key_id: UUID, visit: CurrentVisit) -> Response:
    await visit.ask(RevokeKey(key_id=key_id))
    return visit.go(router.prefix, done="revoked")


def _just_came_by_link(visit: Visit) -> bool:
    """Then there is no password yet, or it is forgotten."""
    age = visit.gateway.runtime.clock() - visit.login.created_at
    return visit.login.link_by is not None and age < _FRESH
