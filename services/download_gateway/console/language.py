"""The language of a page: the account's choice, else the browser's."""

import asyncio
from contextlib import suppress

from fastapi import Request, Response

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.i18n import LANGUAGES, Language
from counterfoil_contracts.orchestrator.inbox import GetPreferences
from counterfoil_contracts.refusals import Refusal
from download_gateway.http.language import accepted_language
from download_gateway.http.origin import set_cookie

_COOKIE = "counterfoil_language"
_COOKIE_SECONDS = 365 * 86400
_LOOKUP_SECONDS = 1


async def load_account_language(request: Request, actor: Actor) -> None:
    """If the orchestrator is down or slow, the page goes on with the cookie's language."""
    with suppress(Refusal, TimeoutError):
        async with asyncio.timeout(_LOOKUP_SECONDS):
            query = GetPreferences(account_id=actor.id)
            preferences = await request.app.state.gateway.runtime.ask(query, actor=actor)
            request.state.account_language = preferences.language


def page_language(request: Request) -> Language:
    return _chosen_language(request) or accepted_language(request)


def remember_language(request: Request, response: Response, chosen: Language | None = None) -> None:
    """The cookie serves the pages that can't look the choice up, such as the sign-in page."""
    language = chosen or _chosen_language(request)
    if language and language != request.cookies.get(_COOKIE):
        set_cookie(request, response, _COOKIE, language, _COOKIE_SECONDS)


def _chosen_language(request: Request) -> Language | None:
    choices = (
        request.query_params.get("language"),
        getattr(request.state, "account_language", None),
        request.cookies.get(_COOKIE),
    )
    return next((known for choice in choices for known in LANGUAGES if known == choice), None)
