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
class Service:
    name: str
    history: MigrationHistory
    features: Sequence[Feature]
    setup: Callable[[Runtime], AbstractAsyncContextManager[Any]] | None = None
    """Entered after the migrations and before any message. Handlers get its value as `state`."""
    plugin_histories: Sequence[MigrationHistory] = ()
    """For plug-ins with tables in this service's schema. Each needs its own `version_table`."""

    def __post_init__(self) -> None:
        names = [history.version_table for history in (self.history, *self.plugin_histories)]
        if len(set(names)) < len(names):
            raise ValueError(f"two histories of {self.name} share a version table: {names}")


def load_service(name: str) -> Service:
    return cast(Service, entry_points(group=ENTRY_POINTS)[name].load())
