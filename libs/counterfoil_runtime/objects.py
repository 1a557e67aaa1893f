"""S3: a service's own bucket, and the transit bucket for passing objects between services."""

import hashlib
import math
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import datetime
from typing import IO, Any, BinaryIO, NamedTuple, Self, TypeVar, cast
from urllib.parse import unquote

import urllib3
from minio import Minio
from minio.commonconfig import CopySource
from minio.error import MinioException, S3Error

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import BytesDamaged, Unavailable
from counterfoil_contracts.values import Blob
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.disk import disk_full, is_full
from counterfoil_runtime.ledger import outside_transaction
from counterfoil_runtime.pools import ThreadPool
from counterfoil_runtime.s3_urls import DEFAULT_REGION, host_of, region_of, split_url
from counterfoil_runtime.settings import RuntimeSettings
from counterfoil_runtime.telemetry import span

T = TypeVar("T")

TRANSIT = "transit"
CHUNK_BYTES = 1024 * 1024
_PART_BYTES = 8 * 1024 * 1024  # a whole number of the local Garage's blocks
_CONNECTIONS = 32
_threads = ThreadPool(_CONNECTIONS, queue_length=math.inf)


class _Retry(urllib3.Retry):
    def increment(self, *args: Any, error: Exception | None = None, **options: Any) -> Self:
        """Doesn't retry after a read time-out, which has already taken a minute."""
        if isinstance(error, urllib3.exceptions.ReadTimeoutError):
            raise error
        return super().increment(*args, error=error, **options)  # type: ignore[misc]


def s3_connections() -> urllib3.PoolManager:
    retries = _Retry(total=2, backoff_factor=0.1, status_forcelist=(500, 502, 503, 504))
    timeout = urllib3.Timeout(connect=5, read=60)
    return urllib3.PoolManager(maxsize=_CONNECTIONS, retries=retries, timeout=timeout)


def s3_client(
    url: str, region: str | None = None, connections: urllib3.PoolManager | None = None
) -> Minio:
    """A client for http(s)://KEY:SECRET@HOST:PORT."""
    parts = split_url(url)
    return Minio(
        endpoint=host_of(url),
        access_key=unquote(parts.username or ""),
        secret_key=unquote(parts.password or ""),
        secure=parts.scheme == "https",
        region=region or region_of(url) or DEFAULT_REGION,
        http_client=connections or s3_connections(),
    )


class ObjectInfo(NamedTuple):
    key: str
    size: int
    etag: str
    modified_at: datetime


class Bucket:
    """Write each key once: Garage ignores `If-None-Match`, so nothing else protects it."""

    def __init__(self, client: Minio, name: str) -> None:
        self.name = name
        self._client = client

    async def put(self, key: str, source: IO[bytes]) -> Blob:
        """Reads the object back: on a full disk, Garage acknowledges bytes that it has lost."""
        blob = await self.put_unverified(key, source)
        await self.get(blob)
        return blob

    async def put_unverified(self, key: str, source: IO[bytes]) -> Blob:
        def put() -> Blob:
            source.seek(0)
            digest = hashlib.file_digest(cast(Any, source), "sha256")
            size = source.seek(0, os.SEEK_END)
            source.seek(0)
            self._client.put_object(
                self.name, key, cast(BinaryIO, source), size, part_size=_PART_BYTES
            )
            return Blob(key=key, size=size, sha256=digest.hexdigest())

        return await self._run("put", put)

    async def fetch(self, key: str, sink: IO[bytes] | None, *, limit: int) -> Blob:
        """Writes the object to `sink`, and returns its size and hash. Stops soon after `limit`."""

        def fetch() -> Blob:
            digest, size = hashlib.sha256(), 0
            # On a kept-alive connection Garage stalls 40 ms before a small body.
            close: Any = {"Connection": "close"}
            with self._client.get_object(self.name, key, request_headers=close) as response:
                while size <= limit and (chunk := response.read(CHUNK_BYTES)):
                    digest.update(chunk)
                    size += len(chunk)
                    if sink is not None:
                        sink.write(chunk)
            if sink is not None:
                sink.flush()
            return Blob(key=key, size=size, sha256=digest.hexdigest())

        return await self._run("get", fetch)

    async def get(self, blob: Blob, sink: IO[bytes] | None = None) -> None:
        """Checks the object against its size and hash, and writes it to `sink` on the way."""
        if await self.fetch(blob.key, sink, limit=blob.size) != blob:
            raise BytesDamaged(
                Text("The stored bytes differ from their hash. Restore them from a backup.")
            )

    async def copy(self, blob: Blob, source: "Bucket", key: str) -> Blob:
        origin = CopySource(source.name, blob.key)
        await self._run("copy", lambda: self._client.copy_object(self.name, key, origin))
        return blob.model_copy(update={"key": key})

    async def delete(self, key: str) -> None:
        await self._run("delete", lambda: self._client.remove_object(self.name, key))

    async def listing(self, prefix: str = "") -> AsyncIterator[list[ObjectInfo]]:
        """Every object under `prefix`, a page at a time."""
        found = self._client.list_objects(self.name, prefix, recursive=True)

        def page() -> list[ObjectInfo]:
            return [
                ObjectInfo(item.object_name, item.size or 0, item.etag or "", item.last_modified)
                for _, item in zip(range(1000), found, strict=False)
                if item.object_name and item.last_modified
            ]

        while items := await self._run("list", page):
            yield items

    async def exists(self) -> bool:
        return await self._run("head", lambda: self._client.bucket_exists(self.name))

    async def check(self) -> None:
        if not await self.exists():
            raise Unavailable(Text("The bucket {name} does not exist. Create it.", name=self.name))

    async def _run(self, operation: str, call: Callable[[], T]) -> T:
        outside_transaction("S3")
        with span(f"s3 {operation}", attributes={"aws.s3.bucket": self.name}), _as_refusals():
            return await _threads.run(call)


@contextmanager
def _as_refusals() -> Iterator[None]:
    try:
        yield
    except (MinioException, urllib3.exceptions.HTTPError) as error:
        cause = error.code if isinstance(error, S3Error) else type(error).__name__
        if cause == "NoSuchKey":
            raise BytesDamaged(
                Text("The stored bytes are missing. Restore them from a backup.")
            ) from None
        raise Unavailable(
            Text("The object store did not answer ({code}). Try again.", code=cause)
        ) from error


class Objects:
    def __init__(self, service: str, settings: RuntimeSettings) -> None:
        url = settings.s3_url.get_secret_value()
        self.endpoint = f"{split_url(url).scheme}://{host_of(url)}"
        self._client = s3_client(url, settings.s3_region)
        self._prefix = settings.bucket_prefix
        self._data_folder = settings.data_folder
        self.own = self.bucket_of(service)
        self.transit = self.bucket_of(TRANSIT)

    def bucket_of(self, owner: str) -> Bucket:
        return Bucket(self._client, f"{self._prefix}-{owner}")

    @asynccontextmanager
    async def staged(self, source: IO[bytes] | Blob) -> AsyncIterator[Blob]:
        """Holds a file, or an object of ours, in transit while the block sends its command."""
        if is_full(self._data_folder):
            raise disk_full()
        if isinstance(source, Blob):
            blob = await self.transit.copy(source, self.own, str(new_id()))
        else:
            blob = await self.transit.put_unverified(str(new_id()), source)  # `adopt` verifies it
        try:
            yield blob
        finally:
            with suppress(Unavailable):  # the bucket expires what is left in it
                await self.transit.delete(blob.key)

    async def adopt(self, blob: Blob, key: str, sink: IO[bytes] | None = None) -> Blob:
        """Copies bytes from transit into this service's bucket, and verifies the copy."""
        adopted = await self.own.copy(blob, self.transit, key)
        await self.own.get(adopted, sink)
        return adopted
