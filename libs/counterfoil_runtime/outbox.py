"""Publishes committed events. A sweep sends those that a crash left or the stream lost."""

import asyncio
import logging
from datetime import timedelta
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.models import Model
from counterfoil_runtime.bus import Bus
from counterfoil_runtime.ledger import Ledger
from counterfoil_runtime.loops import Loop
from counterfoil_runtime.settings import RuntimeSettings
from counterfoil_runtime.stream import Stream
from counterfoil_runtime.tables import outbox

log = logging.getLogger(__name__)

OUTBOX_AGE = timedelta(days=7)
_BATCH = 200

_MARK_PUBLISHED = (
    outbox.update()
    # If the row's round has changed, the event went to a stream that has since been deleted.
    .where(outbox.c.id == sa.bindparam("event"), outbox.c.round == sa.bindparam("of_round"))
    .values(published_at=sa.func.now())
)


def _first_and_last_events() -> sa.Executable:
    """Of each NATS connection. A loose index scan keeps this cheap in a long outbox."""
    lowest = sa.select(outbox.c.connection_id).order_by(outbox.c.connection_id).limit(1)
    each = sa.select(lowest.scalar_subquery().label("id")).cte(recursive=True)
    following = lowest.where(outbox.c.connection_id > each.c.id).scalar_subquery()
    each = each.union_all(sa.select(following).where(each.c.id.is_not(None)))
    recent = sa.select(outbox.c.stream_seq, outbox.c.id).where(
        outbox.c.connection_id == each.c.id, outbox.c.published_at > sa.func.now() - OUTBOX_AGE
    )
    orders = (outbox.c.published_at, outbox.c.stream_seq.desc())
    ends = (recent.order_by(order).limit(1).lateral() for order in orders)
    return sa.union(*(sa.select(end).join_from(each, end, sa.true()) for end in ends))


_FIRST_AND_LAST_EVENTS = _first_and_last_events()


class OutgoingEvent(Model):
    id: UUID
    subject: str
    envelope: str
    round: int = 0


class Outbox:
    def __init__(self, ledger: Ledger, bus: Bus, settings: RuntimeSettings) -> None:
        self.stream = Stream(bus, settings.stream_replicas)
        self._ledger = ledger
        self._bus = bus
        self._fresh: list[OutgoingEvent] = []
        self._relay = Loop(self._publish_fresh, 3600)
        sweeper = Loop(self._sweep, settings.sweep_seconds)
        bus.on_reconnect.append(sweeper.wake)
        self.loops = (self._relay, sweeper)

    def send(self, events: list[OutgoingEvent]) -> None:
        """Publishes what a transaction has just committed. The sweep sends any that fail."""
        self._fresh += events
        self._relay.wake()

    async def _publish_fresh(self) -> None:
        events, self._fresh = self._fresh, []
        await self._publish(events)

    async def _publish(self, events: list[OutgoingEvent]) -> None:
        if not events or not self._bus.connected:
            return
        positions = await asyncio.gather(
            *(self._bus.publish(event.subject, event.envelope.encode()) for event in events)
        )
        marks = [
            {"event": event.id, "of_round": event.round, **position._asdict()}
            for event, position in zip(events, positions, strict=True)
        ]
        await self._ledger.execute(_MARK_PUBLISHED, marks)

    async def _sweep(self) -> float | None:
        if not self._bus.connected:
            return None
        await self.stream.ensure()
        if not await self._stream_is_complete():
            log.warning("the stream has lost events: sending the outbox again")
            await self.stream.recreate()
            unsent = dict.fromkeys(("published_at", "stream_seq", "connection_id"))
            await self._ledger.execute(outbox.update().values(round=outbox.c.round + 1, **unsent))
        left_behind = outbox.c.created_at < sa.func.now() - timedelta(seconds=1)
        query = outbox.select().where(outbox.c.published_at.is_(None), left_behind)
        events = await self._ledger.all(OutgoingEvent, query.limit(_BATCH))
        await self._publish(events)
        return 0 if len(events) == _BATCH else None

    async def _stream_is_complete(self) -> bool:
        """Whether the stream holds the first and the last event that each connection published.

        That is enough, because a stream loses either everything or its tail, and losing the tail
        ends the connection. Its length proves nothing: new events reuse the lost ones' numbers.
        """
        for end in await self._ledger.execute(_FIRST_AND_LAST_EVENTS):
            if not await self.stream.holds(end.stream_seq, end.id):
                return False
        return True
