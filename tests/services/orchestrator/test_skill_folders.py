"""Folders in the Agent Skills format."""

import shutil

import pytest

from orchestrator.sandbox.bubblewrap import Sandbox
from orchestrator.settings import OrchestratorSettings
from orchestrator.skill_folders.folders import SkillFolders
from tests.support.runs import calls_of
from tests.support.scripted_model import ScriptedModel, calls, says
from tests.support.waiting import eventually

QUESTION = "What daily allowance does a trip get?"
PER_DIEM = """\
---
name: per-diem
description: Works out the daily allowance for a business trip. 计算出差补贴。
license: MIT
allowed-tools: run_python, Bash(git log:*)
---
Run scripts/allowance.py with the number of days.
"""


def write(root, text=PER_DIEM, name="per-diem"):
    (folder := root / name / "scripts").mkdir(parents=True, exist_ok=True)
    (folder / "allowance.py").write_text("import sys; print(int(sys.argv[1]) * 180)")
    (root / name / "SKILL.md").write_bytes(text.encode() if isinstance(text, str) else text)
    return root / name


def loaded(root):
    (folders := SkillFolders(root, ["hotel"])).refresh()
    return folders


@pytest.mark.parametrize("text", [PER_DIEM, "\ufeff" + PER_DIEM.replace("\n", "\r\n")])
def test_a_folder_is_a_skill_with_instructions_and_no_roles(tmp_path, text):
    write(tmp_path, text)

    skill = loaded(tmp_path).skills["per-diem"]

    assert skill.card().description.endswith("计算出差补贴。")
    assert (skill.model_tools, skill.roles) == (("run_python", "Bash(git log:*)"), ())
    assert skill.instructions.startswith("Run scripts/allowance.py with the number of days.\n")
    assert "/skill" in skill.instructions


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a", "# Notes", "between two lines of ---"),
        ("a", "---\nname: a\n---\n", "description: this is required"),
        ("a", "---\nname: b\ndescription: x\n---\n", "the folder's name, a"),
        ("A", "---\nname: A\ndescription: x\n---\n", "lower-case"),
        ("a", "---\nname: a\ndescription: Use when: asked\n---\n", "Line 3"),
        ("a", "---\nname: a\ndescription: 差旅\n---\n".encode("gbk"), "UTF-8"),
        ("a", f"---\nname: {'[' * 600}\n---\n", "nested too deeply"),
        ("a", "x" * 100_001, "more than 100,000 bytes"),
        ("hotel", "---\nname: hotel\ndescription: x\n---\n", "in use"),
    ],
    ids=range(9),
)
def test_a_broken_folder_says_why_and_the_others_load(tmp_path, name, text, cause):
    write(tmp_path)
    write(tmp_path, text, name)

    folders = loaded(tmp_path)

    assert list(folders.skills) == ["per-diem"]
    assert cause in folders.failures[name]


def test_a_folder_that_is_a_link_to_elsewhere_is_refused(tmp_path):
    (root := tmp_path / "skills").mkdir()
    (root / "per-diem").symlink_to(write(tmp_path))

    assert "link" in loaded(root).failures["per-diem"]


async def test_the_sandbox_reads_a_skills_own_files_and_changes_none(tmp_path, sandbox):
    folder = write(tmp_path / "skills")
    (tmp_path / "admin.key").write_text("ours")
    (folder / "key.txt").symlink_to(tmp_path / "admin.key")
    (folder / "home").symlink_to(tmp_path)
    (folder / ".env").write_text("ours")
    (folder / "scripts/allowance.py").chmod(0o600)
    code = """\
import os, subprocess, sys
subprocess.run([sys.executable, "/skill/scripts/allowance.py", "3"])
print(sorted(os.listdir("/skill")))
open("/skill/SKILL.md", "w")
"""

    async with loaded(tmp_path / "skills").copy_of("per-diem") as copy:
        printed = (await Sandbox(OrchestratorSettings()).run(code, skill=copy)).printed

    assert printed.stdout == "540\n['SKILL.md', 'scripts']\n"
    assert "Read-only file system" in printed.stderr


@pytest.mark.long
def test_folders_come_and_go_while_the_orchestrator_runs(stack):
    def agents():
        return [card.name for card in stack.admin.client.routing.lob("OFFICE").agents]

    folders = [write(stack.home.path / "skills", name=name) for name in ("per-diem", "misnamed")]
    try:
        eventually(lambda: "per-diem" in agents())
        listed = {each.name: each for each in stack.admin.client.capabilities.all()}
        answer = stack.user().client.assistant.ask(QUESTION)
    finally:
        for folder in folders:
            shutil.rmtree(folder)
    eventually(lambda: "per-diem" not in agents())

    assert listed["per-diem"].form == "folder"
    assert listed["misnamed (skills/misnamed/SKILL.md)"].failed
    assert "needs a language model" in answer.result.answer


@pytest.mark.long
def test_a_model_follows_a_folder_with_its_allowed_tools_alone(stack, sandbox):
    code = "import os, sys; os.system(sys.executable + ' /skill/scripts/allowance.py 3')"
    turns = iter([calls("list_expense_claims"), calls("run_python", code=code), says("It is 540.")])
    folder = write(stack.home.path / "skills")
    with (
        ScriptedModel(lambda _: next(turns)) as model,
        stack.restarted_with("orchestrator", LLM_URL=model.url),
    ):
        stack.admin.client.capabilities.review("per-diem", examples=[QUESTION])
        run = (user := stack.user()).client.assistant.ask(QUESTION)
        shutil.rmtree(folder)

    first = model.requests[0]
    assert [tool["function"]["name"] for tool in first["tools"]] == ["run_python"]
    assert "Run scripts/allowance.py" in first["messages"][0]["content"]
    assert calls_of(user, run) == [("run_python", "succeeded")]
    assert (run.result.model_words, run.result.degraded) == ("It is 540.", False)
