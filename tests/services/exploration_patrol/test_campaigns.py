from uuid import uuid4

import pytest

from tests.support.patrolling import Tester, refusal


def test_a_campaign_is_read_back_as_written_with_its_defaults(tester):
    plan = tester.plan()
    created = tester.post("/campaigns", plan)
    read = tester.get(f"/campaigns/{created.json()['id']}").json()
    assert created.status_code == 201
    assert read["exploration_seeds"] == plan["exploration_seeds"]
    assert (read["status"], read["line"], read["exploration"]) == ("running", "production", True)
    assert (read["budget"]["max_turns"], read["may_confirm"]) == (12, False)


def test_only_qa_may_patrol(stack, tester):
    campaign_id, other = tester.campaign(), Tester(stack, None, stack.user("finance"))
    answers = [
        other.post("/campaigns", tester.plan()),
        other.post("/campaigns/try", {"target": tester.plan()["target"]}),
        other.get(f"/campaigns/{campaign_id}/findings"),
        other.get("/exploration/patrol"),
        other.open(campaign_id),
        other.post("/exploration/beat"),
    ]
    assert {answer.status_code for answer in answers} == {403}


def test_an_agents_key_cannot_let_the_explorer_confirm(stack, tester):
    agent = Tester(stack, None, stack.agent_of(tester.user))
    assert agent.post("/campaigns", tester.plan(may_confirm=True)).status_code == 403


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ({"url": "file:///chat"}, "such as https://"),
        ({"url": "http://me:pw@127.0.0.1/"}, "secret_headers"),
        ({"url": "http://127.0.0.1/?api_key=1"}, "secret_headers"),
        ({"headers": {"Authorization": "Bearer 1"}}, "secret_headers"),
        ({"secret_headers": {"Authorization": "unset"}}, "COUNTERFOIL_PATROL_SECRETS__UNSET"),
        ({"reply_path": "a[."}, "JMESPath"),
        ({"reply_pth": "answer"}, "reply_pth"),
    ],
)
def test_a_target_that_could_not_work_is_refused_with_the_cause(tester, target, cause):
    plan = tester.plan()
    answer = tester.post("/campaigns", plan | {"target": plan["target"] | target})
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


def test_counterfoil_is_a_target_only_as_an_account_marked_for_testing(stack, tester):
    for account_id in (tester.user.id, uuid4()):
        plan = tester.plan(target={"kind": "self", "account_id": str(account_id)})
        assert refusal(tester.post("/campaigns", plan)) == (422, "target_not_allowed")


def test_a_trial_shows_one_exchange_with_the_test_marker(tester):
    trial = tester.patrol.try_target(tester.plan()["target"], "ping")
    [(headers, _)] = tester.server.requests
    assert trial.reply == "You said ping"
    assert headers["X-Counterfoil-Test"]


def test_the_listing_holds_running_production_campaigns_that_explore(tester):
    ended = tester.campaign()
    tester.patrol.end_campaign(ended)
    left_out = {ended, tester.campaign(line="staging"), tester.campaign(exploration=False)}
    wanted = tester.campaign(budget={"max_sessions": 3, "min_interval_seconds": 60})
    listed = {each.campaign_id: each for each in tester.patrol.look()}
    assert left_out.isdisjoint(listed)
    assert listed[wanted].new_results is None
    assert dict(listed[wanted].budget) == {
        "remaining_sessions": 3,
        "seconds_since_last_session": None,
        "min_interval_seconds": 60,
        "max_turns": 12,
    }


def test_each_caller_sees_each_result_once_beside_the_rate_it_saw_before(stack, tester):
    campaign_id, other = tester.campaign(), Tester(stack, None)

    def seen(by):
        return [tuple(dict(r).values()) for r in by.listed(campaign_id).new_results or ()]

    tester.results(campaign_id, refund=[True, True], search=[False])
    assert seen(tester) == [("refund", 2, 2, 1, None), ("search", 0, 1, 0, None)]
    assert seen(tester) == []
    tester.results(campaign_id, refund=[True, False])
    assert seen(tester) == [("refund", 1, 2, 0.5, 1)]
    tester.results(campaign_id, search=[True])
    assert seen(tester) == [("search", 1, 1, 1, 0)]
    assert seen(other) == [("refund", 3, 4, 0.75, None), ("search", 1, 2, 0.5, None)]


def test_an_ended_campaign_takes_no_results(tester):
    tester.patrol.end_campaign(campaign_id := tester.campaign())
    results = {"results": [{"capability": "refund", "passed": True}]}
    answer = tester.post(f"/campaigns/{campaign_id}/results", results)
    assert refusal(answer) == (409, "campaign_not_running")
