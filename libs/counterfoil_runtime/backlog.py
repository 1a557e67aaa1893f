"""Gauges of a service's backlog: unsent events, unhandled events and due tasks."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import nats.errors
import sqlalchemy as sa
from opentelemetry.metrics import CallbackOptions, Observation

from counterfoil_contracts.messages import Event
from counterfoil_runtime.bus import Bus
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.loops import Loop
from counterfoil_runtime.metrics import meter
from counterfoil_runtime.subjects import consumer_of, stream_of
from counterfoil_runtime.tables import outbox, tasks

_GAUGES = {
    "outbox.pending": ("", "Committed events that the stream does not have yet"),
    "outbox.lag": ("s", "The age of the oldest of them"),
    "consumer.lag": ("", "Events in another service's stream that this one has yet to handle"),
    "tasks.due": ("", "Leased work that is due, and that no replica holds"),
    "tasks.lag": ("s", "How long the oldest of it has been due"),
    "parked": ("", "Events and tasks that kept failing"),
}


def _waiting(
    name: str, count: str, since: sa.Column[object], *which: sa.ColumnElement[bool]
) -> sa.Subquery:
    age = sa.func.coalesce(sa.extract("epoch", sa.func.now() - sa.func.min(since)), 0)
    figures = sa.func.count().label(f"{name}.{count}"), age.label(f"{name}.lag")
    return sa.select(*figures).where(*which).subquery()


_UNSENT = _waiting("outbox", "pending", outbox.c.created_at, outbox.c.published_at.is_(None))
_DUE = _waiting(
    "tasks", "due", tasks.c.due_at, tasks.c.parked_at.is_(None), tasks.c.due_at <= sa.func.now()
)
_PARKED = sa.select(sa.func.count(tasks.c.parked_at)).scalar_subquery().label("parked")
_IN_THE_LEDGER = sa.select(_UNSENT, _DUE, _PARKED).join_from(_UNSENT, _DUE, sa.true())


class Backlog:
    """Every replica reports the same figures. A gauge that could not be read is left out."""

    def __init__(self, db: Db, bus: Bus, events: Sequence[type[Event]]) -> None:
        self._db = db
        self._bus = bus
        self._events = events
        self._latest: dict[str, list[Observation]] = {}
        for name, about in _GAUGES.items():
            observe = partial(self._observe, name)
            meter.create_observable_gauge(f"counterfoil.{name}", [observe], *about)
        milliseconds = float(os.getenv("OTEL_METRIC_EXPORT_INTERVAL") or 60_000)
        self.loop = Loop(self._refresh, milliseconds / 1000)

    def _observe(self, name: str, _: CallbackOptions) -> list[Observation]:
        return self._latest.get(name, [])

    async def _refresh(self) -> None:
        read = {}
        try:
            read["consumer.lag"] = await self._consumer_lags()
            figures = (await self._db.execute(_IN_THE_LEDGER)).one()._asdict()
            read |= {name: [Observation(float(value))] for name, value in figures.items()}
        finally:
            self._latest = read

    async def _consumer_lags(self) -> list[Observation]:
        bus, lags = self._bus, []
        for event in self._events if bus.connected else ():
            consumer = stream_of(event.owner), consumer_of(bus.service, event)
            with suppress(nats.errors.Error):  # the listener has not made its consumer yet
                state = await bus.jetstream().consumer_info(*consumer)
                behind = (state.num_pending or 0) + (state.num_ack_pending or 0)
                lags.append(Observation(behind, {"event": event.__name__}))
        return lags
