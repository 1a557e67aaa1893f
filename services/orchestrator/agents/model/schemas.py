"""A tool as a model is shown it. Each turn pays for it, so what only validates is left out."""

import json
from typing import Any

from counterfoil_runtime.language_model import ToolSpec
from counterfoil_skills import Tool

# A wrong value comes back to the model with its cause. Some servers compile these keywords into a
# grammar, and fail on a long limit or on a pattern's syntax.
_LEFT_OUT = {"title", "pattern", "minLength", "maxLength", "maxItems", "$schema"}
_BY_NAME = {"properties", "patternProperties", "$defs", "definitions"}
_VALUES = {"default", "const", "enum", "examples"}
_NULL = {"type": "null"}
_CUTS = (1000, 500, 250, 120, 60, 30, 0)
_LEAST_OF_ITS_OWN = 120


def spec_of(tool: Tool[Any, Any]) -> ToolSpec:
    return ToolSpec(tool.name, tool.description, _brief(tool.input_schema()))


def shortened(spec: ToolSpec, room: int) -> ToolSpec:
    """With its descriptions cut until it fits in `room`, or as far as they can be."""
    for length in _CUTS:
        if size_of(spec) <= room:
            break
        description = spec.description[: max(length, _LEAST_OF_ITS_OWN)]
        spec = ToolSpec(spec.name, description, _brief(spec.parameters, length))
    return spec


def size_of(spec: ToolSpec) -> int:
    """In characters, as it stands in a request."""
    return len(json.dumps({"type": "function", "function": vars(spec)})) + len(", ")


def _brief(schema: Any, length: int | None = None) -> Any:
    """`length` is that of the longest description."""
    if isinstance(schema, list):
        return [_brief(each, length) for each in schema]
    if not isinstance(schema, dict):
        return schema
    left_out = _LEFT_OUT | {"description"} if length == 0 else _LEFT_OUT
    kept = {k: _brief_member(k, value, length) for k, value in schema.items() if k not in left_out}
    match kept:
        case {"default": None, "anyOf": [dict(only), null], **rest} if null == _NULL:
            return only | rest  # leaving it out means the same as null
    return kept


def _brief_member(key: str, value: Any, length: int | None) -> Any:
    if key == "description" and isinstance(value, str):
        return value[:length]
    if key in _BY_NAME and isinstance(value, dict):
        return {name: _brief(member, length) for name, member in value.items()}
    return value if key in _VALUES else _brief(value, length)
