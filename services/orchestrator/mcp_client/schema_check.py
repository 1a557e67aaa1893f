"""Checks a call's arguments against the JSON Schema of an MCP tool, which a third party wrote."""

import re
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NoReturn

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import ToolFailed
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_contracts.validation import invalid

if TYPE_CHECKING:
    from jsonschema import ValidationError

_CPU_SECONDS = 1
_ERRORS = 10
_FORMATS = {"date": "date_parsing", "uuid": "uuid_parsing"}
_TYPES = {"integer": "int", "number": "float", "boolean": "bool", "array": "list", "object": "dict"}
_LIMITS = {
    "minimum": ("greater_than_equal", "ge"),
    "maximum": ("less_than_equal", "le"),
    "exclusiveMinimum": ("greater_than", "gt"),
    "exclusiveMaximum": ("less_than", "lt"),
    "minLength": ("string_too_short", "min_length"),
    "maxLength": ("string_too_long", "max_length"),
    "minItems": ("too_short", "min_length"),
    "maxItems": ("too_long", "max_length"),
}
"""By keyword, pydantic's name for the error and for its limit. `invalid` words those."""


def check_arguments(tool: str, schema: Json, arguments: Json) -> None:
    """Raises `InvalidRequest` with the wrong fields, or `ToolFailed` if the schema is at fault."""
    from jsonschema import Draft202012Validator, FormatChecker, validators
    from referencing import Registry

    try:
        with _cpu_limit():
            dialect = _lenient(validators.validator_for(schema, Draft202012Validator))
            # Without a registry of its own, the library would download a remote `$ref`.
            validator = dialect(schema, registry=Registry(), format_checker=FormatChecker(_FORMATS))
            errors = islice(validator.iter_errors(arguments), _ERRORS)
            faults = [fault for error in errors for fault in _faults(error)]
            refusal = invalid(faults) if faults else None
    except Exception:  # a broken schema makes the library raise errors of any type
        raise ToolFailed(
            Text(
                "The arguments of {tool} can't be checked: its schema is broken, too slow, or "
                "refers to another document. Ask an administrator.",
                tool=tool,
            )
        ) from None
    if refusal:
        raise refusal


@contextmanager
def _cpu_limit() -> Iterator[None]:
    """Only a signal can stop a regular expression. It needs the main thread, where the loop is."""

    def stop(*_: object) -> NoReturn:
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@cache
def _lenient(dialect: Any) -> Any:
    r"""A pattern that Python can't read, such as `\p{L}`, is left for the server to check."""
    from jsonschema import validators

    def pattern(*given: Any) -> Iterator["ValidationError"]:
        with suppress(re.error):
            yield from dialect.VALIDATORS["pattern"](*given)

    return validators.extend(dialect, {"pattern": pattern})  # type: ignore[no-untyped-call]


def _faults(error: "ValidationError") -> Iterator[Mapping[str, Any]]:
    """The error, as pydantic would report it."""
    path, keyword = tuple(error.absolute_path), str(error.validator)
    wanted: Any = error.validator_value
    given: Any = error.instance
    schema: Any = error.schema
    if keyword in ("anyOf", "oneOf"):
        # An optional field is a union with null, and its other member has the real cause.
        causes = [cause for cause in error.context if cause.validator_value != "null"]
        if len({cause.relative_schema_path[0] for cause in causes}) == 1:
            yield from (fault for cause in causes for fault in _faults(cause))
            return
    if keyword == "required":
        names, kind = [name for name in wanted if name not in given], "missing"
    elif keyword == "additionalProperties" and "patternProperties" not in schema:
        names = [name[:100] for name in given if name not in schema.get("properties", {})]
        kind = "extra_forbidden"
    else:
        yield {"loc": path, **_cause(keyword, wanted)}
        return
    yield from ({"loc": (*path, name), "type": kind} for name in names)


def _cause(keyword: str, wanted: Any) -> Mapping[str, Any]:
    if keyword in _LIMITS:
        kind, limit = _LIMITS[keyword]
        return {"type": kind, "ctx": {limit: wanted}}
    match keyword:
        case "type":
            first = wanted if isinstance(wanted, str) else wanted[0]
            return {"type": f"{_TYPES.get(first, first)}_type"}
        case "enum" | "const":
            choices = wanted[:20] if keyword == "enum" else [wanted]
            cause = Text("choose {choices:or}", choices=[str(choice)[:100] for choice in choices])
            return {"type": "value_error", "ctx": {"error": ValueError(cause)}}
        case "format":
            return {"type": _FORMATS[wanted]}
        case "pattern":
            return {"type": "string_pattern_mismatch"}
    return {"type": "value_error"}
