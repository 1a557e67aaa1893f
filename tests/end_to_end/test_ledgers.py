from itertools import permutations

import psycopg
import pytest

from counterfoil.stack.schemas import schema_of
from counterfoil_runtime.discovery import installed_services
from tests.support.schemas import undeclared_differences


@pytest.mark.parametrize("name", installed_services())
def test_the_migrated_schema_is_the_declared_one(stack, name):
    assert undeclared_differences(stack, name) == []


def test_no_service_reads_anothers_schema(stack):
    for reader, owner in permutations(installed_services(), 2):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            stack.sql(reader, f"SELECT * FROM {schema_of(owner)}.inbox")
