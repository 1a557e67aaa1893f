"""What a standing task's run is asked, with each `{event.FIELD}` filled in."""

import re
from collections.abc import Iterator

from pydantic import JsonValue

from counterfoil_contracts.orchestrator.runs import RunContext, Step
from counterfoil_contracts.orchestrator.tasks import TaskPlan
from counterfoil_contracts.public_events import value_at

REFERENCE = re.compile(r"\{event\.([\w.]*)\}")


def request_of(task: TaskPlan, context: RunContext) -> tuple[str, RunContext]:
    """The run's message and context. The event is the one in `context`."""
    event = getattr(context, "event", None)
    message = REFERENCE.sub(lambda found: _as_words(value_at(event, found[1])), task.message)
    steps = tuple(Step(tool=s.tool, arguments=_filled(s.arguments, event)) for s in task.steps)
    asked = {"steps": context.steps or steps, "lob": context.lob or task.lob}
    return message, context.model_copy(update=asked)


def refers_to_event(task: TaskPlan) -> bool:
    arguments: list[JsonValue] = [step.arguments for step in task.steps]
    return any(REFERENCE.search(text) for _, text in texts_in([task.message, *arguments]))


def texts_in(value: JsonValue, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each string at any depth, after its path."""
    if isinstance(value, str):
        yield ".".join(path), value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(item, (*path, str(key)))


def _filled(value: JsonValue, event: JsonValue) -> JsonValue:
    """A reference is a whole value, so an event's words never become part of code or a query."""
    if isinstance(value, dict):
        return {key: _filled(item, event) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, event) for item in value]
    found = REFERENCE.fullmatch(value) if isinstance(value, str) else None
    return value_at(event, found[1]) if found else value


def _as_words(value: JsonValue) -> str:
    if isinstance(value, list):
        return ", ".join(map(_as_words, value))
    return "" if value is None else str(value)
