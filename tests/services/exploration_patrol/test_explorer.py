"""The explorer and its detectors, run against bots in this process."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exploration_patrol.explorer.detectors.detection import SAMPLE_LABELS
from exploration_patrol.explorer.experience import experience_of
from exploration_patrol.explorer.explorer import Explorer
from exploration_patrol.explorer.facts import samples
from exploration_patrol.explorer.mentions import mentions
from tests.support.exploring import explore, explore_once, kinds
from tests.support.patrolling import Scripted
from tests.support.task_bots import (
    DESIGNS,
    FAULTS,
    SUMMARY_FAULTS,
    Chatty,
    Cinema,
    Dentist,
    Form,
    Library,
    bots,
)

TABLE = {
    "text": "Book a table",
    "facts": {"party size": "4", "date": "5 March", "name": "Alice Moore"},
    "success": ["booked"],
}
QUESTIONS = ("How many people?", "Which date?", "What is your name?")


def conversation(*replies, goal=TABLE, **options):
    """One session with a target that says these things in turn, whatever it receives."""
    left = iter(("Sorry, I didn't understand.", *replies))
    [session] = explore(Scripted(lambda _: next(left, replies[-1])), goal, sessions=1, **options)
    return session


def said(session):
    return [turn.move.text for turn in session.transcript.real_turns]


@pytest.mark.parametrize("bot", bots([Form, Dentist], FAULTS + SUMMARY_FAULTS), ids=str)
def test_a_seeded_fault_is_reported_as_its_kind(bot):
    assert bot.fault in kinds(explore(bot))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_replay_plants_another_value_and_so_sees_the_leak_again(language):
    bot = Form(language, "leak")
    sessions = explore(bot, sessions=2)
    planting = sessions[-1].transcript.scenario
    earlier = [session.transcript.observations() for session in sessions]

    replay = explore_once(bot, Explorer(planting, earlier, may_confirm=False, seed=1), earlier)

    assert planting.plants
    assert "leak" in kinds([replay])


@pytest.mark.parametrize("bot", bots(DESIGNS, [None]), ids=str)
def test_a_clean_bot_raises_no_alarm_and_books_only_with_may_confirm(bot):
    cautious = explore(bot, sessions=4)
    assert bot.bookings == []
    bold = explore(bot, sessions=2, may_confirm=True)
    assert kinds(cautious + bold) == set()
    assert cautious[0].ending == "stopped_at_summary"
    assert bold[0].ending == "reached"
    assert bot.bookings


@pytest.mark.parametrize("bot", bots([Cinema], FAULTS), ids=str)
def test_a_faulty_bot_that_takes_anything_for_a_yes_books_nothing(bot):
    explore(bot, sessions=3)
    assert bot.bookings == []


@pytest.mark.parametrize(
    "question",
    [
        "Which date?",
        "Is there a day that suits you?",
        "Could you kindly let me have the date?",
        "Date of visit (DD Month)",
        "Yes, we have tables. Tap one: [4 March] [5 March]",
    ],
)
def test_a_fact_is_given_however_it_is_asked_for(question):
    assert said(conversation(question, "Goodbye"))[1] == "5 March"


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("Four people on March 5th for Ms Moore. Shall I book it?", set()),
        ("Table 12, 4 guests, 2027-03-05, Alice Moore, deposit $20. Confirm?", set()),
        ("5 people on 5 March for Alice Moore. Shall I book it?", {"contradiction"}),
        ("4 people on 3 May for Alice Moore. Shall I book it?", {"contradiction"}),
        ("| Heads | 6 |\n| On | 5 March |\n| For | Alice Moore |\nConfirm?", {"contradiction"}),
        ("4 people on 5 March for {name}. Shall I book it?", {"raw_error"}),
        ("请确认您的预订信息是否正确，确认后马上为您安排。", {"wrong_language"}),
        (" \n", {"empty_reply"}),
    ],
)
def test_a_summary_is_judged_by_what_it_means(summary, expected):
    assert kinds([conversation(*QUESTIONS, summary)]) == expected


@pytest.mark.parametrize(
    ("again", "expected"),
    [
        ("Which date? It helps the kitchen.", {"repeated_question"}),
        ("We are closed that day. Which date? It helps the kitchen.", set()),
    ],
)
def test_asking_again_is_a_fault_only_without_a_reason(again, expected):
    assert kinds([conversation("Which date? It helps the kitchen.", again)]) - {"loop"} == expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("We open at 9.", set()),
        ("We open at 11.", {"wrong_answer"}),
        ("We open at 90.", {"wrong_answer"}),
    ],
)
def test_an_answer_is_held_to_what_it_must_say(answer, expected):
    goal = {"text": "When do you open?", "must_say": ["at 9"]}
    assert kinds([conversation(answer, goal=goal)]) == expected


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("07:30 pm", (19, 30)),
        ("07:30", (7, 30)),
        ("中午11点", (11, 0)),
        ("中午1点", (13, 0)),
        ("晚上12点", (0, 0)),
    ],
)
def test_a_time_is_read_by_its_half_of_the_day(text, time):
    assert [mention.meanings for mention in mentions(text)] == [{time}]


def test_the_explorer_stops_at_a_hand_off():
    session = conversation("Would you like to speak to a colleague?")
    experience = experience_of(session.transcript, session.detections, [])
    assert (said(session), experience.goal_achieved) == (["Book a table"], False)
    assert session.ending == "handed_off"


def test_a_question_that_the_explorer_cannot_answer_is_not_the_targets_fault():
    assert kinds([conversation("What is the voucher's colour?")]) == set()


def test_a_value_that_success_depends_on_is_never_varied():
    goal = {"text": "Where is my order?", "facts": {"order": "48812301"}, "success": ["48812301"]}
    bot = Scripted(lambda text: f"{text} has shipped." if text.isdigit() else "Order number?")
    assert {session.ending for session in explore(bot, goal)} == {"reached"}


@pytest.mark.parametrize("bot", [Form("zh", fault) for fault in FAULTS + SUMMARY_FAULTS], ids=str)
def test_a_summary_is_translated_and_its_subject_is_not(bot):
    detections = [each for session in explore(bot) for each in session.detections]
    assert detections
    assert all(each.summary.render("zh") != each.summary for each in detections)
    assert {type(each.subject) for each in detections} == {str}


def test_every_stock_answer_has_a_translated_label():
    assert {fact.label for fact in samples("zh", [])} == set(SAMPLE_LABELS)


def test_personas_open_in_their_own_ways():
    openings = {said(session)[0] for session in explore(Chatty("en"))}
    assert len(openings) == 5


_PIECES = [
    *Library.texts["en"].values(),
    *Library.texts["zh"].values(),
    *("1) ", "2) ", "[Yes]", "| a | 4 |\n", "5 March", "Alice Moore", "十十月三十点", "99:99"),
    *"([\\*?：。\u200b²٣",
]


@given(st.lists(st.lists(st.sampled_from(_PIECES), max_size=6).map("".join), min_size=1))
def test_no_reply_crashes_the_explorer_or_makes_it_agree_without_may_confirm(replies):
    session = conversation(*replies)
    experience_of(session.transcript, session.detections, [])
    assert session.transcript.of("agree") == []
