"""The objects in the services' buckets, to a backup's folder and back.

The transit bucket is left out. No ledger names anything in it, and whoever had a command under way
stages its bytes again for the repeat.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, TypeVar

from counterfoil.backup.folder import Folder, Stored, to_disk
from counterfoil.stack.garage import MARK_KEY
from counterfoil_contracts.refusals import BytesDamaged
from counterfoil_runtime.objects import Bucket, ObjectInfo

T = TypeVar("T")
Buckets = Mapping[str, Bucket]

_AT_ONCE = 8


async def save(buckets: Buckets, folder: Folder) -> None:
    with folder.index.open("w", encoding="utf-8") as index:
        for owner, bucket in buckets.items():
            async for listed in bucket.listing():
                await _each(partial(_save, owner, bucket, folder, index), _keys(listed))
        to_disk(index)


def _keys(listed: list[ObjectInfo]) -> list[str]:
    """The mark says whose the buckets are, and so stays with them."""
    return [item.key for item in listed if item.key != MARK_KEY]


async def _save(owner: str, bucket: Bucket, folder: Folder, index: IO[str], key: str) -> None:
    with NamedTemporaryFile(dir=folder.path, delete=False) as sink:
        draft = Path(sink.name)
        try:
            blob = await bucket.fetch(key, sink, limit=sys.maxsize)
        except BytesDamaged:  # deleted since the listing, so let go of before the pause began
            await asyncio.to_thread(draft.unlink)
            return
        await asyncio.to_thread(_keep, sink, draft, folder.bytes_of(blob))
    print(Stored(owner=owner, **dict(blob)).model_dump_json(), file=index)


def _keep(sink: IO[bytes], draft: Path, file: Path) -> None:
    to_disk(sink)
    file.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(file)


async def in_use(buckets: Buckets, folder: Folder) -> list[str]:
    """The buckets that hold anything but this backup's objects, as a restore that died leaves."""
    ours = {(stored.owner, stored.key) for stored in folder.stored()}
    used = []
    for owner, bucket in buckets.items():
        if await bucket.exists():
            async for listed in bucket.listing():
                if any((owner, key) not in ours for key in _keys(listed)):
                    used.append(bucket.name)
                    break
    return used


async def load(buckets: Buckets, folder: Folder) -> None:
    async def put(stored: Stored) -> None:
        with folder.bytes_of(stored).open("rb") as source:
            await buckets[stored.owner].put(stored.key, source)

    await _each(put, folder.stored())


async def _each(do: Callable[[T], Awaitable[None]], items: Iterable[T]) -> None:
    """A few at a time. The first failure stops the rest."""
    left = iter(items)

    async def take_turns() -> None:
        for item in left:
            await do(item)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(_AT_ONCE):
                group.create_task(take_turns())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
