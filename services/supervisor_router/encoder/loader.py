"""Loads the encoder in the background, and retries while the model hub is unreachable."""

import asyncio
import logging
import re
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

from counterfoil.stack.programs import cache
from supervisor_router.encoder.encoder import Encoder

log = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 30, 1800
_LOAD_SECONDS = 20


class EncoderBuildFailed(Exception):
    """The weights could not be fetched, or are not the model's."""


def folder_of(model: str) -> Path:
    return cache() / "encoders" / re.sub(r"[^\w.-]+", "--", f"{model}-int8-v1")


class EncoderLoader:
    def __init__(self, model: str | None) -> None:
        self.encoder: Encoder | None = None
        self._model = model
        self._built = model is not None and folder_of(model).exists()
        self._tried = asyncio.Event()

    async def get(self, wait_seconds: float = 0) -> Encoder | None:
        """Waits for a built encoder to load, but at most `wait_seconds` for a download."""
        if not self._tried.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(max(wait_seconds, self._built * _LOAD_SECONDS)):
                    await self._tried.wait()
        return self.encoder

    async def run(self) -> None:
        """Returns when the encoder is there, or at once if none is wanted."""
        pause = _FIRST_RETRY_SECONDS
        while self._model:
            try:
                folder = await built(self._model)
                self.encoder = await asyncio.to_thread(Encoder, folder)
                break
            except Exception as error:
                log.warning("no encoder, so routing is degraded: %s", error)
                self._tried.set()
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LAST_RETRY_SECONDS)
        self._tried.set()


async def built(model: str) -> Path:
    if (folder := folder_of(model)).exists():
        return folder
    log.info("building the encoder into %s (once)", folder)
    arguments = ("-m", "supervisor_router.encoder.build", model, folder)
    child = await asyncio.create_subprocess_exec(
        sys.executable, *arguments, stdout=DEVNULL, stderr=PIPE
    )
    try:
        _, stderr = await child.communicate()
    finally:
        if child.returncode is None:
            child.kill()
    if child.returncode:
        cause = stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise EncoderBuildFailed(f"{model} could not be fetched and built ({cause})")
    return folder
