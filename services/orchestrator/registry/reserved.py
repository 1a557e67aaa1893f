"""The names that the orchestrator itself uses, and so no skill may."""

from collections.abc import Iterable, Iterator
from typing import Any

from counterfoil_contracts.catalogue import catalogue
from counterfoil_contracts.messages import Event
from counterfoil_contracts.supervisor_router.lobs import OUTCOMES
from counterfoil_runtime import tables as runtime_tables
from counterfoil_runtime.feature import Feature
from counterfoil_skills import Tool
from orchestrator import tables


def reserved_names(tools: Iterable[Tool[Any, Any]], core: Feature) -> Iterator[tuple[str, str]]:
    yield from (("capability", name) for name in OUTCOMES)
    yield from (("capability", tool.name) for tool in tools)
    yield from (("command", command.__name__) for command in core.commands)
    yield from (("task", name) for name in core.task_specs)
    for metadata in (tables.metadata, runtime_tables.metadata):
        yield from (("table", name) for name in metadata.tables)
    yield from (("event", each.event_type) for each in catalogue() if issubclass(each, Event))
