"""This replica's cache of fitted routers. Each can be rebuilt from the ledger."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple, ParamSpec, TypeVar
from uuid import UUID
from weakref import WeakValueDictionary

from cachetools import LRUCache

from counterfoil_runtime.ledger import Db
from counterfoil_runtime.parties import PartyContext, working_for
from counterfoil_runtime.pools import ThreadPool
from counterfoil_runtime.telemetry import span
from supervisor_router import versions
from supervisor_router.definition import Definition
from supervisor_router.encoder.loader import EncoderLoader
from supervisor_router.engine.builder import fit, training_data
from supervisor_router.engine.matcher import Matcher
from supervisor_router.engine.router import Router
from supervisor_router.versions import StoredLobVersion

P = ParamSpec("P")
T = TypeVar("T")

_EXAMPLES_IN_MEMORY = 15_000


class FittedLob(NamedTuple):
    version: StoredLobVersion
    router: Router


class Routers:
    def __init__(self, ledger: Db, encoder_loader: EncoderLoader) -> None:
        self.encoder_loader = encoder_loader
        self._ledger = ledger
        self._fitted = LRUCache[UUID, FittedLob](
            _EXAMPLES_IN_MEMORY, getsizeof=lambda fitted: len(fitted.router.matcher.examples)
        )
        self._matchers = WeakValueDictionary[object, Matcher]()
        self._fitting: dict[UUID, asyncio.Task[FittedLob]] = {}
        self._threads = ThreadPool(4)

    async def live(self, lob: str, *, wait_for_refit: bool = False) -> FittedLob:
        """Asks the ledger each time, so that no replica uses a replaced version."""
        return await self.of(
            await versions.live_id(self._ledger, lob), wait_for_refit=wait_for_refit
        )

    async def of(self, id: UUID, *, wait_for_refit: bool = False) -> FittedLob:
        """A router without the encoder serves during its own refit, unless `wait_for_refit`."""
        encoder, known = await self.encoder_loader.get(), self._fitted.get(id)
        if known and not (known.router.degraded and encoder):
            return known
        if id not in self._fitting:
            self._fitting[id] = asyncio.create_task(self._load(id))
        return known if known and not wait_for_refit else await asyncio.shield(self._fitting[id])

    async def is_degraded(self, id: UUID) -> bool:
        """Whether this version would now decide without the encoder. It waits for no fit."""
        known = self._fitted.get(id)
        return known.router.degraded if known else await self.encoder_loader.get() is None

    async def load_encoder(self) -> None:
        """Loads the encoder, then refits the routers that were fitted without it."""
        await self.encoder_loader.run()
        for id in list(self._fitted):
            await self.of(id, wait_for_refit=True)

    async def fit(self, definition: Definition) -> Router:
        encoder = await self.encoder_loader.get()
        encode = encoder.encode if encoder else None

        def fitted() -> Router:
            key = (training_data(definition), encoder)
            router = fit(definition, encode, self._matchers.get(key))
            self._matchers[key] = router.matcher
            return router

        with span("fit"):
            return await self.in_thread(fitted)

    def cache(self, version: StoredLobVersion, router: Router) -> FittedLob:
        fitted = self._fitted[version.id] = FittedLob(version, router)
        return fitted

    async def in_thread(self, slow: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
        """Runs `slow` on threads of its own, so that decisions never queue behind it."""
        return await self._threads.run(slow, *args, **options)

    def close(self) -> None:
        for task in self._fitting.values():
            task.cancel()

    async def _load(self, id: UUID) -> FittedLob:
        try:
            version = await versions.by_id(self._ledger, id)
            # The fit counts against the LOB's share, since all of its callers wait for it.
            with working_for(PartyContext(version.lob)):
                return self.cache(version, await self.fit(version.definition))
        finally:
            del self._fitting[id]
