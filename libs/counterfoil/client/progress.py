"""Reads a run's server-sent events."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import httpx

from counterfoil_contracts.orchestrator.progress import PROGRESS_EVENTS, Progress
from counterfoil_contracts.orchestrator.runs import Run

_KINDS = {name: kind for kind, name in PROGRESS_EVENTS.items()}


def follow(response: httpx.Response, on_progress: Callable[[Progress], object]) -> Run | None:
    """None if the stream ends before the run."""
    for name, data in _events(response):
        if name == "run":
            return Run.model_validate_json(data)
        if name in _KINDS:
            on_progress(_KINDS[name].model_validate_json(data))
    return None


def _events(response: httpx.Response) -> Iterator[tuple[str, str]]:
    fields: dict[str, str] = {}
    with suppress(httpx.TransportError):
        for line in response.iter_lines():
            if line:
                name, _, fields[name] = line.partition(": ")
            elif "event" in fields:
                yield fields.pop("event"), fields.pop("data")
