from datetime import date
from decimal import Decimal
from typing import Annotated, Literal
from uuid import UUID

import pytest
from pydantic import AfterValidator, Field, HttpUrl, SecretStr, TypeAdapter, ValidationError

from counterfoil_contracts.exploration_patrol.seeds import Seeds
from counterfoil_contracts.i18n import Text, render_all
from counterfoil_contracts.orchestrator.expenses import NewDraft
from counterfoil_contracts.refusals import Problem
from counterfoil_contracts.validation import invalid
from counterfoil_contracts.values import Name


def refusal_of(kind, value):
    with pytest.raises(ValidationError) as raised:
        TypeAdapter(kind).validate_python(value)
    return invalid(raised.value.errors())


def refuse(_):
    raise ValueError(Text("Sign in first."))


@pytest.mark.parametrize(
    ("kind", "value", "cause"),
    [
        (Name, " ", "this is required"),
        (Name, "x" * 101, "use at most 100 characters"),
        (Name, "a\x00", "this has the wrong form, or a character that is not allowed"),
        (Annotated[SecretStr, Field(min_length=12)], "short", "use at least 12 characters"),
        (Annotated[tuple[int, ...], Field(min_length=1)], [], "give at least 1 item"),
        (Annotated[list[int], Field(max_length=2)], [1, 2, 3], "give at most 2 items"),
        (Annotated[Decimal, Field(gt=0)], "0", "this must be greater than 0"),
        (Annotated[Decimal, Field(decimal_places=2)], "1.234", "use at most 2 decimal places"),
        (Literal["taxi", "train", "other"], "bus", "choose taxi, train, or other"),
        (int, "1.5", "give a whole number"),
        (date, "soon", "give a date, such as 2026-03-05"),
        (UUID, "7", "give an id in the form of a UUID"),
        (HttpUrl, "nowhere", "give a full URL, such as https://example.com/path"),
        (list[int] | list[str], 7, "give a list"),
        (complex, "?", "this value is not valid"),
        (Annotated[str, AfterValidator(refuse)], "", "Sign in first."),
        (Annotated[bytes, AfterValidator(bytes.decode)], b"\xff", "this value is not valid"),
    ],
)
def test_a_cause_is_in_our_words_and_has_chinese(kind, value, cause):
    refusal = refusal_of(kind, value)

    assert refusal.detail == f"body: {cause}"
    assert cause not in refusal.detail.render("zh")


def test_a_text_that_is_too_long_is_not_also_asked_to_be_an_object():
    refusal = refusal_of(Seeds, {"goals": ["x" * 501]})

    assert refusal.detail == "goals.0: use at most 500 characters"


def test_a_field_that_is_null_is_called_required():
    assert refusal_of(Name, None).detail == "body: this is required"


def test_each_wrong_field_is_named_once_and_survives_the_bus():
    line = {"amount": "0", "currency": "CNY", "category": "taxi"}
    sent = refusal_of(NewDraft, {"lines": [line]}).problem().model_dump_json()
    problem = Problem.model_validate_json(sent)

    assert problem.detail == (
        "lines.0.amount: this must be greater than 0; lines.0.date: this is required"
    )
    assert render_all(problem.errors, "zh") == [
        {"field": "lines.0.amount", "detail": "必须大于 0"},
        {"field": "lines.0.date", "detail": "此项必填"},
    ]
