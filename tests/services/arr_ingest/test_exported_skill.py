"""The exported skill, in a virtualenv that has only the libraries that it lists."""

import json
import subprocess
import venv
from importlib.metadata import distribution

import openpyxl
import pytest
import yaml
from packaging.requirements import Requirement

from tests.services.arr_ingest.test_agents import SUBMIT, tools_of
from tests.support.opera import DAY, export, flattened, row

pytestmark = pytest.mark.long

NAME = "arr-opera-daily-ingest"
COMMISSION = "prices: [{commission: 0.1}]"


def link(requirements, site_packages):
    """What pip would install, taken from our own environment, since tests have no network."""
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            found = distribution(requirement.name)
            assert found.version in requirement.specifier
            for name in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (site_packages / name).exists():
                    (site_packages / name).symlink_to(found.locate_file(name))
            link(found.requires or (), site_packages)


@pytest.fixture
def skill(stack, manager, hotel, tmp_path):
    manager.client.arr.put_rules(hotel, COMMISSION)
    stack.run("skills", "export", tmp_path, "--property", hotel.lower(), key=manager.key)
    return tmp_path / NAME


@pytest.fixture
def process(skill, tmp_path):
    """Runs the script with its four flags, and gives its exit code and structured result."""
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv/bin/python3"
    [site_packages] = tmp_path.glob("venv/lib/*/site-packages")
    link((skill / "requirements.txt").read_text().split(), site_packages)
    assert subprocess.run([python, "-Ic", "import arr_ingest"], capture_output=True).returncode

    def process(content, *options):
        (tmp_path / "source").write_bytes(content)
        structured = tmp_path / "out/structured-result.json"
        flags = ["--xml", "../source", "--output-dir", "../out", "--result-json", "../out/r.json"]
        flags += ["--structured-result-json", structured, *options]
        done = subprocess.run([python, "scripts/process_daily.py", *flags], cwd=skill, env={})
        return done.returncode, json.loads(structured.read_bytes())

    return process


@pytest.fixture
def submit(stack, send):
    async def submit(content, payload):
        agent = stack.agent_of(stack.user("upload"))
        job = send(content, agent, executor="agent")["program_input"]
        terms = {
            k: job["result_submission"][k] for k in ("submission_grant", "job_id", "attempt_no")
        }
        async with tools_of(stack, agent) as call:
            await call("fetch_oss_file", {"attachment": job["oss_attachments"][0]})
            return await call(SUBMIT, terms | {"payload": payload})

    return submit


async def test_its_result_is_committed_until_the_rules_change(
    process, submit, arr, hotel, tmp_path
):
    xml = export([row("100"), row("200", G_COMMENT=[{"RES_COMMENT": "Late\nQuiet"}] * 2)], hotel)
    text = flattened(xml)

    assert (await submit(xml, process(xml)[1]))["status"] == "committed"
    assert arr.day(hotel, DAY).totals[0].revenue == 270

    arr.put_rules(hotel, "prices: [{commission: 0.2}]")
    assert "another rule set" in (await submit(text, process(text)[1]))["detail"]

    (rules := tmp_path / "rules.yaml").write_text(arr.rules(hotel).text)
    text += b"\n"
    assert (await submit(text, process(text, "--rules", rules)[1]))["status"] == "committed"
    assert arr.day(hotel, DAY).totals[0].revenue == 240


def test_it_never_applies_its_rules_to_another_hotel_and_says_why_in_chinese_too(process, skill):
    theirs = export([row()], "OTHER")

    for options, code in (((), "day_not_in_file"), (("--property", "OTHER"), "invalid_rules")):
        exit_code, result = process(theirs, *options)
        assert (exit_code, result["error"]["code"]) == (2, code)

    sheet = openpyxl.load_workbook(skill.parent / "out/exceptions.xlsx").active
    assert any("此技能内置" in str(cell) for cells in sheet.values for cell in cells)


def test_an_export_without_a_property_is_whole_and_keeps_no_earlier_rules(stack, skill, process):
    stack.run("skills", "export", skill.parent)

    assert yaml.safe_load((skill / "SKILL.md").read_text().split("---")[1])["name"] == NAME
    assert yaml.safe_load((skill / "agents/openai.yaml").read_text())["interface"]
    assert (skill / "references/result.schema.json").is_file()
    assert (skill.parent / "arr-opera-daily-agent.prompt.md").is_file()
    exit_code, result = process(export([row("100")]))
    assert (exit_code, result["summary"]["totals"][0]["revenue"]) == (0, "100.00")


def test_a_hotels_rules_are_exported_only_for_those_who_may_read_them(stack, hotel, tmp_path):
    key = stack.user("revenue:OTHER").key
    done = stack.run("skills", "export", tmp_path, "--property", hotel, key=key, check=False)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
