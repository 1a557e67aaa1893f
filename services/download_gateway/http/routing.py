"""The base of every route: it authenticates before it reads the body, and limits its size."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive

from counterfoil_contracts.endpoints import MAX_BODY_BYTES, ApiSection
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest, Problem, TooLarge
from counterfoil_contracts.validation import invalid
from counterfoil_runtime.commands import as_refusals
from counterfoil_runtime.parties import PartyContext, working_for
from download_gateway.auth import logins
from download_gateway.gateway import Gateway
from download_gateway.http.caller import Caller
from download_gateway.http.language import localize, requested_language
from download_gateway.http.problems import MEDIA_TYPE
from download_gateway.keys import authenticate

_LIMIT = "x-max-body-bytes"
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "schema": {"type": "string"},
    "description": "A repeat under the same key has no second effect, and gets the same reply.",
}
SECURITY_SCHEMES = {
    "ApiKey": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
    "Bearer": {"type": "http", "scheme": "bearer"},
    "Login": {"type": "apiKey", "in": "cookie", "name": logins.COOKIE},
}
_BY_KEY: list[dict[str, list[str]]] = [{"ApiKey": []}, {"Bearer": []}]
NAVIGABLE = {"security": [*_BY_KEY, {"Login": []}]}
"""The `openapi_extra` of a link that works by plain navigation."""


class Body(BaseModel):
    """A request's JSON, where no model of the contracts describes it."""

    model_config = ConfigDict(frozen=True)


def takes(max_bytes: int, content: dict[str, Any] | None = None) -> dict[str, Any]:
    """A route's `openapi_extra`: the limit on its body, and the forms that it reads by itself."""
    return {_LIMIT: max_bytes} | ({"requestBody": {"content": content}} if content else {})


def api_router(section: ApiSection) -> APIRouter:
    problem = {"description": "A refusal", "content": {MEDIA_TYPE: {"schema": _PROBLEM}}}
    return APIRouter(
        prefix=section.prefix,
        tags=[section.tag],
        route_class=Guarded,
        responses={"default": problem},
    )


_PROBLEM = Problem.model_json_schema()


async def identify(request: Request) -> Caller:
    gateway: Gateway = request.app.state.gateway
    actor = await authenticate(gateway.runtime.ledger, _api_key(request))
    key = request.headers.get("idempotency-key")
    return Caller(gateway, actor, key, requested_language(request))


async def login_of(request: Request) -> logins.Login | None:
    runtime = request.app.state.gateway.runtime
    secret = request.cookies.get(logins.COOKIE)
    login = request.state.login = await logins.find(runtime.ledger, secret, runtime.clock())
    return login


def _api_key(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return request.headers.get("x-api-key") or (token if scheme.lower() == "bearer" else None)


class Guarded(APIRoute):
    """Authenticates, applies the limits, and words a JSON reply in the caller's language."""

    def __init__(self, *args: Any, **options: Any) -> None:
        extra = {_LIMIT: MAX_BODY_BYTES, "security": _BY_KEY}
        if not {"GET", "HEAD"} & set(options["methods"]):
            extra["parameters"] = [_IDEMPOTENCY_KEY]
        options["openapi_extra"] = extra | (options.get("openapi_extra") or {})
        self._max_bytes: int = options["openapi_extra"][_LIMIT]
        self._navigable = options["openapi_extra"]["security"] != _BY_KEY
        super().__init__(*args, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            with as_refusals(but=(RequestValidationError, HTTPException)):
                caller = request.state.caller = await self.admit(request)
                if caller:
                    caller.gateway.rate_limit.admit(caller.actor.id, caller.gateway.runtime.clock())
                try:
                    with working_for(_party_of(request, caller)):
                        receive = limited(request, self._max_bytes)
                        response = await handle(Request(request.scope, receive))
                    is_json = self.response_model and response.media_type == "application/json"
                    return localize(request, response) if is_json else response
                except ValidationError as error:  # from building the command
                    raise invalid(error.errors()) from None
                except ClientDisconnect:
                    raise InvalidRequest(Text("The request ended before its body did.")) from None

        return guarded

    async def admit(self, request: Request) -> Caller | None:
        """A browser's login opens a link to a file, and nothing else of the API."""
        if self._navigable and not _api_key(request):
            request.state.in_browser = "text/html" in request.headers.get("accept", "")
            if login := await login_of(request):
                return Caller(request.app.state.gateway, login.actor())
        return await identify(request)


def _party_of(request: Request, caller: Caller | None) -> PartyContext:
    """A program can repeat a request after a 429. A person would lose the form, and so waits."""
    if caller is None:
        return PartyContext(request.client.host if request.client else "")
    return PartyContext(str(caller.actor.id), refusable=bool(_api_key(request)))


def limited(request: Request, max_bytes: int) -> Receive:
    """The request's `receive`, which refuses a body that is, or says it will be, too large."""
    received = 0

    def check(size: int) -> None:
        if size > max_bytes:
            raise TooLarge(
                Text(
                    "This route takes at most {limit:number} bytes. Send less at once.",
                    limit=max_bytes,
                )
            )

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(request.headers.get("content-length", 0)))
    return receive
