"""Routes that also take a key as the password of Basic authentication, under any user name."""

from typing import Any

from fastapi import HTTPException, Request
from fastapi.security import HTTPBasic

from counterfoil_contracts.refusals import Unauthenticated
from download_gateway.http.caller import Caller
from download_gateway.http.language import requested_language
from download_gateway.http.routing import Guarded, identify
from download_gateway.keys import authenticate

BY_KEY_OR_PASSWORD: dict[str, Any] = {"security": [{"ApiKey": []}, {"Bearer": []}, {"Basic": []}]}
"""The `openapi_extra` of such a route."""

_BASIC = HTTPBasic(realm="Counterfoil", auto_error=False)


class KeyAsPassword(Guarded):
    """Some clients send their password only after a 401 that asks for one."""

    async def admit(self, request: Request) -> Caller:
        gateway = request.app.state.gateway
        try:
            if given := await _BASIC(request):
                actor = await authenticate(gateway.runtime.ledger, given.password)
                return Caller(gateway, actor, language=requested_language(request))
            return await identify(request)
        except Unauthenticated as refusal:
            raise HTTPException(401, headers=_BASIC.make_authenticate_headers()) from refusal
