"""Turns pydantic's validation errors into a refusal, worded by us and never by pydantic."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from pydantic import SecretStr

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest

_MAX_ERRORS = 10

_UNION_MEMBER = re.compile(r".*\[.*\]|(constrained-)?(str|int|float|bool)")
"""What pydantic adds to an error's path for a member of a union, such as `list[str]`."""

_CAUSES_BY_TYPE = {
    r"missing.*": Text("this is required"),
    r"extra_forbidden|unexpected_.*": Text("there is no such field"),
    r"none_required": Text("leave this empty"),
    r"string_pattern_mismatch": Text("this has the wrong form, or a character that is not allowed"),
    r"(string|bytes)_.*": Text("give text"),
    r"int_parsing_size": Text("this number is too large"),
    r"int_.*": Text("give a whole number"),
    r"(float|decimal)_.*|finite_number": Text("give a number"),
    r"bool_.*": Text("give true or false"),
    r"date_.*": Text("give a date, such as 2026-03-05"),
    r"datetime_.*": Text("give a date and time, such as 2026-03-05T09:30:00+08:00"),
    r"timezone_aware": Text("add the time zone's offset, such as +08:00"),
    r"time_delta_.*": Text("give a duration in seconds"),
    r"time_.*": Text("give a time of day, such as 09:30"),
    r"uuid_.*": Text("give an id in the form of a UUID"),
    r"url_.*": Text("give a full URL, such as https://example.com/path"),
    r"ip_.*": Text("give an IP address or network"),
    r"(list|tuple|set|frozen_set|iterable)_type": Text("give a list"),
    r"(dict|mapping|model|model_attributes|dataclass)_type": Text("give an object with fields"),
    r"json_.*": Text("this is not valid JSON"),
    r"recursion_loop": Text("this is nested too deeply"),
}
"""For errors without a parameter. The first pattern that matches the error's type applies."""


def invalid(errors: Sequence[Mapping[str, Any]]) -> InvalidRequest:
    """Its `detail` reads `field: cause; field: cause`, and its member `errors` lists the same."""
    causes = ((_path(error), _cause(error)) for error in errors if not _is_echo(error, errors))
    return _refusal(list(dict.fromkeys(islice(causes, _MAX_ERRORS))))


def invalid_field(field: str, cause: Text) -> InvalidRequest:
    """For a check outside a model. A form shows the cause beside that field."""
    return _refusal([(field, cause)])


def _refusal(causes: Sequence[tuple[str, Text]]) -> InvalidRequest:
    named = (Text("{label}: {value}", label=field, value=cause) for field, cause in causes)
    errors = [{"field": field, "detail": cause} for field, cause in causes]
    return InvalidRequest(Text.clauses(named), errors=errors)


def _path(error: Mapping[str, Any]) -> str:
    parts = (part for part in map(str, error["loc"]) if not _UNION_MEMBER.fullmatch(part))
    return ".".join(parts) or "body"


def _is_echo(error: Mapping[str, Any], errors: Sequence[Mapping[str, Any]]) -> bool:
    """Whether it only follows from another error."""
    path = error["loc"]
    if error["type"] == "too_short":  # pydantic counts only a list's valid items
        return any(other["loc"][: len(path)] == path != other["loc"] for other in errors)
    # A text that is too long for a union's `str` is also no list and no object.
    return error["type"].endswith("_type") and any(
        other["loc"][:-1] == path[:-1]
        and other["type"].startswith("string_too_")
        and other["loc"][-1] == "constrained-str"
        for other in errors
    )


def _cause(error: Mapping[str, Any]) -> Text:
    kind = error["type"]
    if kind in ("too_short", "too_long") and isinstance(error.get("input"), str | SecretStr):
        kind = f"string_{kind}"  # pydantic reports a secret's length as if it were a list's
    if kind.endswith("_type") and error.get("input", "") is None:
        kind = "missing"
    match kind, error.get("ctx", {}):
        case "value_error", {"error": ValueError(args=[Text() as cause])}:
            return cause
        case "string_too_short", {"min_length": 1}:
            return Text("this is required")
        case "string_too_short", {"min_length": count}:
            return Text("use at least {count:number} characters", count=count)
        case "string_too_long" | "url_too_long", {"max_length": count}:
            return Text("use at most {count:number} characters", count=count)
        case "too_short", {"min_length": count}:
            return Text.plural(
                "give at least {count:number} item",
                "give at least {count:number} items",
                count=count,
            )
        case "too_long", {"max_length": count}:
            return Text.plural(
                "give at most {count:number} item", "give at most {count:number} items", count=count
            )
        case "greater_than", {"gt": limit}:
            return Text("this must be greater than {limit}", limit=limit)
        case "greater_than_equal", {"ge": limit}:
            return Text("this must be at least {limit}", limit=limit)
        case "less_than", {"lt": limit}:
            return Text("this must be less than {limit}", limit=limit)
        case "less_than_equal", {"le": limit}:
            return Text("this must be at most {limit}", limit=limit)
        case "decimal_max_places", {"decimal_places": count}:
            return Text.plural(
                "use at most {count} decimal place",
                "use at most {count} decimal places",
                count=count,
            )
        case "decimal_max_digits", {"max_digits": count}:
            return Text("use at most {count} digits", count=count)
        case "decimal_whole_digits", {"whole_digits": count}:
            return Text("use at most {count} digits before the decimal point", count=count)
        case "literal_error" | "enum", {"expected": choices}:
            return Text("choose {choices:or}", choices=_unquoted(choices))
        case "union_tag_invalid", {"discriminator": tag, "expected_tags": choices}:
            return Text(
                "set {field} to {choices:or}", field=_unquoted(tag)[0], choices=_unquoted(choices)
            )
        case "union_tag_not_found", {"discriminator": tag}:
            return Text("{field} is required", field=_unquoted(tag)[0])
    known = (cause for kinds, cause in _CAUSES_BY_TYPE.items() if re.fullmatch(kinds, kind))
    return next(known, Text("this value is not valid"))


def _unquoted(listed: str) -> list[str]:
    """The values in pydantic's `'a', 'b' or 'c'`."""
    return [value.strip("'") for value in re.split(", | or ", listed)]
