"""Local copies of stored files, verified against their hash. Every download is sent from one."""

import asyncio
import os
import time
import weakref
from collections import OrderedDict
from tempfile import TemporaryFile

from counterfoil_contracts.artifact_store import RevisionsErased
from counterfoil_contracts.values import Blob
from counterfoil_runtime.change_signals import ChangeSignals
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.objects import Bucket
from counterfoil_runtime.work import Work

feature = Feature()

_ERASED = "erased"
_MAX_FILES = 256
_MAX_AGE_SECONDS = 600  # bounds how long a replica that missed an erasure keeps the bytes


class Copy:
    """An unnamed temporary file: nothing else can change it, and it goes with its last reader."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.made_at = time.monotonic()
        self.file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.file.close)

    async def read(self) -> bytes:
        return await asyncio.to_thread(os.pread, self.file.fileno(), self.size, 0)


class Cache:
    def __init__(self, bucket: Bucket, max_bytes: int) -> None:
        self._bucket = bucket
        self._max_bytes = max_bytes
        self._copies: OrderedDict[str, Copy] = OrderedDict()
        self._fetching: dict[str, asyncio.Task[Copy]] = {}
        self._erased_at = float("-inf")

    async def open(self, blob: Blob) -> Copy:
        """Raises `BytesDamaged`. Callers that miss at the same time share one fetch."""
        if copy := self._copies.get(blob.sha256):
            self._copies.move_to_end(blob.sha256)
            return copy
        if blob.key not in self._fetching:
            self._fetching[blob.key] = asyncio.create_task(self._fetch(blob))
        return await asyncio.shield(self._fetching[blob.key])

    async def evict_forever(self, signals: ChangeSignals) -> None:
        """Drops old copies every minute, and all copies after an erasure."""
        with signals.watching(_ERASED) as erased:
            while True:
                try:
                    await asyncio.wait_for(erased.wait(), 60)
                    oldest = self._erased_at = time.monotonic()
                except TimeoutError:
                    oldest = time.monotonic() - _MAX_AGE_SECONDS
                erased.clear()
                for sha256 in [h for h, copy in self._copies.items() if copy.made_at <= oldest]:
                    del self._copies[sha256]

    async def _fetch(self, blob: Blob) -> Copy:
        copy = Copy(blob.size)
        try:
            await self._bucket.get(blob, copy.file)
        finally:
            del self._fetching[blob.key]
        if copy.made_at > self._erased_at:
            self._copies[blob.sha256] = copy
        while len(self._copies) > _MAX_FILES or self._bytes() > self._max_bytes:
            self._copies.popitem(last=False)
        return copy

    def _bytes(self) -> int:
        return sum(copy.size for copy in self._copies.values())


@feature.on(RevisionsErased)
async def tell_every_replica(event: RevisionsErased, work: Work) -> None:
    work.wake(_ERASED)
