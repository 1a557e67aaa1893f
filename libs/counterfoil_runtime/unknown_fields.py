"""Refuses unknown fields in a request, so that a misspelt field is not taken for an absent one.

Models ignore unknown fields, because they also read stored rows and replies. So what a caller wrote
is checked against its type here, before it is validated. A model with `extra="allow"` takes any.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import islice
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import AliasChoices, BaseModel, RootModel

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.i18n.text import MARKER
from counterfoil_contracts.refusals import InvalidRequest

M = TypeVar("M", bound=BaseModel)

_MAX_FAULTS = 10
_MAX_PATH_CHARACTERS = 200


def read_strictly(model: type[M], given: object) -> M:
    """Raises `InvalidRequest` for an unknown field, and `ValidationError` for a wrong value."""
    check_fields(model, given)
    return model.model_validate(given)


def check_fields(kind: Any, given: object, prefix: str = "") -> None:
    """Checks parsed JSON against a type, at every depth."""
    _refuse_text_marker(given)
    _refuse(_faults(kind, given, prefix))


def check_json(kind: Any, text: str | bytes, prefix: str = "") -> None:
    """Also refuses a key that is given twice. What is not JSON is left for validation to refuse."""
    try:
        given = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        return
    check_fields(kind, given, prefix)


def check_names(
    given: Iterable[str], accepted: Collection[str], lists: Collection[str] = (), prefix: str = ""
) -> None:
    """Checks the names in a query or a form. Only those in `lists` may be repeated."""
    _refuse(
        _twice(prefix + name) if name in accepted else _unknown(prefix + name, accepted)
        for name, count in Counter(given).items()
        if name not in accepted or (count > 1 and name not in lists)
    )


def names_of(model: type[BaseModel]) -> Collection[str]:
    """Every spelling of each of the model's fields."""
    return _spellings(model).keys()


def is_list(kind: Any) -> bool:
    return any(get_origin(option) in (list, tuple) for option in _options(kind))


def closed(schema: Any) -> Any:
    """A copy of a JSON Schema whose objects have `additionalProperties: false`."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    copy = {keyword: closed(value) for keyword, value in schema.items()}
    if schema.get("type") == "object" and "properties" in schema:
        copy.setdefault("additionalProperties", False)
    return copy


def _refuse_text_marker(given: object) -> None:
    """Free-form JSON is echoed in replies, where an object with that key would be worded."""
    pending = [given]
    while pending:
        match pending.pop():
            case dict() as members if MARKER in members:
                raise InvalidRequest(
                    Text("The key `{key}` is reserved. Use another name.", key=MARKER)
                )
            case dict() as members:
                pending += members.values()
            case list() as items:
                pending += items


def _faults(kind: Any, given: object, prefix: str) -> Iterator[Text]:
    if isinstance(given, list):
        for option in filter(is_list, _options(kind)):
            for index, item in enumerate(given):
                yield from _faults(get_args(option)[0], item, f"{prefix}{index}.")
    elif isinstance(given, dict):
        for option in _options(kind):
            if get_origin(option) is dict:
                for key, item in given.items():
                    yield from _faults(get_args(option)[1], item, f"{prefix}{key}.")
            elif _describes(option, given, among=_options(kind)):
                yield from _faults_in_model(option, given, prefix)


def _faults_in_model(model: type[BaseModel], given: dict[str, Any], prefix: str) -> Iterator[Text]:
    spellings, seen = _spellings(model), set()
    for key, value in given.items():
        if (name := spellings.get(key)) is None:
            if model.model_config.get("extra") != "allow":
                yield _unknown(f"{prefix}{key}", spellings)
        elif name in seen:
            yield _twice(prefix + key)
        else:
            seen.add(name)
            yield from _faults(model.model_fields[name].annotation, value, f"{prefix}{key}.")


def _describes(option: Any, given: dict[str, Any], among: Collection[Any]) -> bool:
    """Whether `option` is the union's only model, or the one whose tag matches `given`."""
    if not _is_model(option):
        return False
    if sum(map(_is_model, among)) == 1:
        return True
    return all(
        given.get(name) in get_args(field.annotation)
        for name, field in option.model_fields.items()
        if get_origin(field.annotation) is Literal and field.is_required()
    )


def _is_model(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def _options(kind: Any) -> list[Any]:
    """The plain types that a union or an annotated type stands for."""
    if get_origin(kind) is Annotated:
        return _options(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        return [option for member in get_args(kind) for option in _options(member)]
    if _is_model(kind) and issubclass(kind, RootModel):
        return _options(kind.model_fields["root"].annotation)
    return [kind]


@cache
def _spellings(model: type[BaseModel]) -> dict[str, str]:
    """The field that each accepted key stands for."""
    found: dict[str, str] = {}
    for name, field in model.model_fields.items():
        alias = field.validation_alias or name
        keys = alias.choices if isinstance(alias, AliasChoices) else [alias]
        by_name = [name] if model.model_config.get("validate_by_name") else []
        found |= {str(key): name for key in [*keys, *by_name]}
    return found


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        check_names((key for key, _ in pairs), found)
    return found


def _unknown(path: str, accepted: Collection[str]) -> Text:
    if not accepted:
        return Text("{path}: unknown; none is accepted", path=_quotable(path))
    return Text(
        "{path}: unknown; accepted are {names}", path=_quotable(path), names=sorted(accepted)
    )


def _twice(path: str) -> Text:
    return Text("{path}: given twice; give it once", path=_quotable(path))


def _quotable(path: str) -> str:
    """JSON allows lone surrogates, which UTF-8 can't encode."""
    return path[:_MAX_PATH_CHARACTERS].encode(errors="replace").decode()


def _refuse(faults: Iterable[Text]) -> None:
    if shown := list(islice(faults, _MAX_FAULTS)):
        raise InvalidRequest(Text.lines(shown))
