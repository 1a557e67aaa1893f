"""A service's declaration, and the loading of an installed service."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any, cast

from counterfoil_runtime.discovery import ENTRY_POINTS
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_runtime.runtime import Runtime


@dataclass(frozen=True)
class Plugin:
    """A part of a service that is left out if its migrations fail, while the rest runs."""

    name: str
    history: MigrationHistory | None = None
    """For tables in the service's schema. It needs a `version_table` of its own."""
    features: Sequence[Feature] = ()


@dataclass(frozen=True)
class Service:
    name: str
    history: MigrationHistory
    features: Sequence[Feature]
    setup: Callable[[Runtime], AbstractAsyncContextManager[Any]] | None = None
    """Entered after the migrations and before any message. Handlers get its value as `state`."""
    plugins: Sequence[Plugin] = ()

    def __post_init__(self) -> None:
        names = [history.version_table for history in (self.history, *self.plugin_histories)]
        if len(set(names)) < len(names):
            raise ValueError(f"two histories of {self.name} share a version table: {names}")

    @property
    def plugin_histories(self) -> list[MigrationHistory]:
        return [plugin.history for plugin in self.plugins if plugin.history]


def load_service(name: str) -> Service:
    return cast(Service, entry_points(group=ENTRY_POINTS)[name].load())
