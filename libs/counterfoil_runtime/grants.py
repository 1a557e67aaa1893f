"""Each service's NATS permissions, generated from the contracts.

Every subject outside a service's own stream is listed. `allow_responses` would let a reply land as
another service's event, and `$JS.API.>` would let anyone purge a stream.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from counterfoil_contracts.messages import Command, Event, Message
from counterfoil_contracts.operations import Addressed
from counterfoil_runtime.subjects import (
    change_signals_of,
    consumer_of,
    events_of,
    inbox_of,
    stream_of,
)


class Grants(NamedTuple):
    publish: list[str]
    subscribe: list[str]


def grants_of(
    service: str, services: Collection[str], messages: Collection[type[Message]]
) -> Grants:
    return Grants(
        publish=sorted(set(_publishes(service, services, messages))),
        subscribe=[f"cf.command.{service}.>", f"{inbox_of(service)}.>", change_signals_of(service)],
    )


def _publishes(
    service: str, services: Collection[str], messages: Collection[type[Message]]
) -> Iterator[str]:
    yield events_of(service)
    yield change_signals_of(service)
    for action in ("INFO", "CREATE", "UPDATE", "DELETE", "MSG.GET"):
        yield f"$JS.API.STREAM.{action}.{stream_of(service)}"

    for message in messages:
        if issubclass(message, Command):
            owners = services if issubclass(message, Addressed) else [message.owner]
            if service in message.senders:
                yield from (message.subject(owner, service) for owner in owners)
            if service in owners:
                yield from (f"{inbox_of(sender)}.>" for sender in message.senders)
        elif issubclass(message, Event) and service in message.listeners:
            consumer, subject = consumer_of(service, message), message.subject()
            if message.owner == service:  # its plug-ins have events that the contracts don't list
                consumer, subject = "*", events_of(service)
            consumer = f"{stream_of(message.owner)}.{consumer}"
            yield f"$JS.API.CONSUMER.CREATE.{consumer}.{subject}"
            yield f"$JS.API.CONSUMER.INFO.{consumer}"
            yield f"$JS.API.CONSUMER.MSG.NEXT.{consumer}"
            yield f"$JS.ACK.{consumer}.>"
            # Newer servers put a domain and an account's hash first. The last five tokens keep
            # this from matching another consumer's subject of the older, shorter form.
            yield f"$JS.ACK.*.*.{consumer}.*.*.*.*.>"
