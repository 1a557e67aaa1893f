"""This replica's fitted routers. They follow from the ledger, so any can be dropped."""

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
from supervisor_router.deciding.fitting import fit, syllabus
from supervisor_router.deciding.matcher import Matcher
from supervisor_router.deciding.router import Router
from supervisor_router.definition import Definition
from supervisor_router.encoder.supply import Supply
from supervisor_router.versions import Version

P = ParamSpec("P")
T = TypeVar("T")

_EXAMPLES_IN_MEMORY = 15_000


class Fitted(NamedTuple):
    version: Version
    router: Router


class Routers:
    def __init__(self, ledger: Db, supply: Supply) -> None:
        self.supply = supply
        self._ledger = ledger
        self._fitted = LRUCache[UUID, Fitted](
            _EXAMPLES_IN_MEMORY, getsizeof=lambda fitted: len(fitted.router.matcher.examples)
        )
        self._matchers = WeakValueDictionary[object, Matcher]()
        self._fitting: dict[UUID, asyncio.Task[Fitted]] = {}
        self._threads = ThreadPool(4)

    async def live(self, lob: str, *, settled: bool = False) -> Fitted:
        """The ledger is asked each time, so no replica decides by a version that is replaced."""
        return await self.of(await versions.live_id(self._ledger, lob), settled=settled)

    async def of(self, id: UUID, *, settled: bool = False) -> Fitted:
        """When the encoder arrives, the router without it serves meanwhile, unless `settled`."""
        encoder, known = await self.supply.get(), self._fitted.get(id)
        if known and not (known.router.degraded and encoder):
            return known
        if id not in self._fitting:
            self._fitting[id] = asyncio.create_task(self._load(id))
        return known if known and not settled else await asyncio.shield(self._fitting[id])

    async def take_up_encoder(self) -> None:
        """Gets the encoder, and then fits again what was fitted without it."""
        await self.supply.run()
        for id in list(self._fitted):
            await self.of(id, settled=True)

    async def fit(self, definition: Definition) -> Router:
        encoder = await self.supply.get()
        encode = encoder.encode if encoder else None

        def fitted() -> Router:
            key = (syllabus(definition), encoder)
            router = fit(definition, encode, self._matchers.get(key))
            self._matchers[key] = router.matcher
            return router

        with span("fit"):
            return await self.aside(fitted)

    def keep(self, version: Version, router: Router) -> Fitted:
        fitted = self._fitted[version.id] = Fitted(version, router)
        return fitted

    async def aside(self, slow: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
        """Runs `slow` on threads of its own, so that decisions never queue behind it."""
        return await self._threads.run(slow, *args, **options)

    def close(self) -> None:
        for task in self._fitting.values():
            task.cancel()

    async def _load(self, id: UUID) -> Fitted:
        try:
            version = await versions.by_id(self._ledger, id)
            with working_for(
                PartyContext(version.lob)
            ):  # everyone who asks for it waits for this fit
                return self.keep(version, await self.fit(version.definition))
        finally:
            del self._fitting[id]
