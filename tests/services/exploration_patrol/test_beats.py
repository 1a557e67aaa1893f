from typing import get_args

import pytest

from counterfoil_contracts.exploration_patrol.findings import DetectedKind
from orchestrator.inbox.listeners import FINDING_TITLES
from tests.support.patrolling import Scripted, hangs_up, refusal
from tests.support.task_bots import Form
from tests.support.waiting import eventually

pytestmark = pytest.mark.long


def test_a_finding_is_merged_confirmed_by_replay_and_announced_once(tester):
    campaign_id = tester.campaign(Form("en", "contradiction"), budget={"max_sessions": 2})
    first = tester.patrol.beat(campaign_id)
    [finding] = tester.patrol.findings(campaign_id)
    assert (first.verdict, first.campaigns_seen, first.sessions_opened) == ("failed", 1, 1)
    assert (finding.kind, finding.confirmed) == ("contradiction", False)
    assert finding.evidence[0].content == "4"
    assert "Guests: 5" in finding.evidence[-1].reply
    assert refusal(tester.post(f"/findings/{finding.id}/regression-case"))[0] == 409

    assert tester.patrol.beat(campaign_id).visits[0].triggered_by == "replay"
    [finding] = tester.patrol.findings(campaign_id)
    assert (finding.confirmed, finding.occurrences) == (True, 2)
    [notice] = eventually(lambda: list(tester.user.client.inbox.notifications()))
    assert notice.title == "The patrol has confirmed a contradiction"

    spent = tester.patrol.beat(campaign_id)
    assert (spent.verdict, [each.code for each in spent.refusals]) == ("idle", ["budget_spent"])


@pytest.mark.parametrize("kind", get_args(DetectedKind))
def test_the_inbox_has_a_chinese_title_for_each_kind(kind):
    assert FINDING_TITLES[kind].render("zh") != FINDING_TITLES[kind]


def test_a_nul_in_a_goal_does_not_stop_later_beats(tester):
    bot = Scripted()
    bot.goal = {"text": "Say hello", "must_not_say": ["a\0b"]}
    campaign_id = tester.campaign(bot)

    assert [tester.patrol.beat(campaign_id).sessions_opened for _ in range(2)] == [1, 1]


def test_a_listed_beat_carries_its_verdict_and_counts(tester):
    failed = tester.patrol.beat(tester.campaign(Form("en", "raw_error")))
    idle = tester.patrol.beat(tester.campaign(exploration=False))
    listed = {beat["id"]: beat for beat in tester.get("/exploration/beats").json()["items"]}
    fields = ("verdict", "campaigns_seen", "sessions_completed", "findings")
    assert [listed[str(failed.id)][field] for field in fields] == ["failed", 1, 1, 1]
    assert [listed[str(idle.id)][field] for field in fields] == ["idle", 0, 0, 0]


def test_a_fault_that_does_not_recur_stays_unconfirmed_and_is_replayed_once(tester):
    campaign_id = tester.campaign(bot := Form("zh", "empty_reply"))
    tester.patrol.beat(campaign_id)
    bot.fault = None
    reasons = [tester.patrol.beat(campaign_id).visits[0].triggered_by for _ in range(2)]
    assert reasons == ["replay", "exploration"]
    assert [finding.confirmed for finding in tester.patrol.findings(campaign_id)] == [False]


def test_a_dismissed_finding_is_not_reported_again(tester):
    campaign_id = tester.campaign(Form("en", "raw_error"))
    [problem] = tester.patrol.beat(campaign_id).problems
    tester.patrol.dismiss(problem.finding_id, "known")
    assert tester.patrol.beat(campaign_id).verdict == "unverified"
    assert list(tester.patrol.findings(campaign_id)) == []
    assert [f.occurrences for f in tester.patrol.findings(campaign_id, dismissed=True)] == [2]
    tester.patrol.restore(problem.finding_id)
    assert tester.patrol.beat(campaign_id).verdict == "failed"


def test_a_regression_case_feeds_the_campaigns_results(tester):
    bot = Form("en", "raw_error")
    bot.goal = bot.goal | {"capability": "booking"}
    campaign_id = tester.campaign(bot)
    tester.patrol.beat(campaign_id)
    new = tester.patrol.make_regression_case(tester.patrol.beat(campaign_id).problems[0].finding_id)
    tester.patrol.dismiss(new.id)
    assert tester.patrol.restore(new.id) == new
    assert tester.patrol.beat(campaign_id).visits[0].triggered_by == "regression case"
    [failed] = tester.listed(campaign_id).new_results
    [failing] = tester.patrol.findings(campaign_id)
    bot.fault = None
    reasons = [tester.patrol.beat(campaign_id).visits[0].triggered_by for _ in range(2)]
    [passing] = tester.patrol.findings(campaign_id)
    [fixed] = tester.listed(campaign_id).new_results
    assert reasons == ["falling: booking", "regression case"]
    assert (failed.capability, failed.pass_rate, fixed.pass_rate) == ("booking", 0, 1)
    states = [case.case_state for case in (new, failing, passing)]
    assert (states, new.case_checked_at) == (["not_replayed", "failing", "passing"], None)
    assert failing.case_checked_at < passing.case_checked_at


def test_a_target_that_never_reaches_the_goal_fails_its_session_and_its_beat(tester):
    seeds = {"goals": [{"text": "Book a table", "success": ["is booked"]}]}
    report = tester.patrol.beat(tester.campaign(Scripted(hangs_up), exploration_seeds=seeds))
    path = f"/exploration/sessions/{report.visits[0].session_id}"
    session = tester.get(path, headers={"Accept-Language": "zh"}).json()
    assert (report.verdict, report.problems, session["verdict"]) == ("failed", (), "failed")
    assert session["reason"] == "目标未达成。需要有一条回复明确说出“is booked”。"


def test_goals_with_one_text_and_other_facts_are_each_tried(tester):
    goals = [{"text": "Book a table", "facts": {"name": name}} for name in ("Ann", "Bo")]
    campaign_id = tester.campaign(Scripted(hangs_up), exploration_seeds={"goals": goals})
    for _ in goals:
        tester.patrol.beat(campaign_id)
    assert [s.goal.facts["name"] for s in tester.patrol.sessions(campaign_id)] == ["Bo", "Ann"]


def test_a_leak_is_found_and_confirmed_unless_all_are_one_user(tester):
    for one_user, expected in ((False, [("leak", True)]), (True, [])):
        campaign_id = tester.campaign(Form("en", "leak"), one_user=one_user)
        for _ in range(3):
            tester.patrol.beat(campaign_id)
        assert [(f.kind, f.confirmed) for f in tester.patrol.findings(campaign_id)] == expected


def test_the_patrol_books_only_with_may_confirm(tester):
    cautious, bold = Form("en"), Form("en")
    stopped = tester.patrol.beat(tester.campaign(cautious))
    reached = tester.patrol.beat(tester.campaign(bold, may_confirm=True))
    assert (stopped.verdict, stopped.goals_reached, cautious.bookings) == ("unverified", 0, [])
    assert tester.patrol.session(stopped.visits[0].session_id).reason_code == "stopped_at_summary"
    assert (reached.verdict, reached.goals_reached) == ("passed", 1)
    assert bold.bookings == [{"people": "4", "day": "Friday", "time": "7pm", "name": "Alice Moore"}]


def test_two_failures_in_a_row_close_the_session_and_the_beat_is_inconclusive(tester):
    campaign_id = tester.campaign(Scripted(lambda _: 503))
    tester.results(campaign_id, greeting=[False])
    report = tester.patrol.beat(campaign_id)
    session = tester.patrol.session(report.visits[0].session_id)
    assert (report.verdict, session.status, session.turns_used) == ("inconclusive", "closed", 2)
    assert session.experience.blockers == ("failed to reply twice",)
    assert "HTTP 503" in session.experience.notes
    assert tester.patrol.beat(campaign_id).visits[0].new_results == report.visits[0].new_results


def test_at_the_turn_limit_the_session_is_closed_as_completed(tester):
    report = tester.patrol.beat(tester.campaign(Form("en"), budget={"max_turns": 2}))
    assert [each.code for each in report.refusals] == ["turn_limit_reached"]
    assert (report.sessions_completed, report.problems) == (1, ())


def test_a_campaign_that_ends_in_mid_session_makes_the_beat_inconclusive(tester):
    def end_it(_):
        tester.patrol.end_campaign(campaign_id)
        return "What is your name?"

    campaign_id = tester.campaign(Scripted(end_it))
    report = tester.patrol.beat(campaign_id)
    assert [each.code for each in report.refusals] == ["session_not_running", "already_settled"]
    assert report.verdict == "inconclusive"


def test_falling_capabilities_come_first_and_then_untried_pairs(tester):
    seeds = {"personas": ["plain", "terse"], "goals": ["Find my parcel", "I want a refund"]}
    campaign_id = tester.campaign(exploration_seeds=seeds)
    tester.results(campaign_id, parcel_tracking=[True], refunds=[True, False])
    visits = [tester.patrol.beat(campaign_id).visits[0] for _ in range(4)]
    sessions = list(tester.patrol.sessions(campaign_id))[::-1]
    assert [visit.new_results is None for visit in visits] == [False, True, True, True]
    assert (sessions[0].goal.text, sessions[0].triggered_by) == (
        "I want a refund",
        "falling: refunds",
    )
    assert len({(session.persona.name, session.goal.text) for session in sessions}) == 4
    assert tester.listed(campaign_id).new_results, "the resident's watermark is its own"


def test_a_goal_that_breaks_the_target_leaves_sessions_for_the_others(tester):
    bot = Scripted(lambda message: 500 if "refund" in message.lower() else "Hello.")
    seeds = {"personas": ["polite"], "goals": ["Ask for a refund", "Say hello"]}
    campaign_id = tester.campaign(bot, exploration_seeds=seeds)

    visits = [tester.patrol.beat(campaign_id).visits[0] for _ in range(4)]

    assert {visit.completed for visit in visits} == {True, False}


def test_a_finding_stored_in_plain_english_still_merges_and_stays_verbatim(stack, tester):
    campaign_id = tester.campaign(Form("en", "raw_error"))
    [problem] = tester.patrol.beat(campaign_id).problems
    plain = "UPDATE findings SET summary = to_json('stored words'::text) WHERE id = %s"
    stack.sql("exploration-patrol", plain, problem.finding_id)

    tester.patrol.beat(campaign_id)

    listed = tester.get(f"/campaigns/{campaign_id}/findings", headers={"Accept-Language": "zh"})
    [finding] = listed.json()["items"]
    assert (finding["summary"], finding["confirmed"]) == ("stored words", True)
