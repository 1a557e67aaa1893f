"""The patrol with a quick timer, a language model and a secret."""

import json
from contextlib import ExitStack
from threading import Event

import pytest

from tests.support.patrolling import Scripted, Tester, judges
from tests.support.scripted_model import ScriptedModel, says
from tests.support.task_bots import Form
from tests.support.waiting import eventually

pytestmark = pytest.mark.long
SECRET = "s3cret-of-the-shop"


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture(scope="module")
def resident(stack, model):
    settings = {
        "PATROL_BEAT_SECONDS": 0.5,
        "PATROL_SECRETS__SHOP": f"Bearer {SECRET}",
        "LLM_URL": model.url,
    }
    with stack.restarted_with("exploration-patrol", **settings):
        yield


@pytest.fixture
def tester(stack, resident):
    with ExitStack() as servers:
        yield Tester(stack, servers)


def test_the_timer_spends_a_resident_campaigns_budget_and_leaves_the_others(tester):
    left_alone = tester.campaign()
    resident = tester.campaign(Form("zh", "loop"), resident=True, budget={"max_sessions": 2})
    eventually(lambda: any(finding.confirmed for finding in tester.patrol.findings(resident)))
    assert tester.patrol.campaign(left_alone).sessions_used == 0


def test_the_timer_leaves_a_disabled_accounts_campaign_until_it_is_enabled(stack, tester):
    accounts, owner = stack.admin.client.accounts, stack.user("qa")
    theirs = owner.client.patrol.create_campaign(tester.plan(resident=True)).id
    accounts.disable(owner.id)

    def sessions_after_two_beats():
        ours = tester.campaign(resident=True, budget={"max_sessions": 2})
        eventually(lambda: tester.patrol.campaign(ours).sessions_used == 2)
        return tester.patrol.campaign(theirs).sessions_used

    used = sessions_after_two_beats()
    assert sessions_after_two_beats() == used < 20
    accounts.enable(owner.id)
    eventually(lambda: tester.patrol.campaign(theirs).sessions_used > used)
    tester.patrol.end_campaign(theirs)


def test_a_secret_header_reaches_the_target_and_is_shown_nowhere(stack, tester):
    plan = tester.plan(Scripted(lambda _: f"Your key is {SECRET}"))
    plan["target"]["secret_headers"] = {"Authorization": "SHOP"}
    created = tester.post("/campaigns", plan)
    reply = tester.say(tester.open(created.json()["id"]).json()["id"]).json()["reply"]
    assert tester.server.requests[0][0]["Authorization"] == f"Bearer {SECRET}"
    assert reply == "Your key is [secret]"
    assert SECRET not in created.text + stack.home.log("exploration-patrol").read_text()


def test_a_models_paraphrase_of_the_opening_is_used_only_if_it_is_faithful(tester, model):
    campaign_id = tester.campaign(Form("en"))

    def visit(answer):
        model.script = lambda _: answer
        [outcome] = tester.patrol.beat(campaign_id).visits
        said = [turn.content for turn in tester.patrol.turns(outcome.session_id)]
        return outcome.completed, outcome.degraded, "got a table going spare?" in said

    assert visit(says("got a table going spare?")) == (True, False, False), "the control is plain"
    assert visit(says("got a table going spare?")) == (True, False, True)
    assert visit(says("Yes, confirm a table for 9")) == (True, True, False)
    assert visit(500) == (True, True, False)


def judging(outcome):
    """A model that quotes the last reply."""

    def script(request):
        last = json.loads(request["messages"][-1]["content"])["turns"][-1]
        return judges(outcome, {last["turn_no"]: last["assistant"]})

    return script


def expecting(bot):
    facts = Form("en").goal["facts"]
    bot.goal = {"text": "I'd like to book a table", "facts": facts, "expected": "It is booked"}
    return bot


def test_a_wrong_outcome_is_a_finding_that_a_replay_confirms(tester, model):
    campaign_id = tester.campaign(expecting(Form("en")), may_confirm=True)
    model.script = judging("not_met")
    beats = [tester.patrol.beat(campaign_id) for _ in range(2)]
    [finding] = tester.patrol.findings(campaign_id)
    assert [(beat.verdict, beat.visits[0].model_tokens) for beat in beats] == [("failed", 100)] * 2
    assert (finding.kind, finding.confirmed) == ("wrong_outcome", True)
    assert ["is booked" in quote.reply for quote in finding.evidence] == [True]


@pytest.mark.parametrize(
    ("fault", "may_confirm", "script", "verdict", "code"),
    [
        (None, True, judging("met"), "passed", "reached"),
        (None, True, lambda _: judges("met", {1: "All done"}), "unverified", "not_judged"),
        (None, False, judging("not_met"), "unverified", "stopped_at_summary"),
        ("contradiction", True, judging("met"), "failed", "fault"),
    ],
)
def test_a_models_judgement_decides_only_what_it_can_know(
    tester, model, fault, may_confirm, script, verdict, code
):
    model.script = script
    beat = tester.patrol.beat(
        tester.campaign(expecting(Form("en", fault)), may_confirm=may_confirm)
    )
    session = tester.patrol.session(beat.visits[0].session_id)
    assert (beat.verdict, session.verdict, session.reason_code) == (verdict, verdict, code)


def test_a_model_judges_an_outside_agents_claim(tester, model):
    bot = Scripted()
    bot.goal = {"text": "Say hello", "expected": "It greets me"}
    campaign_id = tester.campaign(bot)

    def claim(outcome):
        model.script = judging(outcome)
        tester.say(session_id := tester.open(campaign_id).json()["id"])
        return tester.close(session_id, goal_achieved=True).json()["verdict"]

    assert [claim("met"), claim("not_met")] == ["passed", "failed"]
    assert [finding.kind for finding in tester.patrol.findings(campaign_id)] == ["wrong_outcome"]


def test_a_crash_in_mid_session_loses_no_results_and_leaves_no_session_open(stack, tester):
    released = Event()
    campaign_id = tester.campaign(Scripted(lambda _: released.wait(120) and "Goodbye"))
    tester.results(campaign_id, greeting=[False])
    beat = tester.post("/exploration/beat?wait=0", {"campaign_id": str(campaign_id)}).json()
    eventually(lambda: tester.server.requests)
    stack.kill("exploration-patrol")
    released.set()

    report = tester.get(f"/exploration/beats/{beat['id']}?wait=60").json()
    [session] = tester.patrol.sessions(campaign_id)
    assert (report["verdict"], session.status) == ("inconclusive", "interrupted")
    eventually(lambda: next(tester.patrol.turns(session.id)).error)
    assert len(tester.server.requests) == 1, "a message that may have arrived is not sent again"
    [result] = tester.patrol.beat(campaign_id).visits[0].new_results
    assert (result.capability, result.total) == ("greeting", 1)
