"""Runs Python inside bubblewrap: no network, environment or host files, and within limits.

The workspace is a tmpfs that goes in and comes out as a tar, so nothing that the code makes is
ever a path on the host.
"""

import asyncio
import json
import os
import secrets
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import PackageNotFoundError
from pathlib import Path

import psutil
from packaging.requirements import InvalidRequirement
from pydantic import JsonValue, ValidationError

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.calls import ToolFailed
from counterfoil_runtime.ledger import outside_transaction
from counterfoil_runtime.pools import Pool
from counterfoil_text.data_files import data_file
from orchestrator.sandbox import mounts
from orchestrator.sandbox.packages import package_paths
from orchestrator.settings import OrchestratorSettings

MIB = 1024 * 1024
PACKAGES = ("openpyxl",)
_AT_ONCE = 4
# The limit on processes counts by user, so each sandbox is a user that nothing else is.
_FIRST_USER, _USERS = 60_600, 500


class SandboxLimitReached(ToolFailed):
    code = "sandbox_limit"


class Printed(Model):
    exit_code: int
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Executed:
    printed: Printed
    workspace: bytes


class Sandbox:
    def __init__(self, settings: OrchestratorSettings) -> None:
        self._settings = settings
        self._pool = Pool(_AT_ONCE)

    @cached_property
    def _mounts(self) -> list[str]:
        packages = package_paths((*PACKAGES, *self._settings.sandbox_packages))
        placed = {mounts.PACKAGES / path: place for path, place in packages.items()}
        return [*mounts.interpreter(), *mounts.bound(placed)]

    async def why_unavailable(self) -> Text | None:
        needed = ["bwrap", "prlimit", *(["setpriv"] if os.geteuid() == 0 else [])]
        if missing := [program for program in needed if not shutil.which(program)]:
            return Text(
                "{program} is not installed; it comes with bubblewrap or util-linux",
                program=missing[0],
            )
        try:
            command = self._command("pass")
        except (PackageNotFoundError, InvalidRequirement) as error:
            return Text(
                "COUNTERFOIL_SANDBOX_PACKAGES needs a package that is not installed: {name}",
                name=getattr(error, "name", None) or " ".join(self._settings.sandbox_packages),
            )
        trial = await asyncio.create_subprocess_exec(
            *command, stderr=asyncio.subprocess.PIPE, env={}
        )
        _, complaint = await trial.communicate()
        cause = complaint.decode(errors="replace").strip()[-200:]
        return (
            Text("the sandbox can't start here: {cause}", cause=cause) if trial.returncode else None
        )

    async def run(
        self,
        code: str,
        workspace: bytes = b"",
        results: Sequence[JsonValue] = (),
        skill: Path | None = None,
    ) -> Executed:
        """`skill` is a folder that the code may read."""
        outside_transaction("The sandbox")
        given = json.dumps({"code": code, "results": results, "has_files": bool(workspace)})
        async with self._pool.slot():
            child = await asyncio.create_subprocess_exec(
                *self._command(data_file("orchestrator.sandbox", "inside.py"), skill),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                env={},
            )
            assert child.stdin
            child.stdin.writelines([given.encode(), b"\n", workspace])
            child.stdin.close()
            try:
                header, _, files = (await self._watched(child)).partition(b"\n")
            finally:
                with suppress(ProcessLookupError):
                    child.kill()  # its PID namespace dies with it
                await child.communicate()
        try:
            return Executed(Printed.model_validate_json(header), files)
        except ValidationError:
            raise ToolFailed(
                Text("The code ended the sandbox before its result was saved.")
            ) from None

    async def _watched(self, child: asyncio.subprocess.Process) -> bytes:
        settings = self._settings
        reading = asyncio.create_task(self._output(child))
        try:
            async with asyncio.timeout(settings.sandbox_seconds):
                while not (await asyncio.wait([reading], timeout=0.1))[0]:
                    # The kernel's limit is on each process; this one is on all of them together.
                    used = await asyncio.to_thread(_memory_of, child.pid)
                    if used > settings.sandbox_memory_mib * MIB:
                        raise SandboxLimitReached(
                            Text(
                                "The code was stopped at {limit} MiB of memory.",
                                limit=settings.sandbox_memory_mib,
                            )
                        )
            return reading.result()
        except TimeoutError:
            seconds = f"{settings.sandbox_seconds:g}"
            raise SandboxLimitReached(
                Text("The code was stopped after {seconds} seconds.", seconds=seconds)
            ) from None
        finally:
            reading.cancel()
            await asyncio.wait([reading])

    async def _output(self, child: asyncio.subprocess.Process) -> bytes:
        assert child.stdout
        mib = self._settings.sandbox_disk_mib
        try:
            await child.stdout.readexactly((mib + 4) * MIB)
        except asyncio.IncompleteReadError as end:
            if await child.wait():
                raise ToolFailed(
                    Text("The workspace could not be saved: a file is unreadable.")
                ) from None
            return end.partial
        raise SandboxLimitReached(Text("The workspace may hold at most {limit} MiB.", limit=mib))

    def _command(self, program: str, skill: Path | None = None) -> list[str]:
        settings = self._settings
        disk = settings.sandbox_disk_mib * MIB
        if os.geteuid() == 0:
            # For root, bwrap's --uid only relabels root. So really become another user inside.
            user = _FIRST_USER + secrets.randbelow(_USERS)
            identity = ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
            dropping = [_program("setpriv"), f"--reuid={user}", f"--regid={user}"]
            dropping += ["--clear-groups", "--inh-caps=-all", "--no-new-privs"]
        else:
            identity, dropping = ["--unshare-user", "--disable-userns"], []
        return [
            _program("bwrap"),
            *identity,
            *("--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts"),
            *("--die-with-parent", "--new-session", "--clearenv", "--hostname", "sandbox"),
            *("--setenv", "PYTHONPATH", f"/workspace:{mounts.PACKAGES}"),
            *("--setenv", "OMP_NUM_THREADS", "1"),  # or numpy's threads would meet the limits
            *("--perms", "1777", "--size", str(disk), "--tmpfs", "/workspace"),
            *("--perms", "1777", "--size", str(disk), "--tmpfs", "/tmp"),
            *self._mounts,
            *mounts.bound({mounts.SKILL: skill} if skill else {}),
            *(
                "--dev",
                "/dev",
                "--remount-ro",
                "/dev",
                "--remount-ro",
                "/",
                "--chdir",
                "/workspace",
            ),
            *dropping,
            _program("prlimit"),
            f"--as={settings.sandbox_memory_mib * MIB}",
            f"--nproc={settings.sandbox_processes}",
            f"--fsize={disk}",
            *("--nofile=64", "--core=0"),
            *(str(Path(sys.executable).resolve()), "-I", "-S", "-B", "-c", program),
        ]


def _program(name: str) -> str:
    return shutil.which(name) or name


def _memory_of(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                memory = process.memory_info()
                total += memory.rss - memory.shared
    return total
