"""Each fact that the patrol commits is published exactly once."""

import json

import pytest

from counterfoil_contracts.exploration_patrol.beats import BeatCompleted
from counterfoil_contracts.exploration_patrol.campaigns import (
    CampaignCreated,
    CampaignEdited,
    CampaignEnded,
    ResultsPosted,
)
from counterfoil_contracts.exploration_patrol.findings import (
    FindingConfirmed,
    FindingDismissed,
    FindingRecorded,
    FindingRestored,
    RegressionCaseCreated,
)
from counterfoil_contracts.exploration_patrol.sessions import SessionEnded
from tests.support.patrolling import at_once
from tests.support.task_bots import Form
from tests.support.waiting import eventually


@pytest.fixture
def published(stack):
    def events(kind, id):
        query = "SELECT envelope FROM outbox WHERE subject = %s AND envelope LIKE %s ORDER BY id"
        rows = stack.sql("exploration-patrol", query, kind.subject(), f"%{id}%")
        return [kind.model_validate(json.loads(envelope)["body"]) for (envelope,) in rows]

    return events


def test_a_campaign_is_created_once_and_ends_once(tester, published):
    tester.open(campaign_id := tester.campaign())
    at_once(4, lambda _: tester.edit(campaign_id, name="Renamed"))
    at_once(4, lambda _: tester.patrol.end_campaign(campaign_id))

    assert [e.owner_id for e in published(CampaignCreated, campaign_id)] == [tester.user.id]
    assert [e.version_no for e in published(CampaignEdited, campaign_id)] == [2]
    assert [e.sessions_used for e in published(CampaignEnded, campaign_id)] == [1]


def test_a_batch_of_results_is_published_with_its_totals(tester, published):
    tester.results(campaign_id := tester.campaign(), refund=[True, False], search=[True])
    assert [(e.passed, e.total) for e in published(ResultsPosted, campaign_id)] == [(2, 3)]


def test_a_session_ends_once_however_it_ends(stack, tester, published):
    campaign_id = tester.campaign()
    closed, abandoned, running = (tester.open(campaign_id).json()["id"] for _ in range(3))
    at_once(4, lambda _: tester.close(closed))
    long_ago = "UPDATE sessions SET active_at = now() - interval '1 hour' WHERE id = %s"
    stack.sql("exploration-patrol", long_ago, abandoned)
    eventually(lambda: tester.patrol.session(abandoned).status == "timed_out")
    tester.patrol.end_campaign(campaign_id)

    assert [(str(e.session_id), e.status) for e in published(SessionEnded, campaign_id)] == [
        (closed, "closed"),
        (abandoned, "timed_out"),
        (running, "campaign_ended"),
    ]
    assert {e.verdict for e in published(SessionEnded, campaign_id)} == {"unverified"}


def test_a_beat_completes_once_when_its_visits_finish_together(tester, published):
    for _ in range(6):
        tester.campaign(budget={"max_sessions": 0})
    tester.campaign(Form("en", "raw_error"))

    report = tester.patrol.beat()

    [event] = published(BeatCompleted, report.id)
    assert event == BeatCompleted(beat_id=report.id, **dict(report))
    assert (event.verdict, event.campaigns_seen >= 7) == ("failed", True)


def test_a_beat_with_nothing_to_visit_completes_at_once(tester, published):
    report = tester.patrol.beat(tester.campaign(exploration=False))
    assert [e.verdict for e in published(BeatCompleted, report.id)] == ["idle"]


def test_each_change_of_a_finding_is_published_once(tester, published):
    campaign_id = tester.campaign(Form("en", "raw_error"))
    for _ in range(3):
        finding_id = tester.patrol.beat(campaign_id).problems[0].finding_id
    at_once(2, lambda _: tester.patrol.make_regression_case(finding_id))
    at_once(2, lambda _: tester.patrol.dismiss(finding_id))
    at_once(2, lambda _: tester.patrol.restore(finding_id))

    kinds = (FindingRecorded, FindingConfirmed, RegressionCaseCreated, FindingDismissed)
    assert [len(published(kind, finding_id)) for kind in (*kinds, FindingRestored)] == [1] * 5
