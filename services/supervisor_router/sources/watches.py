"""One watch for each source: what to read, how often, and what a change does to its LOB."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.refusals import InvalidRequest, Refusal
from counterfoil_contracts.supervisor_router.lobs import Card
from counterfoil_contracts.supervisor_router.sops import sop_text
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.work import Work
from supervisor_router import versions
from supervisor_router.definition import Definition, md5
from supervisor_router.revising import Edit, revise
from supervisor_router.sop.outline import read_sop
from supervisor_router.sources.agent_cards import read_agent_card
from supervisor_router.sources.config import MAX_CONFIG_BYTES, Entry, read_config
from supervisor_router.sources.reader import Reader, scheme_of
from supervisor_router.state import State

T = TypeVar("T")

CONFIG_SECONDS = 1
_FILE_SECONDS = 0.5
_UNCACHED_SECONDS = 1


@dataclass(frozen=True)
class Watch(ABC, Generic[T]):
    lob: str
    url: str
    seconds: float

    @abstractmethod
    async def read(self, reader: Reader) -> T: ...

    @abstractmethod
    async def take(self, content: T, runtime: Runtime[State]) -> None:
        """It is called again with content that is in force already, and then changes nothing."""


@dataclass(frozen=True)
class SopWatch(Watch[bytes]):
    configured: bool
    strict: bool

    async def read(self, reader: Reader) -> bytes:
        return await reader.sop(self.url, configured=self.configured)

    async def take(self, content: bytes, runtime: Runtime[State]) -> None:
        await _revise(runtime, self.lob, await self.edit(content))

    async def edit(self, content: bytes) -> Edit:
        text = sop_text(content)
        await asyncio.to_thread(read_sop, text, strict=self.strict or not text.strip())

        def edit(live: Definition) -> Definition:
            if self != sop_watch(self.lob, live) or live.source_hash == md5(text):
                return live
            return live.changed(sop=text, source_hash=md5(text))

        return edit


@dataclass(frozen=True)
class CardWatch(Watch[Card]):
    agent: str

    async def read(self, reader: Reader) -> Card:
        return await read_agent_card(reader, Card(name=self.agent, url=self.url))

    async def take(self, content: Card, runtime: Runtime[State]) -> None:
        await _revise(runtime, self.lob, lambda live: live.with_remote_cards([content]))


@dataclass(frozen=True)
class ConfigWatch(Watch[bytes]):
    async def read(self, reader: Reader) -> bytes:
        """An installation need have no such file."""
        with suppress(FileNotFoundError):
            await asyncio.to_thread(Path(self.url).stat)
            return await asyncio.to_thread(reader.file, self.url, MAX_CONFIG_BYTES)
        return b""

    async def take(self, content: bytes, runtime: Runtime[State]) -> None:
        entries = await asyncio.to_thread(read_config, content, Path(self.url).parent)
        refused = []
        for lob, entry in entries.items():
            try:
                await self._configure(lob, entry, runtime)
            except InvalidRequest as refusal:
                refused.append(f"{lob}: {refusal}")
        # A replica that lacks the file says nothing of what the others have in theirs.
        for lob in await versions.configured(runtime.ledger) if entries else ():
            if lob not in entries:
                await _revise(runtime, lob, _released)
        if refused:
            raise InvalidRequest(" ".join(refused))

    async def _configure(self, lob: str, entry: Entry, runtime: Runtime[State]) -> None:
        """The SOP comes in the same version, so that a new LOB never routes without it."""
        with_sop = None
        if watch := sop_watch(lob, entry.applied_to(Definition())):
            with suppress(Refusal):  # its own watch will report it
                with_sop = await watch.edit(await watch.read(runtime.state.reader))

        def edit(live: Definition) -> Definition:
            return with_sop(entry.applied_to(live)) if with_sop else entry.applied_to(live)

        await _revise(runtime, lob, edit)


def sop_watch(lob: str, definition: Definition) -> SopWatch | None:
    if (source := definition.sop_source) is None:
        return None
    seconds = source.cache_ttl if source.cache_enabled else _UNCACHED_SECONDS
    return SopWatch(
        lob,
        source.url,
        _FILE_SECONDS if scheme_of(source.url) == "file" else seconds,
        configured=definition.source_is_configured,
        strict=definition.validate_format,
    )


def watches_of(lob: str, definition: Definition) -> Iterator[Watch[Any]]:
    if watch := sop_watch(lob, definition):
        yield watch
    for card in definition.agents:
        if card.url:
            yield CardWatch(lob, card.url, definition.card_ttl, card.name)


def _released(live: Definition) -> Definition:
    """A LOB that has left the file stays as it is, and is the API's from now on."""
    if live.source_is_configured:
        live = live.changed(sop_source=None, source_hash=None, source_is_configured=False)
    return live.changed(config_hash=None)


async def _revise(runtime: Runtime[State], lob: str, edit: Edit) -> None:
    """A version is one insert, so it needs no transaction around it."""
    actor = Actor.service(runtime.name)
    work = Work(runtime, new_id(), actor, runtime.name, runtime.ledger)
    await revise(work, lob, edit, "source")
    await runtime.change_signals.wake(versions.CHANGES)
