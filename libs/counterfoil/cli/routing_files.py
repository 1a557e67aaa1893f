"""The files that routing commands take: an SOP, cards and cases."""

import json
from pathlib import Path

import yaml
from pydantic import TypeAdapter, ValidationError

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.supervisor_router.lobs import Card, Cards
from counterfoil_contracts.supervisor_router.sops import sop_text
from counterfoil_contracts.supervisor_router.trials import MAX_CASES, Case
from counterfoil_runtime import plain_yaml
from counterfoil_runtime.unknown_fields import check_fields, check_json


def read_sop_file(file: Path) -> str:
    return sop_text(file.read_bytes())


def read_cards(file: Path) -> tuple[Card, ...]:
    text = _text_of(file)
    try:
        listed = json.loads(text) if file.suffix == ".json" else plain_yaml.load(text)
        check_fields(Cards, listed)
        return TypeAdapter[tuple[Card, ...]](Cards).validate_python(listed)
    except ValidationError as error:
        raise InvalidRequest(Text.verbatim(f"{file}: {_cause(error)}")) from None
    except yaml.YAMLError as error:
        raise InvalidRequest(Text.verbatim(f"{file}: {plain_yaml.explain(error)}")) from None
    except (InvalidRequest, ValueError) as error:
        raise InvalidRequest(Text.verbatim(f"{file}: {error}")) from None


def read_cases(file: Path) -> list[Case]:
    cases = []
    for number, line in enumerate(_text_of(file).split("\n"), 1):
        try:
            check_json(Case, line)
            cases += [Case.model_validate_json(line)] if line.strip() else []
        except InvalidRequest as refusal:
            raise InvalidRequest(Text.verbatim(f"{file}, line {number}: {refusal}.")) from None
        except ValidationError as error:
            raise InvalidRequest(
                Text.verbatim(
                    f"{file}, line {number}: {_cause(error)}. "
                    'Each line is one {"query": ..., "agent": ...}.'
                )
            ) from None
    if not 0 < len(cases) <= MAX_CASES:
        raise InvalidRequest(
            Text.verbatim(f"{file} has {len(cases):,} cases. Give 1 to {MAX_CASES:,}.")
        )
    return cases


def _text_of(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidRequest(
            Text.verbatim(f"{file} is not UTF-8 text. Save it as UTF-8.")
        ) from None


def _cause(error: ValidationError) -> str:
    first = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
