"""A service's declaration, and the loading of an installed service."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from counterfoil_runtime.feature import Feature
    from counterfoil_runtime.migrate import MigrationHistory
    from counterfoil_runtime.runtime import Runtime

_ENTRY_POINTS = "counterfoil.services"


@dataclass(frozen=True)
class Service:
    name: str
    history: "MigrationHistory"
    features: Sequence["Feature"]
    setup: Callable[["Runtime"], AbstractAsyncContextManager[Any]] | None = None
    """Entered after the migrations and before any message. Handlers get its value as `state`."""
    plugin_histories: Sequence["MigrationHistory"] = ()
    """For plug-ins with tables in this service's schema. Each needs its own `version_table`."""

    def __post_init__(self) -> None:
        names = [history.version_table for history in (self.history, *self.plugin_histories)]
        if len(set(names)) < len(names):
            raise ValueError(f"two histories of {self.name} share a version table: {names}")


def installed_services() -> list[str]:
    return sorted(entry_points(group=_ENTRY_POINTS).names)


def load_service(name: str) -> Service:
    return cast(Service, entry_points(group=_ENTRY_POINTS)[name].load())
