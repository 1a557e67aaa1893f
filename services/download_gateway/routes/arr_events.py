"""The route to which an object store sends its notifications."""

import logging
from typing import Any

from fastapi import HTTPException, Request
from fastapi.security import HTTPBasic

from counterfoil_contracts.arr_ingest.triggers import AcceptedObjects, NoteObjects
from counterfoil_contracts.endpoints import HOTEL_JOBS, MAX_BODY_BYTES
from counterfoil_contracts.refusals import Unauthenticated
from download_gateway.http.caller import Caller, CurrentCaller
from download_gateway.http.routing import Guarded, api_router, identify, takes
from download_gateway.keys import authenticate
from download_gateway.s3_events import SnsSubscription, created_in, read_event

log = logging.getLogger(__name__)

_BASIC = HTTPBasic(realm="Counterfoil", auto_error=False)
_ANY_EVENT = {"schema": {"type": "object"}}
_TAKES_EVENT = takes(MAX_BODY_BYTES, {"application/json": _ANY_EVENT, "text/plain": _ANY_EVENT})
_BY_KEY_OR_PASSWORD: dict[str, Any] = {"security": [{"ApiKey": []}, {"Bearer": []}, {"Basic": []}]}


class _KeyAsPassword(Guarded):
    """SNS can set no header. It sends its URL's password, but only after a 401 challenge."""

    async def admit(self, request: Request) -> Caller:
        gateway = request.app.state.gateway
        try:
            if given := await _BASIC(request):
                return Caller(gateway, await authenticate(gateway.runtime.ledger, given.password))
            return await identify(request)
        except Unauthenticated as refusal:
            raise HTTPException(401, headers=_BASIC.make_authenticate_headers()) from refusal


router = api_router(HOTEL_JOBS)
router.route_class = _KeyAsPassword


@router.post("/s3-events", openapi_extra=_TAKES_EVENT | _BY_KEY_OR_PASSWORD)
async def note_s3_events(request: Request, caller: CurrentCaller) -> AcceptedObjects:
    """Takes an S3 event notification or an EventBridge event, as it is or in an SNS message.

    The key may also be the password of Basic authentication, under any user name.
    """
    event = read_event(await request.body())
    accepted = await caller.ask(NoteObjects(objects=tuple(created_in(event))))
    if isinstance(event, SnsSubscription):
        # Its SubscribeURL is never fetched: the sender could name any address in our network.
        log.warning(
            "SNS asks to subscribe for %s. If the topic is yours, run: "
            "aws sns confirm-subscription --topic-arn %s --token %s",
            caller.actor.name,
            event.topic,
            event.token,
        )
    return accepted
