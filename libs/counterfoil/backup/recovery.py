"""`counterfoil restore`. The ledgers are loaded last, so a failed restore can be run again."""

import asyncio

from counterfoil.backup import ledgers, objects
from counterfoil.backup.folder import Folder, Manifest
from counterfoil.home import Home
from counterfoil.stack import control
from counterfoil.stack.garage import Garage
from counterfoil.stack.nats import Nats
from counterfoil.stack.postgres import Postgres
from counterfoil.stack.server import StackError
from counterfoil.stack.state import take_lock
from counterfoil_runtime.discovery import installed_services
from counterfoil_runtime.subjects import stream_of

_REMEDY = "A restore overwrites nothing: give it a new COUNTERFOIL_HOME, and empty servers."


def restore(home: Home, folder: Folder) -> Manifest:
    manifest, services = folder.checked(), installed_services()
    if unknown := set(manifest.services) - set(services):
        raise StackError(f"The backup needs {', '.join(sorted(unknown))}, which is not installed.")
    if control.is_running(home) or (lock := take_lock(home)) is None:
        raise StackError(f"{home.path} is running. {_REMEDY}")
    postgres, bus, s3 = Postgres(home, services), Nats(home, services), Garage(home, services)
    with lock, control.local_servers(home, [postgres, bus, s3]), s3.buckets() as buckets:
        # These checks come first, since provisioning marks a server as this home's.
        _refuse("The database has ledgers", postgres.services_with_ledgers())
        _refuse("S3 has other objects", asyncio.run(objects.in_use(buckets, folder)))
        # Existing consumers would skip events that the restored inboxes have not handled.
        _refuse("NATS has streams", [stream_of(service) for service in bus.streams()])
        s3.refuse_another_owner()
        if s3.external_url and not s3.owner() and s3.in_use():
            raise StackError(
                "S3 has the objects of another installation. If that one is gone for good, run "
                "`counterfoil adopt` and restore again. Otherwise use other buckets."
            )
        ledgers.require_sessions(postgres)
        postgres.provision()
        s3.provision()
        asyncio.run(objects.load(buckets, folder))
        ledgers.load(postgres, manifest, folder.ledgers)
    return manifest


def _refuse(what: str, found: list[str]) -> None:
    if found:
        raise StackError(f"{what} already ({', '.join(found)}). {_REMEDY}")
