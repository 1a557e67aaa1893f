"""Checks what a skill's author has declared, so that a mistake fails at import and names itself."""

import inspect
from collections.abc import Collection, Mapping
from types import UnionType


def expect(where: str, value: object, kind: type | UnionType, wanted: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{where} must be {wanted}, not {_kind_of(value)}")


def expect_each(where: str, values: object, kind: type, wanted: str) -> None:
    """A string is no list of strings here: each of its letters would count as one."""
    if isinstance(values, str | Mapping) or not isinstance(values, Collection):
        raise TypeError(f"{where} must be a list of {wanted}, not {_kind_of(values)}")
    for value in values:
        if not isinstance(value, kind):
            raise TypeError(f"{where} must be a list of {wanted}, but holds {_kind_of(value)}")


def expect_async(where: str, function: object) -> None:
    if not inspect.iscoroutinefunction(function):
        raise TypeError(f"{where} must be an `async def` function")


def _kind_of(value: object) -> str:
    if inspect.isfunction(value) or inspect.isclass(value):
        return f"the {'class' if inspect.isclass(value) else 'function'} {value.__name__}"
    return f"a value of the type {type(value).__name__}"
