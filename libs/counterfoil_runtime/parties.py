"""The party that the running code works for. Pools and queues are shared fairly by party."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import TooManyRequests

QUEUE_LENGTH = 32
"""How many of one party's requests may wait in a queue before the next is refused."""


@dataclass
class PartyContext:
    """An account or an automatic trigger. Commands, events and tasks inherit its name."""

    name: str
    refusable: bool = False
    """True for an API request that has had no effect yet. Any other work waits its turn."""
    wait_until: float | None = None
    """When a refusable request stops waiting in a queue, by the event loop's clock."""


_current: ContextVar[PartyContext | None] = ContextVar("party", default=None)


def current_party() -> PartyContext:
    """Work that nobody has asked for belongs to the party with the empty name."""
    return _current.get() or PartyContext("")


@contextmanager
def working_for(party: PartyContext) -> Iterator[None]:
    token = _current.set(party)
    try:
        yield
    finally:
        _current.reset(token)


def queue_full() -> TooManyRequests:
    return TooManyRequests(
        Text("Too many requests of this kind are waiting, so nothing happened. Try again shortly."),
        retry_after=random.randint(2, 6),  # jitter, so that the retries are spread out
    )
