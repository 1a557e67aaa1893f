"""Makes a form's fields from a tool's JSON Schema."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

from counterfoil_skills import Tool
from counterfoil_skills.labels import field_label, first_sentence
from orchestrator.agents.forms.fields import FormField, Kind, as_text

T = TypeVar("T")

_KINDS: dict[str, Kind] = {
    "string": "text",
    "integer": "integer",
    "number": "number",
    "boolean": "boolean",
    "array": "list",
    "object": "json",
}
_SCHEMA_DEPTH = 5
_MOST_MEMBERS = 20  # a union may refer to itself


def fields_of(tool: Tool[Any, Any]) -> list[FormField]:
    root: Mapping[str, Any] = tool.input_schema()
    whole = _resolved(root, root)
    return [
        _field(
            name, schema if isinstance(schema, dict) else {}, root, _part(whole, "required", list)
        )
        for name, schema in _part(whole, "properties", dict).items()
    ]


def _field(name: str, own: Mapping[str, Any], root: Mapping[str, Any], required: Any) -> FormField:
    found = islice(_members(own, root), _MOST_MEMBERS)
    members = [each for each in found if each.get("type") != "null"] or [{}]
    schema, types = members[0], [member.get("type") for member in members]
    options = [schema["const"]] if "const" in schema else _part(schema, "enum", list)
    kind = _KINDS.get(str(types[0]), "json")
    if options or schema.get("format") == "date":
        kind = "choice" if options else "date"
    description, default = own.get("description"), own.get("default")
    return FormField(
        name=name,
        label=field_label(name, own),
        kind=kind,
        required=name in required,
        hint=first_sentence(description) if isinstance(description, str) else None,
        default=None if default in (None, "", [], {}) else as_text(default),
        options=tuple(option for option in options if option is not None),
        exact=kind == "number" and "string" in types,
    )


def _members(
    schema: Mapping[str, Any], root: Mapping[str, Any], depth: int = 0
) -> Iterator[Mapping[str, Any]]:
    """The alternatives of a union, or else the schema itself."""
    schema = _resolved(schema, root)
    union = [each for key in ("anyOf", "oneOf", "allOf") for each in _part(schema, key, list)]
    if union and depth < _SCHEMA_DEPTH:
        for each in union:
            yield from _members(each if isinstance(each, dict) else {}, root, depth + 1)
    elif types := _part(schema, "type", list):
        yield from ({**schema, "type": each} for each in types)
    else:
        yield schema


def _resolved(schema: Mapping[str, Any], root: Mapping[str, Any]) -> Mapping[str, Any]:
    match str(schema.get("$ref", "")).split("/"):
        case ["#", section, name]:
            return _part(_part(root, section, dict), name, dict)
    return schema


def _part(schema: Mapping[str, Any], key: str, kind: type[T]) -> T:
    """An MCP server may send anything as its schema."""
    return value if isinstance(value := schema.get(key), kind) else kind()
