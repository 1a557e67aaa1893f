"""The patrol's commands, as a CI job runs them."""

import json
from xml.etree import ElementTree

import pytest

from counterfoil.cli.campaign_file import SHIPPED, read_campaign
from counterfoil_contracts.refusals import InvalidRequest
from tests.support.patrolling import Scripted, hangs_up
from tests.support.task_bots import BotServer, Form

pytestmark = pytest.mark.long

CAMPAIGN = """\
name: Bookings
target: {{kind: http, url: "{url}"}}
resident: false
budget: {{max_sessions: 2}}
exploration_seeds:
  goals:
    - text: I'd like to book a table
      facts: {{party size: 4, day: Friday, time: 7:30, name: Alice Moore, voucher: 0123}}
      success: [is booked]
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "campaign.yaml"


@pytest.mark.parametrize(
    ("bot", "budget", "code", "shown", "reported"),
    [
        (Form("en"), 2, 0, "stopped at a correct summary", {"skipped"}),
        (Form("en", "dead_end"), 2, 1, "dead_end, confirmed", {"failure"}),
        (Scripted(lambda _: 503), 2, 3, "HTTP 503", {"error"}),
        (Scripted(hangs_up), 2, 4, "A reply had to state “is booked”", {"failure"}),
        (Scripted(lambda said: f"Why do you say “{said}”?"), 1, 4, "never reached", {"failure"}),
        (Form("en", "dead_end"), 1, 5, "no replay has confirmed", {"failure"}),
    ],
)
def test_the_exit_code_the_output_and_the_junit_report_agree(
    stack, file, bot, budget, code, shown, reported
):
    junit, key = file.with_suffix(".xml"), stack.user("qa").key
    with BotServer(bot) as server:
        campaign = CAMPAIGN.format(url=server.url).replace("7:30", "7pm")
        file.write_text(campaign.replace("max_sessions: 2", f"max_sessions: {budget}"))
        done = stack.run("patrol", "run", file, "--junit", junit, key=key, check=False)
    outcomes = ElementTree.parse(junit).findall("*/testcase/*")
    assert (done.returncode, {each.tag for each in outcomes}) == (code, reported)
    assert shown in done.stdout
    assert all("> I'd like to book" in each.text for each in outcomes if each.tag == "failure")


@pytest.mark.parametrize("path", ["missing/patrol.xml", "campaign.yaml"])
def test_a_report_that_cannot_be_written_is_refused_before_the_run(stack, file, path):
    with BotServer(Form("en")) as server:
        file.write_text(written := CAMPAIGN.format(url=server.url))
        done = stack.run("patrol", "run", file, "--junit", file.parent / path, check=False)
    assert (done.returncode, server.requests, file.read_text()) == (2, [], written)


def test_a_run_that_breaks_off_leaves_an_error_in_place_of_an_older_report(stack, file):
    (junit := file.with_suffix(".xml")).write_text("<testsuites/>")
    file.write_text("name: No target")
    stack.run("patrol", "run", file, "--junit", junit, check=False)
    assert ElementTree.parse(junit).findtext("*/*/error") == "The run did not finish."


def test_a_campaign_is_created_from_a_file_and_patrolled_beat_by_beat(stack, file):
    tester = stack.user("qa")
    with BotServer(Form("en", "dead_end")) as server:
        file.write_text(CAMPAIGN.format(url=server.url))
        campaign_id = stack.run("patrol", "create", file, key=tester.key).stdout.strip()
        beat = stack.run("patrol", "beat", campaign_id, key=tester.key, check=False)
        tester.client.patrol.beat(campaign_id)
    found = stack.run("patrol", "findings", campaign_id, "--json", key=tester.key, check=False)
    assert (beat.returncode, found.returncode) == (1, 1)
    assert [finding["kind"] for finding in json.loads(found.stdout)] == ["dead_end"]
    file.write_text(file.read_text().replace("max_sessions: 2", "max_sessions: 5"))
    assert "Sessions left: 3" in stack.run("patrol", "edit", campaign_id, file).stdout
    assert stack.run("patrol", "sessions", campaign_id).stdout.count("failed") == 2


def test_the_shipped_campaign_reaches_each_of_its_goals_and_finds_no_fault(stack):
    target = {"kind": "self", "account_id": stack.user("revenue:NOWHERE", testing=True).id}
    plan = read_campaign(SHIPPED, target=target, resident=False)
    patrol = stack.user("qa").client.patrol
    campaign_id = patrol.create_campaign(plan).id
    visits = [patrol.beat(campaign_id).visits[0] for _ in plan.exploration_seeds.goals]
    patrol.end_campaign(campaign_id)
    assert [visit.notes for visit in visits if visit.verdict != "passed"] == []
    assert list(patrol.findings(campaign_id)) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_files_facts_stay_as_they_were_typed(file, encoding):
    file.write_text(CAMPAIGN.format(url="http://127.0.0.1/"), encoding, newline="\r\n")
    [goal] = read_campaign(file).exploration_seeds.goals
    assert [goal.facts[label] for label in ("party size", "time", "voucher")] == [
        "4",
        "7:30",
        "0123",
    ]


@pytest.mark.parametrize(
    ("added", "cause"), [("name: Again", "twice"), ("may_confrim: true", "may_confrim")]
)
def test_a_mistake_in_a_file_is_named(file, added, cause):
    file.write_text(CAMPAIGN.format(url="http://127.0.0.1/") + added)
    with pytest.raises(InvalidRequest, match=cause):
        read_campaign(file)
