"""What becomes of an outside agent's goal, and of its report on a session."""

from uuid import uuid4

import pytest

from tests.support.patrolling import RECORD, Scripted, refusal

GOAL = {
    "text": "Say hello",
    "facts": {"name": "Ann"},
    "success": ["is booked"],
    "must_say": ["22:00"],
    "must_not_say": ["deposit"],
}


@pytest.fixture
def campaign_id(tester):
    bot = Scripted(lambda message: message[::-1])  # an echo would show nothing
    bot.goal = GOAL
    return tester.campaign(bot)


@pytest.fixture
def report(tester, campaign_id):
    """Has the target say `replies` in a new session, and closes it."""

    def report(*replies, **experience):
        session_id = tester.open(campaign_id).json()["id"]
        for reply in replies:
            tester.say(session_id, reply[::-1])
        return tester.close(session_id, **experience).json()

    return report


def test_a_claim_of_success_counts_only_if_the_replies_bear_it_out(tester, campaign_id, report):
    closed = [
        report("It is booked.", "We close at 22:00.", goal_achieved=True),
        report("It is booked.", goal_achieved=True),
        report("We close at 22:00.", goal_achieved=True),
        report(goal_achieved=True),
        report("It is booked for 22:00."),
        report("It is booked for 22:00. Pay the deposit.", goal_achieved=True),
    ]
    running = tester.open(campaign_id).json()

    assert [each["verdict"] for each in closed] == ["passed", *["unverified"] * 4, "failed"]
    assert "“is booked”" in closed[2]["reason"]
    assert (running["verdict"], running["reason"]) == (None, None)
    counts = tester.patrol.campaign(campaign_id).verdicts
    assert dict(counts) == {"passed": 1, "failed": 1, "unverified": 4}


def test_remarks_become_unconfirmed_findings_and_alike_ones_merge(tester, campaign_id, report):
    twice = ["Turn 2: asked for my name twice", "asked for my name twice", " "]
    first = report("one", "two", "three", blockers=twice[:1], misled=["第1轮：说要收费"])
    report(blockers=["It asked twice for the name.", *twice[1:], "asked for my phone twice"])

    phone, misled, name = tester.patrol.findings(campaign_id)

    assert (first["verdict"], first["reason_code"]) == ("failed", "fault")
    assert first["reason"].startswith("An outside agent reported a fault, which is unconfirmed")
    assert (name.kind, name.summary, name.occurrences) == ("blocker", twice[0], 2)
    assert [[quote.reply for quote in f.evidence] for f in (name, misled, phone)] == [
        ["two"],
        ["one"],
        [],
    ]
    assert (misled.kind, name.confirmed) == ("misled", False)


def test_a_remark_is_never_replayed_and_once_dismissed_fails_nothing(tester, campaign_id, report):
    done = {"goal_achieved": True, "blockers": ["was curt\0"]}
    report("It is booked for 22:00.", **done)
    [finding] = tester.patrol.findings(campaign_id)
    kept = tester.post(f"/findings/{finding.id}/regression-case")

    assert tester.patrol.beat(campaign_id).visits[0].triggered_by == "exploration"
    assert "can't be replayed" in kept.json()["detail"]
    tester.patrol.dismiss(finding.id)
    assert report("It is booked for 22:00.", **done)["verdict"] == "passed"


def test_a_repeated_close_gets_the_same_answer_and_counts_once(tester, campaign_id):
    path = f"/exploration/sessions/{tester.open(campaign_id).json()['id']}/close"
    body = {"experience": RECORD["experience"] | {"blockers": ["was curt"]}}
    key = {"Idempotency-Key": uuid4().hex}

    first, second = (tester.post(path, body, headers=key).json() for _ in range(2))

    assert first == second
    assert [finding.occurrences for finding in tester.patrol.findings(campaign_id)] == [1]


@pytest.mark.parametrize(
    "change", [{"text": "Say bye"}, {"facts": {"name": "Bo"}}, {"success": []}, {"expected": "Hi"}]
)
def test_a_goal_that_differs_from_its_seed_must_be_marked_as_derived(tester, campaign_id, change):
    refused = tester.open(campaign_id, GOAL | change)
    derived = {"derived": True, "derived_from": "Say hello", "variant": "changed"}

    assert refusal(refused) == (422, "goal_differs")
    assert f"`{next(iter(change))}`" in refused.json()["detail"]
    assert tester.open(campaign_id, GOAL | change, **derived).json()["session_no"] == 1


def test_a_seeds_text_alone_stands_for_the_whole_seed(tester, campaign_id):
    by_text, in_full = (tester.open(campaign_id, goal).json() for goal in ("Say hello", GOAL))
    assert by_text["goal"] == in_full["goal"]
    assert refusal(tester.open(campaign_id, "Say bye")) == (422, "goal_differs")
