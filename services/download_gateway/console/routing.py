"""Routes for pages: a form must come from our own origin, and a visitor needs a login."""

from fastapi import APIRouter, Depends, Request

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Forbidden, Unauthenticated
from download_gateway.console.language import load_account_language, page_language
from download_gateway.console.sections import SECTIONS
from download_gateway.console.visitor import Visitor
from download_gateway.http.origin import origin_of
from download_gateway.http.routing import Guarded, login_of


class PublicPage(Guarded):
    """A page that needs no login."""

    async def admit(self, request: Request) -> Visitor | None:
        if request.method != "GET":
            _require_own_origin(request)
        if login := await login_of(request):
            await load_account_language(request, login.actor())
        return None


async def _common_parameters(language: str = "", done: str = "") -> None:
    """Declares the query parameters that every page takes, or they would be refused as unknown."""


def page_router(route_class: type[PublicPage], prefix: str = "") -> APIRouter:
    return APIRouter(
        prefix=prefix,
        route_class=route_class,
        dependencies=[Depends(_common_parameters)],
        include_in_schema=False,
    )


def section_router(name: str) -> APIRouter:
    section = SECTIONS[name]

    class SectionPage(PublicPage):
        async def admit(self, request: Request) -> Visitor:
            await super().admit(request)
            if (login := request.state.login) is None:
                raise Unauthenticated(Text("Sign in first."))
            if not section.admits(actor := login.actor()):
                raise Forbidden(
                    Text(
                        "This needs the role {roles:or}. Ask an administrator for it.",
                        roles=section.roles,
                    )
                )
            key = request.headers.get("idempotency-key")
            gateway, language = request.app.state.gateway, page_language(request)
            return Visitor(gateway, actor, key, language, request=request, login=login)

    return page_router(SectionPage, section.path)


def _require_own_origin(request: Request) -> None:
    """The defence against forged requests: browsers set these headers, and no page can."""
    if site := request.headers.get("sec-fetch-site"):
        ours = site == "same-origin"
    else:  # that header is sent only to HTTPS and to loopback
        ours = request.headers.get("origin") == origin_of(request)
    if not ours:
        raise Forbidden(
            Text("This form was not sent from the console. Open its page and try again.")
        )
