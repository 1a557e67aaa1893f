"""The route to which an object store sends its notifications."""

import logging

from fastapi import Request

from counterfoil_contracts.arr_ingest.triggers import AcceptedObjects, NoteObjects
from counterfoil_contracts.endpoints import HOTEL_JOBS, MAX_BODY_BYTES
from download_gateway.http.basic_auth import BY_KEY_OR_PASSWORD, KeyAsPassword
from download_gateway.http.caller import CurrentCaller
from download_gateway.http.routing import api_router, takes
from download_gateway.s3_events import SnsSubscription, created_in, read_event

log = logging.getLogger(__name__)

_ANY_EVENT = {"schema": {"type": "object"}}
_TAKES_EVENT = takes(MAX_BODY_BYTES, {"application/json": _ANY_EVENT, "text/plain": _ANY_EVENT})


router = api_router(HOTEL_JOBS)
router.route_class = KeyAsPassword  # SNS can set no header


@router.post("/s3-events", openapi_extra=_TAKES_EVENT | BY_KEY_OR_PASSWORD)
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
