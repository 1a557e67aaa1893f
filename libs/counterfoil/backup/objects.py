"""Copies the objects in the services' buckets to a backup's folder, and back.

The transit bucket is left out. No ledger refers to it, and a caller that repeats a command stages
its bytes again.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, TypeVar

from counterfoil.backup.folder import Folder, IndexEntry, flush_to_disk
from counterfoil.stack.garage import MARK_KEY
from counterfoil_contracts.refusals import BytesDamaged
from counterfoil_runtime.objects import Bucket, ObjectInfo

T = TypeVar("T")
Buckets = Mapping[str, Bucket]

_AT_ONCE = 8


async def save(buckets: Buckets, folder: Folder) -> None:
    with folder.index.open("w", encoding="utf-8") as index:
        for owner, bucket in buckets.items():
            async for page in bucket.listing():
                await _for_each(partial(_save, owner, bucket, folder, index), _keys(page))
        flush_to_disk(index)


def _keys(page: list[ObjectInfo]) -> list[str]:
    """Leaves out the ownership mark, which belongs to the buckets and not to the backup."""
    return [item.key for item in page if item.key != MARK_KEY]


async def _save(owner: str, bucket: Bucket, folder: Folder, index: IO[str], key: str) -> None:
    with NamedTemporaryFile(dir=folder.path, delete=False) as sink:
        draft = Path(sink.name)
        try:
            blob = await bucket.fetch(key, sink, limit=sys.maxsize)
        except BytesDamaged:  # deleted since the listing; its row was gone before the pause
            await asyncio.to_thread(draft.unlink)
            return
        await asyncio.to_thread(_move_into_place, sink, draft, folder.object_file(blob))
    print(IndexEntry(owner=owner, **dict(blob)).model_dump_json(), file=index)


def _move_into_place(sink: IO[bytes], draft: Path, file: Path) -> None:
    flush_to_disk(sink)
    file.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(file)


async def in_use(buckets: Buckets, folder: Folder) -> list[str]:
    """The buckets with foreign objects. This backup's own may remain from a failed restore."""
    ours = {(entry.owner, entry.key) for entry in folder.entries()}
    used = []
    for owner, bucket in buckets.items():
        if await bucket.exists():
            async for page in bucket.listing():
                if any((owner, key) not in ours for key in _keys(page)):
                    used.append(bucket.name)
                    break
    return used


async def load(buckets: Buckets, folder: Folder) -> None:
    async def put(entry: IndexEntry) -> None:
        with folder.object_file(entry).open("rb") as source:
            await buckets[entry.owner].put(entry.key, source)

    await _for_each(put, folder.entries())


async def _for_each(do: Callable[[T], Awaitable[None]], items: Iterable[T]) -> None:
    """Calls `do` for each item, a few at a time. The first failure stops the rest."""
    left = iter(items)

    async def worker() -> None:
        for item in left:
            await do(item)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(_AT_ONCE):
                group.create_task(worker())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
