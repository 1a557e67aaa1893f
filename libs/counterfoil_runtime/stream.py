"""A service's JetStream stream. If it is lost, the outbox fills it again."""

from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from nats.js.api import StreamConfig
from nats.js.errors import NotFoundError

from counterfoil_contracts.envelope import Envelope
from counterfoil_runtime.bus import Bus
from counterfoil_runtime.subjects import events_of, stream_of

STREAM_AGE = timedelta(days=14)


class Stream:
    def __init__(self, bus: Bus, replicas: int) -> None:
        self._bus = bus
        self._name = stream_of(bus.service)
        self._config = StreamConfig(
            name=self._name,
            subjects=[events_of(bus.service)],
            max_age=STREAM_AGE.total_seconds(),
            num_replicas=replicas,
        )

    async def ensure(self) -> None:
        jetstream = self._bus.jetstream()
        try:
            found = (await jetstream.stream_info(self._name)).config
        except NotFoundError:
            await jetstream.add_stream(self._config)
        else:
            if found.num_replicas != self._config.num_replicas:
                await jetstream.update_stream(self._config)

    async def holds(self, stream_seq: int, event_id: UUID) -> bool:
        try:
            message = await self._bus.jetstream().get_msg(self._name, stream_seq)
        except NotFoundError:
            return False
        return Envelope.model_validate_json(message.data or b"").id == event_id

    async def recreate(self) -> None:
        """Deletes the consumers too. After a lost tail, they would skip the reused numbers."""
        with suppress(NotFoundError):
            await self._bus.jetstream().delete_stream(self._name)
        await self.ensure()
