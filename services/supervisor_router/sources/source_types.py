"""The types of source: how each is read, how often, and how its content changes a LOB."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest, Refusal
from counterfoil_contracts.supervisor_router.lobs import Card
from counterfoil_contracts.supervisor_router.sops import sop_text
from counterfoil_runtime.runtime import Runtime
from supervisor_router import versions
from supervisor_router.activation import Edit, revise
from supervisor_router.definition import Definition, md5
from supervisor_router.sop.parser import read_sop
from supervisor_router.sources.agent_cards import read_agent_card
from supervisor_router.sources.config import MAX_CONFIG_BYTES, LobConfig, read_config
from supervisor_router.sources.reader import SourceReader, scheme_of
from supervisor_router.state import RouterState

T = TypeVar("T")

CONFIG_SECONDS = 1
_FILE_SECONDS = 0.5
_UNCACHED_SECONDS = 1


@dataclass(frozen=True)
class WatchedSource(ABC, Generic[T]):
    lob: str
    url: str
    seconds: float

    @abstractmethod
    async def read(self, reader: SourceReader) -> T: ...

    @abstractmethod
    async def apply(self, content: T, runtime: Runtime[RouterState]) -> None:
        """Must be idempotent: every replica applies the same content."""


@dataclass(frozen=True)
class SopSource(WatchedSource[bytes]):
    configured: bool
    strict: bool

    async def read(self, reader: SourceReader) -> bytes:
        return await reader.sop(self.url, configured=self.configured)

    async def apply(self, content: bytes, runtime: Runtime[RouterState]) -> None:
        await _revise(runtime, self.lob, await self.edit(content))

    async def edit(self, content: bytes) -> Edit:
        text = sop_text(content)
        await asyncio.to_thread(read_sop, text, strict=self.strict or not text.strip())

        def edit(live: Definition) -> Definition:
            if self != _sop_source(self.lob, live) or live.source_hash == md5(text):
                return live
            return live.changed(sop=text, source_hash=md5(text))

        return edit


@dataclass(frozen=True)
class CardSource(WatchedSource[Card]):
    agent: str

    async def read(self, reader: SourceReader) -> Card:
        return await read_agent_card(reader, Card(name=self.agent, url=self.url))

    async def apply(self, content: Card, runtime: Runtime[RouterState]) -> None:
        await _revise(runtime, self.lob, lambda live: live.with_remote_cards([content]))


@dataclass(frozen=True)
class ConfigSource(WatchedSource[bytes]):
    async def read(self, reader: SourceReader) -> bytes:
        """The file is optional. A missing one reads as empty."""
        with suppress(FileNotFoundError):
            await asyncio.to_thread(Path(self.url).stat)
            return await asyncio.to_thread(reader.file, self.url, MAX_CONFIG_BYTES)
        return b""

    async def apply(self, content: bytes, runtime: Runtime[RouterState]) -> None:
        configs = await asyncio.to_thread(read_config, content, Path(self.url).parent)
        refused = []
        for lob, config in configs.items():
            try:
                await self._configure(lob, config, runtime)
            except InvalidRequest as refusal:
                refused.append(Text("{label}: {value}", label=lob, value=refusal.detail))
        # A replica without the file must not release the LOBs that other replicas configure.
        for lob in await versions.configured(runtime.ledger) if configs else ():
            if lob not in configs:
                await _revise(runtime, lob, _released)
        if refused:
            raise InvalidRequest(Text.lines(refused))

    async def _configure(self, lob: str, config: LobConfig, runtime: Runtime[RouterState]) -> None:
        """Cards and SOP go into one version, so that a new LOB never routes without its SOP."""
        with_sop = None
        if source := _sop_source(lob, config.applied_to(Definition())):
            with suppress(Refusal):  # polling the SOP's source reports the problem
                with_sop = await source.edit(await source.read(runtime.state.reader))

        def edit(live: Definition) -> Definition:
            return with_sop(config.applied_to(live)) if with_sop else config.applied_to(live)

        await _revise(runtime, lob, edit)


def _sop_source(lob: str, definition: Definition) -> SopSource | None:
    if (source := definition.sop_source) is None:
        return None
    seconds = source.cache_ttl if source.cache_enabled else _UNCACHED_SECONDS
    return SopSource(
        lob,
        source.url,
        _FILE_SECONDS if scheme_of(source.url) == "file" else seconds,
        configured=definition.source_is_configured,
        strict=definition.validate_format,
    )


def sources_of(lob: str, definition: Definition) -> Iterator[WatchedSource[Any]]:
    if source := _sop_source(lob, definition):
        yield source
    for card in definition.agents:
        if card.url:
            yield CardSource(lob, card.url, definition.card_ttl, card.name)


def _released(live: Definition) -> Definition:
    """A LOB that is removed from the file keeps its definition, and the API manages it."""
    if live.source_is_configured:
        live = live.changed(sop_source=None, source_hash=None, source_is_configured=False)
    return live.changed(config_hash=None, config_threshold=None)


async def _revise(runtime: Runtime[RouterState], lob: str, edit: Edit) -> None:
    async with runtime.begin_work() as work:
        await revise(work, lob, edit, "source")
        work.wake(versions.CHANGES)
