"""A service's declaration, and how the installed ones are found."""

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


def installed_services() -> list[str]:
    return sorted(entry_points(group=_ENTRY_POINTS).names)


def load_service(name: str) -> Service:
    return cast(Service, entry_points(group=_ENTRY_POINTS)[name].load())
