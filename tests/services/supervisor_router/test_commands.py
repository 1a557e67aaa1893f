import json
import os
import subprocess
import sys

import pytest
import yaml

from counterfoil.cli.routing_files import read_cases
from counterfoil.client.routing import Routing
from counterfoil_contracts.refusals import InvalidRequest
from tests.support.routing import CARDS, FIRST_LINE, SIMILAR, arranged_by


def offline(home, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "counterfoil", *arguments],
        env=os.environ | {"COUNTERFOIL_HOME": str(home)},
        cwd=home,
        capture_output=True,
        text=True,
    )


@pytest.mark.long
def test_check_sop_needs_no_installation_and_fails_a_job_with_the_line(tmp_path):
    assert offline(tmp_path, "lob", "examples").returncode == 0
    file = tmp_path / "skills/DC/supervisor_sop.md"
    check = ("check-sop", "skills/DC/supervisor_sop.md", "--config", "router.yaml", "--strict")
    assert offline(tmp_path, *check).returncode == 0

    file.write_text(arranged_by("lodging_agent"), "utf-8")
    warned = offline(tmp_path, *check)
    assert warned.returncode == 1
    assert f"supervisor_sop.md:{FIRST_LINE}: unknown_agent" in warned.stdout

    file.write_text("# SOP\n## [RULES]\n")
    refused = offline(tmp_path, "check-sop", file)
    assert refused.returncode == 1
    assert "line 2: [RULES] is not supported" in refused.stderr


def test_a_lob_is_put_asked_and_evaluated_from_files(stack, lob, tmp_path):
    cards, sop, cases = (tmp_path / name for name in ("cards.yaml", "sop.md", "cases.jsonl"))
    cards.write_text(yaml.safe_dump([c.model_dump(mode="json") for c in CARDS]))
    sop.write_text(arranged_by("limo_agent"), "utf-8-sig")
    stack.run("lob", "put", lob, "--agents", cards, "--sop", sop)
    assert json.loads(stack.run("route", lob, SIMILAR, "--json").stdout)["agent"] == "limo_agent"

    rows = (json.dumps({"query": SIMILAR, "agent": card.name}) for card in CARDS[:2])
    cases.write_text("\r\n\r\n".join(rows), "utf-8-sig")
    scored = stack.run("lob", "evaluate", lob, cases, "--at-least", "60", check=False)
    assert scored.returncode == 1
    assert "50.0%" in scored.stdout
    assert scored.stdout.splitlines()[-1].split()[:3] == ["rail_agent", "limo_agent", "1"]


def test_new_cards_leave_the_sop_and_its_leniency_alone(stack, routing, lob, tmp_path):
    text = arranged_by("limo_agent").replace("## [GLOBAL_RULES]", "")
    routing.put_lob(lob, CARDS, text, validate_format=False)
    (cards := tmp_path / "cards.yaml").write_text("- name: limo_agent")
    stack.run("lob", "put", lob, "--agents", cards)
    live = routing.lob(lob)
    assert (len(live.agents), live.sop.raw_content, live.validate_format) == (1, text, False)


def test_new_cards_do_not_bring_back_the_sop_that_the_command_read(
    stack, routing, lob, tmp_path, monkeypatch
):
    routing.put_lob(lob, CARDS, arranged_by("limo_agent"))
    (cards := tmp_path / "cards.yaml").write_text("- name: limo_agent")
    read, newer = Routing.lob, arranged_by("rail_agent")

    def read_and_be_overtaken(*arguments):
        live = read(*arguments)
        routing.put_sop(lob, newer)
        return live

    monkeypatch.setattr(Routing, "lob", read_and_be_overtaken)
    done = stack.run("lob", "put", lob, "--agents", cards, check=False)

    assert read(routing, lob).sop.raw_content == newer
    assert "is now at version 2" in done.stderr


def test_an_empty_file_of_cases_is_named(tmp_path):
    (file := tmp_path / "cases.jsonl").touch()
    with pytest.raises(InvalidRequest, match=r"cases\.jsonl has 0 cases"):
        read_cases(file)
