"""Carries committed events to the stream: at once, after a crash, and after the stream is lost."""

import asyncio
import logging
from datetime import timedelta
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.messages import Model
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
    # A row whose round has moved on went to a stream that has since been deleted.
    .where(outbox.c.id == sa.bindparam("event"), outbox.c.round == sa.bindparam("of_round"))
    .values(published_at=sa.func.now())
)


def _ends_of_connections() -> sa.Executable:
    """Hops through the index from one connection to the next, so a full outbox costs no more."""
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


_ENDS = _ends_of_connections()


class Outgoing(Model):
    id: UUID
    subject: str
    envelope: str
    round: int = 0


class Outbox:
    def __init__(self, ledger: Ledger, bus: Bus, settings: RuntimeSettings) -> None:
        self.stream = Stream(bus, settings.stream_replicas)
        self._ledger = ledger
        self._bus = bus
        self._fresh: list[Outgoing] = []
        self._relay = Loop(self._publish_fresh, 3600)
        sweeper = Loop(self._sweep, settings.sweep_seconds)
        bus.on_reconnect.append(sweeper.poke)
        self.loops = (self._relay, sweeper)

    def send(self, events: list[Outgoing]) -> None:
        """Publishes what a transaction has just committed. The sweep gets what this misses."""
        self._fresh += events
        self._relay.poke()

    async def _publish_fresh(self) -> None:
        events, self._fresh = self._fresh, []
        await self._publish(events)

    async def _publish(self, events: list[Outgoing]) -> None:
        if not events or not self._bus.connected:
            return
        receipts = await asyncio.gather(
            *(self._bus.publish(event.subject, event.envelope.encode()) for event in events)
        )
        marks = [
            {"event": event.id, "of_round": event.round, **receipt._asdict()}
            for event, receipt in zip(events, receipts, strict=True)
        ]
        await self._ledger.execute(_MARK_PUBLISHED, marks)

    async def _sweep(self) -> float | None:
        if not self._bus.connected:
            return None
        await self.stream.ensure()
        if not await self._stream_is_whole():
            log.warning("the stream has lost events: sending the outbox again")
            await self.stream.make_anew()
            unsent = dict.fromkeys(("published_at", "stream_seq", "connection_id"))
            await self._ledger.execute(outbox.update().values(round=outbox.c.round + 1, **unsent))
        left_behind = outbox.c.created_at < sa.func.now() - timedelta(seconds=1)
        query = outbox.select().where(outbox.c.published_at.is_(None), left_behind)
        events = await self._ledger.all(Outgoing, query.limit(_BATCH))
        await self._publish(events)
        return 0 if len(events) == _BATCH else None

    async def _stream_is_whole(self) -> bool:
        """A stream loses its tail or everything, and a lost tail comes with a reconnect.

        So it is whole if it holds the first and the last event of each connection. Its length
        proves nothing, since new events take the lost ones' numbers.
        """
        for end in await self._ledger.execute(_ENDS):
            if not await self.stream.holds(end.stream_seq, end.id):
                return False
        return True
