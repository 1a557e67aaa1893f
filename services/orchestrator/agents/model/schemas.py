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


def spec_of(tool: Tool[Any, Any]) -> ToolSpec:
    return ToolSpec(tool.name, tool.description, _brief(tool.input_schema()))


def size_of(spec: ToolSpec) -> int:
    """In characters, as it stands in a request."""
    return len(json.dumps({"type": "function", "function": vars(spec)})) + len(", ")


def _brief(schema: Any) -> Any:
    if isinstance(schema, list):
        return [*map(_brief, schema)]
    if not isinstance(schema, dict):
        return schema
    kept = {key: _brief_member(key, value) for key, value in schema.items() if key not in _LEFT_OUT}
    match kept:
        case {"default": None, "anyOf": [dict(only), null], **rest} if null == _NULL:
            return only | rest  # leaving it out means the same as null
    return kept


def _brief_member(key: str, value: Any) -> Any:
    if key in _BY_NAME and isinstance(value, dict):
        return {name: _brief(member) for name, member in value.items()}
    return value if key in _VALUES else _brief(value)
