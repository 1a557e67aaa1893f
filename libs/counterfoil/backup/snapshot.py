"""`counterfoil backup`: pauses deletions, dumps the ledgers, and then copies the objects.

An object is stored before the row that refers to it, so the copy has all that the dump needs.
"""

import asyncio
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version

from counterfoil.backup import ledgers, objects
from counterfoil.backup.folder import Folder, Manifest
from counterfoil.home import Home, sha256_of
from counterfoil.stack import control
from counterfoil.stack.garage import Garage
from counterfoil.stack.postgres import Postgres
from counterfoil.stack.server import StackError
from counterfoil.stack.state import take_lock
from counterfoil_runtime.discovery import installed_services


def take_backup(home: Home, folder: Folder) -> Manifest:
    postgres, s3 = Postgres(home, installed_services()), Garage(home, installed_services())
    no_ledgers = StackError(
        f"{home.path} has no ledgers to back up. Set COUNTERFOIL_HOME to the installation's home, "
        "or name its servers in COUNTERFOIL_DATABASE_URL and COUNTERFOIL_S3_URL."
    )
    if not all(server.external_url or (home.path / "data").exists() for server in (postgres, s3)):
        raise no_ledgers
    needs_servers = not ((postgres.external_url and s3.external_url) or control.status(home).url)
    with _emptied_on_failure(folder), ExitStack() as stopped_home:
        if needs_servers and (lock := take_lock(home)):
            stopped_home.enter_context(lock)
            stopped_home.enter_context(control.local_servers(home, [postgres, s3]))
        if not (services := postgres.services_with_ledgers()):
            raise no_ledgers
        ledgers.require_sessions(postgres)
        with ledgers.deletions_paused(postgres) as taken_at, s3.buckets() as buckets:
            ledgers.dump(postgres, services, folder.ledgers)
            asyncio.run(objects.save({s: buckets[s] for s in services}, folder))
        sizes = [entry.size for entry in folder.entries()]
        manifest = Manifest(
            release=version("counterfoil"),
            taken_at=taken_at,
            services=tuple(services),
            objects=len(sizes),
            object_bytes=sum(sizes),
            ledgers_sha256=sha256_of(folder.ledgers),
            index_sha256=sha256_of(folder.index),
        )
        folder.seal(manifest)
    return manifest


@contextmanager
def _emptied_on_failure(folder: Folder) -> Iterator[None]:
    path = folder.path
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise StackError(f"{path} is in use. Name a new or empty folder for each backup.")
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.ledgers.touch(mode=0o600, exist_ok=False)  # fails if another backup got here first
    try:
        yield
    except BaseException:
        for written in path.iterdir():
            shutil.rmtree(written) if written.is_dir() else written.unlink()
        raise
