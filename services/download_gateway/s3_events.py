"""Reads the events in which a store announces new objects, with or without an AWS envelope."""

from typing import Annotated, Literal
from urllib.parse import unquote_plus

from pydantic import Field, Json, StringConstraints, TypeAdapter, ValidationError

from counterfoil_contracts.arr_ingest.triggers import CreatedObject, UnknownEvent
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model


class _Bucket(Model):
    name: str


class _Object(Model):
    key: str


class _ObjectReference(Model):
    bucket: _Bucket
    object: _Object


class _EventRecord(Model):
    event_name: str = Field(alias="eventName")
    s3: _ObjectReference


class _Notification(Model):
    """S3's own format, which MinIO and others follow. Its keys are URL-encoded."""

    records: tuple[_EventRecord, ...] = Field(alias="Records", min_length=1)


class _TestEvent(Model):
    event: Literal["s3:TestEvent"] = Field(alias="Event")


class _EventBridgeEvent(Model):
    source: Literal["aws.s3"]
    detail_type: str = Field(alias="detail-type")
    detail: _ObjectReference


_S3Event = _Notification | _TestEvent | _EventBridgeEvent


class _SnsNotification(Model):
    type: Literal["Notification"] = Field(alias="Type")
    message: Json[_S3Event] = Field(alias="Message")


class SnsSubscription(Model):
    """SNS's request to subscribe. The patterns keep both values safe to paste into a command."""

    type: Literal["SubscriptionConfirmation"] = Field(alias="Type")
    topic: Annotated[str, StringConstraints(pattern=r"^arn:[A-Za-z0-9_:.-]{1,400}$")] = Field(
        alias="TopicArn"
    )
    token: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9]{1,1000}$")] = Field(
        alias="Token"
    )


class _SnsUnsubscription(Model):
    type: Literal["UnsubscribeConfirmation"] = Field(alias="Type")


StoreEvent = _S3Event | _SnsNotification | SnsSubscription | _SnsUnsubscription

_EVENT = TypeAdapter[StoreEvent](StoreEvent, config={"defer_build": True})


def read_event(body: bytes) -> StoreEvent:
    try:
        return _EVENT.validate_json(body)
    except ValidationError:
        raise UnknownEvent(
            Text(
                "This is no S3 event. Send an S3 notification with its `Records`, an EventBridge "
                "event about an object in S3, or an SNS message that holds one of them."
            )
        ) from None


def created_in(event: StoreEvent) -> list[CreatedObject]:
    match event:
        case _SnsNotification():
            return created_in(event.message)
        case _Notification():
            places = (each.s3 for each in event.records if "ObjectCreated" in each.event_name)
            return [_created(place, unquote_plus(place.object.key)) for place in places]
        case _EventBridgeEvent(detail_type="Object Created", detail=place):
            # AWS doesn't document whether this key is encoded, so both readings are tried.
            return [_created(place, place.object.key, unquote_plus(place.object.key))]
    return []


def _created(place: _ObjectReference, *keys: str) -> CreatedObject:
    return CreatedObject(bucket=place.bucket.name, keys=tuple(dict.fromkeys(keys)))
