"""Parses a file of cards or of cases, for the commands and the console. A refusal names it."""

import json

import yaml
from pydantic import TypeAdapter, ValidationError

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.supervisor_router.lobs import Card, Cards
from counterfoil_contracts.supervisor_router.trials import MAX_CASES, Case
from counterfoil_contracts.validation import invalid
from counterfoil_runtime import plain_yaml
from counterfoil_runtime.unknown_fields import check_fields, check_json

_CASE = '{"query": ..., "agent": ...}'


def parse_cards(content: bytes, file: str) -> tuple[Card, ...]:
    text = _text_of(content, file)
    try:
        listed = json.loads(text) if file.endswith(".json") else plain_yaml.load(text)
        check_fields(Cards, listed)
        return TypeAdapter[tuple[Card, ...]](Cards).validate_python(listed)
    except ValidationError as error:
        cause = _cause(error)
    except yaml.YAMLError as error:
        cause = plain_yaml.explain(error)
    except InvalidRequest as refusal:
        cause = refusal.detail
    except (ValueError, RecursionError):
        cause = Text("this is not valid JSON")
    raise InvalidRequest(Text("{label}: {value}", label=file, value=cause))


def parse_cases(content: bytes, file: str) -> list[Case]:
    lines = enumerate(_text_of(content, file).split("\n"), 1)
    cases = [_case(line, file, number) for number, line in lines if line.strip()]
    if not 0 < len(cases) <= MAX_CASES:
        raise InvalidRequest(
            Text(
                "{file} has {count:number} cases. Give 1 to {limit:number}.",
                file=file,
                count=len(cases),
                limit=MAX_CASES,
            )
        )
    return cases


def _case(line: str, file: str, number: int) -> Case:
    try:
        check_json(Case, line)
        return Case.model_validate_json(line)
    except InvalidRequest as refusal:
        cause = refusal.detail
    except ValidationError as error:
        cause = _cause(error)
    raise InvalidRequest(
        Text(
            "{file}, line {number}: {cause}. Each line is one {case}.",
            file=file,
            number=number,
            cause=cause,
            case=_CASE,
        )
    )


def _text_of(content: bytes, file: str) -> str:
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise InvalidRequest(
            Text("{file} is not UTF-8 text. Save it as UTF-8.", file=file)
        ) from None


def _cause(error: ValidationError) -> Text:
    """A fault of the whole line or file has no field to name."""
    first = error.errors()[0]
    refusal = invalid([first])
    return refusal.detail if first["loc"] else refusal.members["errors"][0]["detail"]
