"""`counterfoil restore`. The ledgers come last and all at once, so one that fails can be rerun."""

import asyncio

import nats
import nats.errors
from nats.js.errors import NotFoundError

from counterfoil.backup import ledgers, objects
from counterfoil.backup.folder import Folder, Manifest
from counterfoil.home import Home
from counterfoil.stack import control
from counterfoil.stack.garage import Garage
from counterfoil.stack.nats import Nats
from counterfoil.stack.postgres import Postgres
from counterfoil.stack.server import NotReady, StackError
from counterfoil.stack.state import take_lock
from counterfoil_runtime.names import inbox_of, stream_of
from counterfoil_runtime.service import installed_services

_REMEDY = "A restore overwrites nothing: give it a new COUNTERFOIL_HOME, and empty servers."


def restore(home: Home, folder: Folder) -> Manifest:
    manifest, services = folder.checked(), installed_services()
    if unknown := set(manifest.services) - set(services):
        raise StackError(f"The backup needs {', '.join(sorted(unknown))}, which is not installed.")
    if (lock := take_lock(home)) is None:
        raise StackError(f"{home.path} is running. {_REMEDY}")
    postgres, bus, s3 = Postgres(home, services), Nats(home, services), Garage(home, services)
    with lock, control.local_servers(home, [postgres, bus, s3]), s3.buckets() as buckets:
        # Before anything is provisioned, which would change a live installation's passwords.
        _refuse("The database has ledgers", ledgers.in_use(postgres))
        _refuse("S3 has other objects", asyncio.run(objects.in_use(buckets, folder)))
        # Their consumers have passed events that the restored inboxes have yet to get.
        _refuse("NATS has streams", asyncio.run(_streams(bus)))
        try:
            postgres.provision()
            s3.provision()
        except NotReady as error:
            raise StackError(f"A server did not answer: {error}") from None
        asyncio.run(objects.load(buckets, folder))
        ledgers.load(postgres, manifest, folder.ledgers)
    return manifest


def _refuse(what: str, found: list[str]) -> None:
    if found:
        raise StackError(f"{what} already ({', '.join(found)}). {_REMEDY}")


async def _streams(bus: Nats) -> list[str]:
    found = await asyncio.gather(*(_has_stream(bus, service) for service in bus.services))
    return [stream_of(service) for service, has in zip(bus.services, found, strict=True) if has]


async def _has_stream(bus: Nats, service: str) -> bool:
    causes: list[Exception] = []

    async def note(cause: Exception) -> None:
        causes.append(cause)

    try:
        async with await nats.connect(
            bus.url_for(service).split(","),
            inbox_prefix=inbox_of(service),
            max_reconnect_attempts=1,
            reconnect_time_wait=1,
            error_cb=note,
        ) as connection:
            await connection.jetstream().stream_info(stream_of(service))
    except NotFoundError:
        return False
    except (nats.errors.Error, OSError) as error:
        raise StackError(
            f"NATS did not answer the user {service}: {(causes or [error])[-1]}. "
            "It needs JetStream, and the users that `counterfoil nats-users` prints for this home."
        ) from None
    return True
