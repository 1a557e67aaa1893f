"""The patrol's commands, as a CI job runs them."""

import json

import pytest

from counterfoil.cli.campaign_file import SHIPPED, read_campaign
from counterfoil_contracts.refusals import InvalidRequest
from tests.support.patrolling import Scripted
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
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "campaign.yaml"


@pytest.mark.parametrize(
    ("bot", "code", "shown"),
    [
        (Form("en"), 0, "No findings."),
        (Form("en", "dead_end"), 1, "dead_end, confirmed"),
        (Scripted(lambda _: 503), 3, "Inconclusive."),
    ],
)
def test_the_exit_code_tells_a_pass_from_a_finding_and_from_no_result(
    stack, file, bot, code, shown
):
    with BotServer(bot) as server:
        file.write_text(CAMPAIGN.format(url=server.url))
        done = stack.run("patrol", "run", file, key=stack.user("qa").key, check=False)
    assert done.returncode == code
    assert shown in done.stdout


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


def test_the_shipped_campaign_reaches_each_of_its_goals_and_finds_no_fault(stack):
    target = {"kind": "self", "account_id": stack.user("revenue:NOWHERE", testing=True).id}
    plan = read_campaign(SHIPPED, target=target, resident=False)
    patrol = stack.user("qa").client.patrol
    campaign_id = patrol.create_campaign(plan).id
    visits = [patrol.beat(campaign_id).visits[0] for _ in plan.exploration_seeds.goals]
    patrol.end_campaign(campaign_id)
    assert [visit.notes for visit in visits if not visit.goal_achieved] == []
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
