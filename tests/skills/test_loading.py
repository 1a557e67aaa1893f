"""A skill that fails to load is reported, and takes nothing else down."""

import json
import sys

import pytest

from counterfoil_contracts.i18n import catalogue
from counterfoil_skills.loading import load_skills
from tests.support.console import signed_in
from tests.support.packages import declare_skill, write_skill
from tests.support.stack import Stack

SHIPPED = {"expense", "hotel", "report"}
HEADER = """
from pathlib import Path
import sqlalchemy as sa
from counterfoil_skills import *
"""
TOOL = '''
@skill.tool(level="read")
async def {name}(call: Call) -> int:
    """Counts."""
    return 7
'''
WITH_A_TABLE = """
metadata = new_metadata()
sa.Table("{table}", metadata, column("id", sa.Integer))
feature = Feature()

@feature.repeats(1)
async def sweep_{table}(lease): ...

tables = Tables(metadata, Path(__file__).parent / "migrations")
skill = Skill("{table}_skill", description="", tables=tables, features=[feature])
"""
FAILING_MIGRATION = """
from alembic import op
revision, down_revision = "0001", None
def upgrade():
    op.execute("CREATE TABLE stamps (id int); TABLE missing")
"""


def with_tool(skill, tool):
    return HEADER + f'skill = Skill("{skill}", description="Counts")' + TOOL.format(name=tool)


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    for name in ("desk", "desk.skill"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"skill.py": "\nimport absent"}, "No module named 'absent' (skill.py, line 2)"),
        ({"skill.py": "def ("}, "SyntaxError: invalid syntax (skill.py, line 1)"),
        ({"skill.py": "raise SystemExit('no licence')"}, "SystemExit: no licence"),
        ({"skill.py": "skill = print"}, "desk.skill:skill must be a Skill"),
        ({"skill.py": ""}, "has no attribute 'skill'"),
        ({"__init__.py": "1 / 0"}, "ZeroDivisionError: division by zero (__init__.py, line 1)"),
        ({"skill.py": with_tool("Hotel", "count")}, "hotel already uses the name hotel."),
        ({"skill.py": with_tool("desk", "get_rule_set")}, "the name get_rule_set."),
        ({"skill.py": HEADER + WITH_A_TABLE.format(table="runs")}, "Counterfoil already uses"),
        ({"skill.py": with_tool("desk", "count"), "locale/zh.po": "msgid"}, "zh.po"),
    ],
)
def test_a_broken_skill_is_recorded_with_its_cause_and_the_others_load(site, files, cause):
    write_skill(site, "desk", files)

    loaded = load_skills(reserved=[("table", "runs")])

    [failed] = loaded.failed
    assert failed.source == "desk 1.0"
    assert cause in failed.cause
    assert loaded.skills.keys() == SHIPPED


def test_a_skill_whose_package_is_missing_leaves_the_translations_whole(site):
    declare_skill(site, "desk")
    assert catalogue._translations.__wrapped__("zh") == catalogue._translations("zh") != {}


@pytest.mark.long
def test_an_installation_runs_beside_broken_skills_and_reports_each(tmp_path):
    site = tmp_path / "site"
    declare_skill(site, "gone")
    write_skill(site, "sound", {"skill.py": with_tool("sound", "count_sheep")})
    write_skill(site, "twin", {"skill.py": with_tool("twin", "export_file")})
    stamps = {"skill.py": HEADER + WITH_A_TABLE.format(table="stamps") + TOOL.format(name="stamp")}
    write_skill(site, "stamps", stamps | {"migrations/v0001.py": FAILING_MIGRATION})
    causes = {
        "gone (gone 1.0)": "No module named 'gone'",
        "twin (twin 1.0)": "Counterfoil already uses the name export_file",
        "stamps_skill (stamps 1.0)": "Its migrations failed. UndefinedTable",
    }
    with Stack(tmp_path / "home", PYTHONPATH=str(site)) as stack:
        assert stack.user().client.capabilities.call("count_sheep", {}).output == 7
        assert stack.admin.http.post("/tools/stamp/calls", json={}).status_code == 404
        assert stack.sql("orchestrator", "SELECT to_regclass('stamps')") == [(None,)]
        assert stack.sql("orchestrator", "SELECT 1 FROM tasks WHERE kind = 'sweep_stamps'") == []

        doctor = stack.run("doctor", "--json", check=False)
        problems = [c["detail"] for c in json.loads(doctor.stdout) if c["check"] == "skills"]
        with signed_in(stack.url, stack.admin) as browser:
            page = browser.get("/console/capabilities?language=zh", follow_redirects=True).text
        assert (doctor.returncode, len(problems)) == (1, 3)
        for name, cause in causes.items():
            assert any(name in problem and cause in problem for problem in problems)
            assert name in page
        assert "数据库迁移失败" in page
