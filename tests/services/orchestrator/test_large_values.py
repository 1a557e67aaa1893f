"""Texts are longer as JSON than as words. That must not keep large results from fitting."""

from datetime import date, timedelta

from pydantic_core import to_json, to_jsonable_python

from counterfoil_contracts.arr_ingest.origins import version_origin
from counterfoil_contracts.envelope import MAX_MESSAGE_BYTES
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Result
from orchestrator.handlers.run_queries import abridged


def test_the_origins_of_five_hotels_over_a_year_fit_in_one_message():
    days = [date(2026, 1, 1) + timedelta(number) for number in range(365)]
    origins = [
        version_origin(9999, f"HOTEL{n}", day, 1, names=False) for n in range(5) for day in days
    ]

    assert len(to_json(origins)) < MAX_MESSAGE_BYTES - 10_000


def test_a_value_that_fits_once_it_is_worded_is_not_abridged():
    value = to_jsonable_python([Text("Run {id}", id=number) for number in range(3)])

    assert abridged(value, 50, "zh") == ["运行 0", "运行 1", "运行 2"]
    assert abridged(value, 10, "en")["bytes"] == 27


def test_a_clients_model_dumps_plain_strings():
    assert type(Result.model_validate({"answer": "Hello"}).model_dump()["answer"]) is str
