"""Fits a JSON schema to what every server accepts. Arguments are checked against the whole one."""

from typing import Any

# llama.cpp turns a schema into a grammar, and refuses one that repeats a rule this often.
_MOST_REPETITIONS = 2000
_COUNTS = ("maxLength", "minLength", "maxItems", "minItems")


def portable(schema: Any) -> Any:
    if isinstance(schema, list | tuple):
        return [portable(item) for item in schema]
    if isinstance(schema, dict):
        return {key: portable(value) for key, value in schema.items() if not _too_many(key, value)}
    return schema


def _too_many(key: str, value: object) -> bool:
    return key in _COUNTS and isinstance(value, int) and value >= _MOST_REPETITIONS
