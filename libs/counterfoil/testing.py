"""A pytest plug-in for a skill's own tests: `pytest -p counterfoil.testing`.

The skill in the project's pyproject.toml can be imported, and has its Chinese, without being
installed.
"""

from collections.abc import Iterator

import pytest

from counterfoil.authoring.database import ScratchDatabase, scratch_database
from counterfoil.authoring.project import AuthoringError, SkillSource
from counterfoil_contracts.i18n.catalogue import add_translations


def pytest_configure(config: pytest.Config) -> None:
    try:
        for source in SkillSource.all_in(config.rootpath):
            add_translations(source.entry.module, "zh")
    except (AuthoringError, ValueError) as error:
        raise pytest.UsageError(error) from None


@pytest.fixture(scope="session")
def _scratch_database() -> Iterator[ScratchDatabase]:
    with scratch_database() as database:
        yield database


@pytest.fixture
def database_url(_scratch_database: ScratchDatabase) -> str:
    """An empty PostgreSQL schema for `SkillHarness`. The server starts with the first use."""
    return _scratch_database.empty_schema()
