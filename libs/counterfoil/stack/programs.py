"""Installs the servers once, without root, into a cache that all of a user's homes share."""

import asyncio
import fcntl
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from counterfoil.home import Home
from counterfoil.stack.server import StackError


def cache() -> Path:
    chosen = Home.find().environment().get("COUNTERFOIL_CACHE_DIR")
    return Path(chosen or user_cache_path("counterfoil")).absolute()


def from_conda_forge(package: str, major: int) -> Path:
    """The folder that holds the package's programs."""
    install = partial(_install_from_conda, f"{package} {major}.*")
    return _install_once(f"{package}-{major}", install) / "bin"


def nats_server() -> Path:
    def install(into: Path) -> None:
        try:
            _install_from_conda("nats-server >=2.9", into)
        except StackError as error:
            if not shutil.which("apt-get"):
                raise StackError(f"{error} Or put nats-server 2.9 or later on the PATH.") from None
            _unpack_from_apt("nats-server", into)

    if found := shutil.which("nats-server"):
        return Path(found)
    return _install_once("nats-server", install) / "bin" / "nats-server"


def _install_once(name: str, install: Callable[[Path], None]) -> Path:
    folder = cache() / "servers" / name
    finished = folder / ".installed"
    if not finished.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (folder.parent / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not finished.exists():
                print(f"Installing {name} into {folder} (once)", file=sys.stderr, flush=True)
                shutil.rmtree(folder, ignore_errors=True)
                install(folder)
                finished.touch()
    return folder


def _install_from_conda(spec: str, into: Path) -> None:
    import rattler
    from rattler import exceptions

    async def install() -> None:
        records = await rattler.solve(
            [Home.find().environment().get("COUNTERFOIL_CONDA_CHANNEL") or "conda-forge"],
            [spec],
            gateway=rattler.Gateway(cache_dir=cache() / "repodata"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, into, cache_dir=cache() / "packages", show_progress=True)

    try:
        asyncio.run(install())
    except (exceptions.SolverError, exceptions.GatewayError, exceptions.InstallerError) as error:
        raise StackError(
            f"Could not install {spec} from conda-forge: {str(error).strip()} "
            "Check the network, or name a mirror in COUNTERFOIL_CONDA_CHANNEL."
        ) from None


def _unpack_from_apt(package: str, into: Path) -> None:
    """With package lists of its own, apt needs no root and changes nothing on the system."""
    with TemporaryDirectory() as scratch:
        (Path(scratch) / "lists" / "partial").mkdir(parents=True)
        options = (f"Dir::State::Lists={scratch}/lists", f"Dir::Cache={scratch}")
        apt = ["apt-get", "--quiet", *(f"-o{option}" for option in options)]
        # One broken source fails the update, though the package may come from another.
        subprocess.run([*apt, "update"], capture_output=True, check=False)
        fetched = subprocess.run(
            [*apt, "download", package], cwd=scratch, capture_output=True, text=True, check=False
        )
        if fetched.returncode:
            raise StackError(
                f"Neither conda-forge nor apt has {package}: {fetched.stderr.strip()} "
                "Put it on the PATH."
            )
        [archive] = Path(scratch).glob("*.deb")
        subprocess.run(["dpkg", "--extract", archive, f"{scratch}/files"], check=True)
        (into / "bin").mkdir(parents=True)
        shutil.move(next(Path(scratch).glob(f"files/usr/*bin/{package}")), into / "bin")
