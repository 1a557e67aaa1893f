import json
import os
import re
import subprocess
from collections import Counter
from importlib.resources import files
from uuid import uuid4

import pytest

from tests.support.patrolling import RECORD, Scripted, Tester, at_once, refusal
from tests.support.programs import needed
from tests.support.task_bots import Form
from tests.support.waiting import eventually


def test_the_skills_curl_commands_do_the_whole_loop(stack, tester):
    needed("curl")
    campaign_id = str(tester.campaign(Form("en")))
    skill = (files("exploration_patrol.skill") / "agenteval-patrol/SKILL.md").read_text()
    key = stack.agent_of(tester.user).key
    known = {"COUNTERFOIL_URL": stack.url, "COUNTERFOIL_API_KEY": key, "CAMPAIGN": campaign_id}
    answers = []
    for command in re.findall(r"```sh\n(.*?)```", skill, re.DOTALL):
        environment = known | {"PATH": os.environ["PATH"]}
        answers.append(json.loads(subprocess.check_output(["sh", "-c", command], env=environment)))
        known["SESSION"] = answers[-1].get("id") or known.get("SESSION", "")
    listing, campaign, earlier, opened, turn, closed = answers
    assert campaign_id in [each["campaign_id"] for each in listing["campaigns"]]
    assert "impatient" in campaign["exploration_seeds"]["personas"]
    assert earlier["items"] == []
    assert turn["reply"] == "Sure. How many people will be dining?"
    assert (opened["status"], closed["status"]) == ("running", "closed")
    assert closed["experience"]["emotion"] == "frustrated"


def test_a_refused_session_says_which_rule_refused_it(tester):
    spent = tester.campaign(budget={"max_sessions": 1})
    slow = tester.campaign(budget={"min_interval_seconds": 3600})
    tester.patrol.end_campaign(ended := tester.campaign())
    assert tester.open(spent).status_code == tester.open(slow).status_code == 201
    assert refusal(tester.open(spent)) == (409, "budget_spent")
    assert refusal(tester.open(slow)) == (409, "too_soon")
    assert refusal(tester.open(ended)) == (409, "campaign_not_running")


def test_an_unknown_campaign_or_session_is_not_found(tester):
    unknown = uuid4()
    answers = [tester.open(unknown), tester.say(unknown), tester.close(unknown)]
    answers += [
        tester.get(f"/campaigns/{unknown}{part}") for part in ("", "/findings", "/sessions")
    ]
    answers.append(tester.post("/exploration/beat", {"campaign_id": str(unknown)}))
    assert set(map(refusal, answers)) == {(404, "not_found")}


def test_a_session_must_name_its_seeds_and_say_how_it_was_derived(tester):
    campaign_id = tester.campaign()
    assert refusal(tester.open(campaign_id, goal_seed="Say bye")) == (422, "unknown_seed")
    assert refusal(tester.open(campaign_id, persona_seed="rude")) == (422, "unknown_seed")
    assert refusal(tester.open(campaign_id, derived=True)) == (422, "invalid_request")
    assert tester.open(campaign_id, derived=True, derived_from="polite", variant="curt").is_success
    assert tester.patrol.campaign(campaign_id).sessions_used == 1


def test_a_closed_session_refuses_a_message_and_a_second_close(tester):
    session_id = tester.session()
    assert tester.close(session_id).status_code == 200
    assert refusal(tester.say(session_id)) == (409, "session_not_running")
    assert refusal(tester.close(session_id)) == (409, "already_settled")


def test_ending_a_campaign_ends_its_open_sessions(tester):
    session = tester.open(campaign_id := tester.campaign()).json()
    tester.patrol.end_campaign(campaign_id)
    assert tester.patrol.session(session["id"]).status == "campaign_ended"
    assert refusal(tester.close(session["id"])) == (409, "already_settled")


def test_an_abandoned_session_times_out(stack, tester):
    abandoned, fresh = tester.session(), tester.session()
    long_ago = "update sessions set active_at = now() - interval '1 hour' where id = %s"
    stack.sql("exploration-patrol", long_ago, abandoned)
    eventually(lambda: tester.patrol.session(abandoned).status == "timed_out")
    assert tester.patrol.session(abandoned).verdict == "unverified"
    assert tester.patrol.session(fresh).status == "running"


def test_only_the_account_that_opened_a_session_may_send_in_it(stack, tester):
    assert Tester(stack, None).say(tester.session()).status_code == 403


def test_a_failing_target_is_a_502_and_the_session_goes_on(tester):
    session_id = tester.session(bot=Scripted(lambda message: 500 if message == "hi" else "fine"))
    assert refusal(tester.say(session_id)) == (502, "target_failed")
    assert tester.say(session_id, "again").json()["reply"] == "fine"


def test_a_repeated_request_reaches_the_target_once(tester):
    session_id, key = tester.session(), {"Idempotency-Key": uuid4().hex}
    first, second = (tester.say(session_id, headers=key).json() for _ in range(2))
    assert first == second
    assert len(tester.server.requests) == 1


def test_fifty_requests_at_once_never_overspend_a_budget(tester):
    campaign_id = tester.campaign(budget={"max_sessions": 7})
    answers = at_once(50, lambda _: refusal(tester.open(campaign_id)))
    assert Counter(answers) == {(201, None): 7, (409, "budget_spent"): 43}


def test_fifty_requests_at_once_keep_the_interval(tester):
    campaign_id = tester.campaign(budget={"min_interval_seconds": 3600})
    answers = at_once(50, lambda _: refusal(tester.open(campaign_id)))
    assert Counter(answers) == {(201, None): 1, (409, "too_soon"): 49}


def test_fifty_messages_at_once_keep_the_turn_limit_and_arrive_in_order(tester):
    session_id = tester.session(budget={"max_turns": 5})
    answers = at_once(50, lambda number: refusal(tester.say(session_id, f"message {number}")))
    assert Counter(answers) == {(200, None): 5, (409, "turn_limit_reached"): 45}
    received = [body["message"] for _, body in tester.server.requests]
    assert received == [turn.content for turn in tester.patrol.turns(session_id)]


def test_a_misspelt_field_of_a_session_is_refused(tester):
    opened = tester.open(tester.campaign())
    misspelt = json.loads(opened.request.content) | {"triggerd_by": "a test"}

    refused = tester.post("/exploration/sessions", misspelt)

    assert refusal(refused) == (422, "invalid_request")
    assert "triggerd_by" in refused.json()["detail"]


def test_an_outside_agents_words_are_never_translated(tester):
    words = "The campaign has no goals."
    experience = RECORD["experience"] | {"blockers": [words], "misled": [words], "notes": words}
    path = f"/exploration/sessions/{tester.session()}/close"

    closed = tester.post(path, {"experience": experience}, headers={"Accept-Language": "zh"})

    assert closed.json()["experience"] == experience


POSING = {"$msgid": "The campaign has no goals."}


@pytest.mark.parametrize("field", [{"notes": POSING}, {"blockers": [POSING]}, {"misled": [POSING]}])
def test_an_experience_cannot_pose_as_one_of_our_messages(tester, field):
    path = f"/exploration/sessions/{tester.session()}/close"
    refused = tester.post(path, {"experience": RECORD["experience"] | field})
    assert refusal(refused) == (422, "invalid_request")


def test_a_campaigns_or_sessions_json_cannot_pose_as_one_of_our_messages(tester):
    plan, opening = tester.plan(), json.loads(tester.open(tester.campaign()).request.content)
    goal = {"text": "Say hello", "facts": POSING}
    answers = [
        tester.post("/campaigns", plan | {"exploration_seeds": {"goals": [goal]}}),
        tester.post("/campaigns", plan | {"target": plan["target"] | {"request": {"a": [POSING]}}}),
        tester.post("/exploration/sessions", opening | {"goal": goal}),
        tester.post(
            "/exploration/sessions", opening | {"persona": {"name": "a", "traits": POSING}}
        ),
    ]
    assert set(map(refusal, answers)) == {(422, "invalid_request")}
