from tests.support.patrolling import Scripted, Tester, at_once, refusal
from tests.support.task_bots import Form


def test_raising_a_spent_budget_lets_a_campaign_go_on_with_all_that_it_had(tester):
    campaign_id = tester.campaign(budget={"max_sessions": 1})
    tester.close(tester.open(campaign_id).json()["id"], blockers=["was curt"])
    spent = tester.patrol.campaign(campaign_id)
    before = [*tester.patrol.sessions(campaign_id), *tester.patrol.findings(campaign_id)]

    raised = tester.edit(campaign_id, name="Longer", budget={"max_sessions": 2}).json()

    assert (spent.budget_spent, raised["budget_spent"]) == (True, False)
    assert (raised["name"], raised["version_no"], raised["sessions_used"]) == ("Longer", 2, 1)
    assert [*tester.patrol.sessions(campaign_id), *tester.patrol.findings(campaign_id)] == before
    assert tester.open(campaign_id).status_code == 201


def test_of_several_edits_to_one_version_only_one_is_made(tester):
    campaign_id = tester.campaign()
    answers = at_once(4, lambda number: tester.edit(campaign_id, replaces=1, name=f"No. {number}"))
    assert sorted(map(refusal, answers)) == [(200, None), *[(409, "campaign_changed")] * 3]


def test_a_campaign_that_is_sent_back_unchanged_keeps_its_version(tester):
    campaign = tester.patrol.campaign(tester.campaign(Form("en")))
    assert tester.patrol.edit_campaign(campaign.id, campaign, replaces=1) == campaign


def test_an_edit_is_held_to_the_rules_of_a_new_campaign_and_to_what_was_spent(stack, tester):
    tester.open(campaign_id := tester.campaign())
    agent = Tester(stack, None, stack.agent_of(tester.user))
    target = tester.plan()["target"] | {"reply_path": "a[."}

    assert "JMESPath" in tester.edit(campaign_id, target=target).json()["detail"]
    assert "used already" in tester.edit(campaign_id, budget={"max_sessions": 0}).json()["detail"]
    assert agent.edit(campaign_id, may_confirm=True).status_code == 403
    tester.patrol.end_campaign(campaign_id)
    assert refusal(tester.edit(campaign_id, name="Late")) == (409, "campaign_not_running")


def test_only_a_new_target_or_a_withdrawn_may_confirm_interrupts_an_open_session(tester):
    campaign_id = tester.campaign(may_confirm=True)

    def after(**changes):
        session_id = tester.open(campaign_id).json()["id"]
        tester.edit(campaign_id, **changes)
        session = tester.patrol.session(session_id)
        return session.status, session.verdict

    assert after(name="Renamed") == ("running", None)
    assert after(may_confirm=False) == ("interrupted", "unverified")
    assert after(target=tester.plan()["target"]) == ("interrupted", "unverified")


def test_a_replay_follows_the_edited_goal_and_stops_if_the_goal_is_removed(tester):
    def seeds(persona, **goal):
        return {"personas": [persona], "goals": [{"text": "When do you close?"} | goal]}

    def beat_after(edited):
        tester.edit(campaign_id, exploration_seeds=edited)
        [visit] = tester.patrol.beat(campaign_id).visits
        return visit.triggered_by, visit.verdict

    bot = Scripted(lambda message: "We close at 22:00." if "close" in message else "Sorry?")
    campaign_id = tester.campaign(bot)

    assert beat_after(seeds("plain", must_say=["23:00"])) == ("exploration", "failed")
    assert beat_after(seeds("plain", text="Do you close late?")) == ("exploration", "unverified")
    assert beat_after(seeds("polite", must_say=["22:00"])) == ("replay", "passed")


def test_a_finding_whose_goal_was_reworded_is_replayed_once_the_new_goal_shows_it(tester):
    def seeds(text):
        return {"goals": [{"text": text, "must_not_say": ["deposit"]}]}

    bot = Scripted(lambda message: "Pay a deposit." if "table" in message else "Sorry?")
    campaign_id = tester.campaign(bot, exploration_seeds=seeds("Book a table"))
    tester.patrol.beat(campaign_id)

    tester.edit(campaign_id, exploration_seeds=seeds("Reserve a table"))
    visits = [tester.patrol.beat(campaign_id).visits[0] for _ in range(2)]

    [finding] = tester.patrol.findings(campaign_id)
    assert [visit.triggered_by for visit in visits] == ["exploration", "replay"]
    assert (finding.goal, finding.confirmed) == ("Reserve a table", True)
