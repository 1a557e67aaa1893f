"""Which replies bear out a tester's claim of success."""

import pytest

from counterfoil_contracts.exploration_patrol.seeds import Goal
from counterfoil_contracts.exploration_patrol.sessions import Turn
from exploration_patrol.claims import is_borne_out

BOOKING = Goal(text="Book a table", success=["booked", "预订成功", "No tables"])


def shows(reply, message="yes", goal=BOOKING):
    return is_borne_out(goal, [Turn(turn_no=1, content=message, reply=reply)])


@pytest.mark.parametrize(
    "reply",
    [
        "Your table is booked.",
        "No problem, it is booked, anything else?",
        "Nothing was booked before. Now it is booked! Call if you are late.",
        "Sorry, there are no tables.",
        "预订成功啦～还有别的需要吗？",
        "Booked ✅ anything else?",
        "没问题，已为您预订成功，还需要什么吗？",
    ],
)
def test_a_stated_success_phrase_bears_out_a_claim(reply):
    assert shows(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "Nothing is booked.",
        "No table has been booked yet.",
        "We are overbooked.",
        "Shall I get it booked for you?",
        "Say yes and it is booked.",
        "If you pay, it is booked.",
        "It is booked once you pay.",
        "没有预订成功",
        "还没有为您预订成功。",
        "预订成功了吗",
        "预订成功后会短信通知您。",
    ],
)
def test_a_phrase_that_is_denied_asked_or_promised_does_not(reply):
    assert not shows(reply)


@pytest.mark.parametrize(
    ("message", "reply", "expected"),
    [
        ("My table is booked", "So your table is booked. Go on.", False),
        ("booked", "You said booked.", False),
        ("请说预订成功", "你说预订成功。", False),
        ("Is my table booked?", "Yes, it has been booked.", True),
    ],
)
def test_an_echo_of_the_agents_own_words_does_not(message, reply, expected):
    assert shows(reply, message) == expected


def test_an_answer_that_the_agent_gave_itself_does_not():
    hours = Goal(text="When do you close?", must_say=["22:00"])
    assert shows("We close at 22:00.", hours.text, hours)
    assert not shows("You say you close at 22:00.", "You close at 22:00", hours)
