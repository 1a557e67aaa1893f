"""S3 by Garage, with a key and a bucket for each service and the transit bucket for all."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import httpx2
import urllib3
from minio import Minio
from minio.commonconfig import ENABLED, Filter
from minio.error import S3Error
from minio.lifecycleconfig import (
    AbortIncompleteMultipartUpload,
    Expiration,
    LifecycleConfig,
    Rule,
)

from counterfoil.home import write_private
from counterfoil.stack.ports import reserve
from counterfoil.stack.programs import from_conda_forge
from counterfoil.stack.server import NotReady, ProcessSpec, Server, StackError
from counterfoil_contracts.services import ARTIFACT_STORE, GATEWAY
from counterfoil_runtime.objects import TRANSIT, Bucket, s3_client, s3_connections
from counterfoil_runtime.s3_urls import DEFAULT_REGION, host_of, split_url
from counterfoil_runtime.settings import RuntimeSettings

MARK_KEY = "counterfoil-installation"
"""Records which installation owns the buckets. It is in the gateway's, which is never cleaned."""

_CONFIG = """\
metadata_dir = {metadata}
data_dir = {data}
metadata_fsync = true
data_fsync = true
replication_factor = 1
block_size = "4MiB"
block_ram_buffer_max = "32MiB"
rpc_bind_addr = "127.0.0.1:{rpc_port}"
rpc_public_addr = "127.0.0.1:{rpc_port}"
rpc_secret = "{rpc_secret}"

[s3_api]
s3_region = {region}
api_bind_addr = "{host}:{port}"

[admin]
api_bind_addr = "{host}:{admin_port}"
admin_token = "{admin_token}"
"""
_ENVIRONMENT = {
    "RUST_LOG": "warn",
    "NO_COLOR": "1",
    # Each admin call hashes its token in a large buffer, which glibc would otherwise keep.
    "MALLOC_MMAP_THRESHOLD_": str(8 * 2**20),
}
_EXPIRE_IN_A_DAY = Rule(
    ENABLED,
    rule_id="transit",
    rule_filter=Filter(prefix=""),
    expiration=Expiration(days=1),
    abort_incomplete_multipart_upload=AbortIncompleteMultipartUpload(days_after_initiation=1),
)


class Garage(Server):
    name = "s3"
    setting = "COUNTERFOIL_S3_URL"
    remedy = "Give each installation a COUNTERFOIL_BUCKET_PREFIX of its own."

    def install(self) -> None:
        from_conda_forge("garage", 2)

    def config(self, host: str, ports: Mapping[str, int], data: Path) -> str:
        return _CONFIG.format(
            metadata=json.dumps(str(data / "metadata"), ensure_ascii=False),
            data=json.dumps(str(data / "blocks"), ensure_ascii=False),
            region=json.dumps(self._region or DEFAULT_REGION),
            host=host,
            port=ports["s3"],
            rpc_port=ports["s3-rpc"],
            admin_port=ports["s3-admin"],
            rpc_secret=self.home.secret(self.name, "rpc"),
            admin_token=self.home.secret(self.name, "admin"),
        )

    def program(self) -> ProcessSpec:
        ports = {name: reserve(self.home, name) for name in ("s3", "s3-rpc", "s3-admin")}
        file = self.home.folder("config") / "garage.toml"
        write_private(file, self.config("127.0.0.1", ports, self.home.folder("data") / "s3"))
        argv = [str(from_conda_forge("garage", 2) / "garage"), "--config", str(file), "server"]
        return ProcessSpec(self.name, argv, _ENVIRONMENT)

    def provision(self) -> None:
        with self._client(self.services[0]) as client:
            if self.external_url:
                for bucket in map(self._bucket, [*self.services, TRANSIT]):
                    if not client.bucket_exists(bucket):
                        self._make_bucket(bucket)
                self.write_mark()
            else:
                self._provision_garage()
            client.set_bucket_lifecycle(self._bucket(TRANSIT), LifecycleConfig([_EXPIRE_IN_A_DAY]))

    def owner(self) -> str | None:
        with self._client(GATEWAY) as client:
            if MARK_KEY not in self._keys(client, GATEWAY):
                return None
            with client.get_object(self._bucket(GATEWAY), MARK_KEY) as mark:
                return mark.read().decode()

    def in_use(self) -> bool:
        for service in self.services:
            with self._client(service) as client:
                if any(key != MARK_KEY for key in self._keys(client, service)):
                    return True
        return False

    def write_mark(self) -> None:
        with self._client(GATEWAY) as client:
            if client.bucket_exists(bucket := self._bucket(GATEWAY)):
                client.put_object(bucket, MARK_KEY, BytesIO(mark := self.mark.encode()), len(mark))

    def url_for(self, service: str) -> str:
        if self.external_url:
            per_service = f"{self.setting}_{service.upper().replace('-', '_')}"
            return self.home.environment().get(per_service, self.external_url)
        key_id, secret = self._key(service)
        return f"http://{key_id}:{secret}@{self.address()}"

    @contextmanager
    def buckets(self) -> Iterator[dict[str, Bucket]]:
        """Each service's bucket. An open connection would delay Garage's stop by ten seconds."""
        with s3_connections() as pool:
            clients = {s: s3_client(self.url_for(s), self._region, pool) for s in self.services}
            yield {s: Bucket(client, self._bucket(s)) for s, client in clients.items()}

    @contextmanager
    def _client(self, service: str) -> Iterator[Minio]:
        try:
            with s3_connections() as pool:
                yield s3_client(self.url_for(service), self._region, pool)
        except (httpx2.HTTPError, urllib3.exceptions.HTTPError) as error:
            raise NotReady(f"The S3 server did not answer: {error}") from None
        except S3Error as error:
            raise StackError(
                f"The S3 server refused to set up the buckets: {error.message}"
            ) from None

    def _keys(self, client: Minio, owner: str) -> Iterator[str | None]:
        if client.bucket_exists(bucket := self._bucket(owner)):
            yield from (item.object_name for item in client.list_objects(bucket, recursive=True))

    def _make_bucket(self, bucket: str) -> None:
        url = self.url_for(self.services[0])
        if (split_url(url).hostname or "").endswith(".aliyuncs.com"):
            # OSS takes a bucket's name only in the host, and `make_bucket` puts it in the path.
            at_bucket = f"{url.rpartition('@')[0]}@{bucket}.{host_of(url)}"
            s3_client(at_bucket)._url_open("PUT", self._region or DEFAULT_REGION)
        else:
            s3_client(url, self._region).make_bucket(bucket)

    def _provision_garage(self) -> None:
        with httpx2.Client(
            base_url=f"http://{self.address('s3-admin')}/v2/",
            headers={"Authorization": f"Bearer {self.home.secret(self.name, 'admin')}"},
            trust_env=False,
        ) as admin:

            def call(endpoint: str, **body: object) -> Any:
                response = admin.post(endpoint, json=body) if body else admin.get(endpoint)
                return response.raise_for_status().json()

            status = call("GetClusterStatus")
            if status["layoutVersion"] == 0:
                role = {"id": status["nodes"][0]["id"], "zone": "local", "capacity": 10**12}
                call("UpdateClusterLayout", roles=[role | {"tags": []}])
                call("ApplyClusterLayout", version=1)

            keys = {key["id"] for key in call("ListKeys")}
            for service in self.services:
                key_id, secret = self._key(service)
                if key_id not in keys:
                    call("ImportKey", name=service, accessKeyId=key_id, secretAccessKey=secret)

            buckets = {a: b["id"] for b in call("ListBuckets") for a in b["globalAliases"]}
            for service, owner, writes in self._grants():
                if (bucket := self._bucket(owner)) not in buckets:
                    buckets[bucket] = call("CreateBucket", globalAlias=bucket)["id"]
                call(
                    "AllowBucketKey",
                    bucketId=buckets[bucket],
                    accessKeyId=self._key(service)[0],
                    permissions={"read": True, "write": writes, "owner": False},
                )

    def _grants(self) -> list[tuple[str, str, bool]]:
        """Who may read whose bucket, and whether they may write to it."""
        grants = [(s, owner, True) for s in self.services for owner in (s, TRANSIT)]
        return [*grants, (GATEWAY, ARTIFACT_STORE, False)] if GATEWAY in self.services else grants

    def _key(self, service: str) -> tuple[str, str]:
        key_id = self.home.secret(self.name, "key", service)[:24]
        return f"GK{key_id}", self.home.secret(self.name, "secret", service)

    def _bucket(self, owner: str) -> str:
        prefix = self.home.environment().get("COUNTERFOIL_BUCKET_PREFIX")
        return f"{prefix or RuntimeSettings.model_fields['bucket_prefix'].default}-{owner}"

    @property
    def _region(self) -> str | None:
        return self.home.environment().get("COUNTERFOIL_S3_REGION")
