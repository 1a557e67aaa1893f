"""The commands for a skill's author. test_first_skill.py runs them from an installed wheel."""

import sys

import pytest

from counterfoil.authoring.migrations import write_migration
from counterfoil.authoring.project import AuthoringError, SkillSource
from counterfoil.authoring.scaffold import write_package
from counterfoil.authoring.translations import read, update_skill
from counterfoil_skills import column

LENDING = '''
from typing import Annotated
from pydantic import BaseModel, Field

Card = Annotated[str, Field(description="On its back. Ask for it.")]

class Loan(BaseModel):
    isbn: str = Field(title="ISBN")
    renewals_left: int

@skill.tool(level="draft_write")
async def lend(borrower_card: Card, call: Call) -> list[Loan]:
    """Lend a book. It is due in a month."""
    raise ValueError(Text("{title} is out.", title=""), Text("Sign in"))
'''
TABLES = """
from dataclasses import replace
from pathlib import Path
import sqlalchemy as sa
from counterfoil_skills import Tables, column, new_metadata

loans = sa.Table("loans", new_metadata(), column("id", sa.Integer, primary_key=True))
skill = replace(skill, tables=Tables(loans.metadata, Path(__file__).parent / "migrations"))
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    write_package("lending", tmp_path)
    yield tmp_path / "lending"
    for name in ("lending", "lending.skill"):
        sys.modules.pop(name, None)


def extended(project, code):
    with (project / "lending/skill.py").open("a") as file:
        file.write(code)
    [source] = SkillSource.all_in(project)
    return source


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../up", "lower-case letters"),
        ("Vendor-Invoices", "lower-case letters"),
        ("json", "Python already uses"),
        ("class", "Python already uses"),
        ("hotel", "Counterfoil already uses"),
        ("admin", "Counterfoil already uses"),
        ("lending", "exists"),
    ],
)
def test_a_name_that_would_not_work_is_refused_and_nothing_is_written(project, name, cause):
    with pytest.raises(AuthoringError, match=cause):
        write_package(name, project.parent)
    assert list(project.parent.iterdir()) == [project]


def test_a_new_skill_lacks_no_chinese(project):
    source = extended(project, "")
    assert update_skill(source.load(), source.folder) == []


def test_messages_and_labels_are_extracted_and_translations_are_kept(project):
    source = extended(project, LENDING)
    catalogue = source.folder / "locale/zh.po"
    catalogue.write_text(catalogue.read_text().replace("你好，{name}", "你好，{nmae}"))

    faults = update_skill(source.load(), source.folder)

    missing = ("{title} is out.", "Lend a book", "Borrower card", "On its back")
    missing += ("ISBN", "Renewals left")
    assert set(faults) == {
        *(f"Not translated: {message}" for message in missing),
        "Translated with other placeholders: Hello, {name}.",
    }
    assert read(catalogue)["Greetings"].string == "问候"


def test_a_command_outside_a_skills_folder_says_where_to_run_it(tmp_path):
    with pytest.raises(AuthoringError, match="Run this in the skill's folder"):
        SkillSource.all_in(tmp_path)


def test_a_mistake_in_the_skill_is_given_with_its_line(project):
    with pytest.raises(AuthoringError, match=r"NameError: .* \(skill.py, line \d+\)"):
        extended(project, "oops").load()


@pytest.mark.long
def test_each_migration_holds_only_what_the_earlier_ones_lack(project, monkeypatch):
    monkeypatch.setenv("COUNTERFOIL_DATABASE_URL", "not a URL, so any use of it fails")
    history = extended(project, TABLES).load().migration_history()
    first = write_migration(history, "lend books")
    loans = history.metadata.tables["loans"]
    loans.append_column(column("renewals", loans.c.id.type, nullable=True))

    second = write_migration(history, 'count the "renewals"')

    assert (first.name, second.name) == ("v0001_lend_books.py", "v0002_count_the_renewals.py")
    assert "add_column" in second.read_text()
    assert "create_table" not in second.read_text()
    assert write_migration(history, "nothing") is None
