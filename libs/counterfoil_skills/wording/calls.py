"""Describes a call for the person who confirms it. No argument is cut, rounded or left out."""

import json
from collections.abc import Iterator

from pydantic import JsonValue

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import TooLarge
from counterfoil_skills.wording.shapes import Shape

MAX_SUMMARY_CHARACTERS = 8000
_OUTLINED, _OUTLINED_CHARACTERS = 6, 80


def describe_call(label: Text, arguments: JsonValue, shape: Shape) -> Text:
    """The tool's label, then a line for each argument. Nested ones are indented."""
    lines, length = [label], 0
    for line in _lines(arguments, shape, indent=""):
        if (length := length + len(line)) > MAX_SUMMARY_CHARACTERS:
            raise TooLarge(
                Text(
                    "A person can't be asked to confirm more than {limit:number} characters of "
                    "arguments. Send less at once.",
                    limit=MAX_SUMMARY_CHARACTERS,
                )
            )
        lines.append(line)
    return Text.lines(lines)


def outline_call(label: Text, arguments: JsonValue, shape: Shape) -> Text:
    """One line, for a call that has been made: the label, and the first few short arguments."""
    values = ((name, _in_one_line(item)) for name, item, _ in _members(arguments, shape) if item)
    short = [
        Text("{label}: {value}", label=name, value=value)
        for name, value in values
        if value and len(value) <= _OUTLINED_CHARACTERS
    ]
    outlined = Text("{label} ({arguments:clauses})", label=label, arguments=short[:_OUTLINED])
    return outlined if short else label


def _lines(value: JsonValue, shape: Shape, indent: str) -> Iterator[Text]:
    for label, item, inner in _members(value, shape):
        if (shown := _in_one_line(item)) is None:
            yield Text("{indent}- {label}:", indent=indent, label=label)
            yield from _lines(item, inner, indent + "  ")
        else:
            yield Text("{indent}- {label}: {value}", indent=indent, label=label, value=shown)


def _members(value: JsonValue, shape: Shape) -> Iterator[tuple[str, JsonValue, Shape]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield shape.label_of(name) or _exactly(name), item, shape.field(name)
    elif isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield Text("No. {number}", number=number), item, shape.item()


def _in_one_line(value: JsonValue) -> str | None:
    match value:
        case None:
            return Text("(not given)")
        case bool():
            return Text("Yes") if value else Text("No")
        case str():
            return _exactly(value)
        case dict() | list():
            return None if value else Text("(empty)")
    return str(value)


def _exactly(words: str) -> str:
    """Quotes what could be misread: a line break would pass for a further argument."""
    if words and words == words.strip() and words.isprintable() and words[0] not in '"(（':
        return words
    quoted = json.dumps(words, ensure_ascii=False)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in quoted)
