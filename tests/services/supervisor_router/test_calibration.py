"""Scoring a LOB on cases, and fitting it to them."""

import numpy as np
import pytest

from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.supervisor_router.trials import Case
from supervisor_router.definition import Definition
from supervisor_router.engine import gate
from supervisor_router.engine.calibration import calibrate, dialogues
from supervisor_router.engine.tuning import default_tuning
from tests.support.routing import CARDS, after

CITIES = ("Oslo", "Lima", "Cairo", "Perth", "Quito", "Hanoi", "Turin", "Accra", "Kyoto", "Porto")
SLEEPERS = [Case(query=f"A couchette to {city}", agent="rail_agent") for city in CITIES]
OUT_OF_SCOPE = [Case(query=f"I need a car loan in {city}", agent=None) for city in CITIES]


def test_an_evaluation_gives_the_shares_and_the_confusions(routing, lob):
    routing.put_lob(lob, CARDS)
    riding = after("I need a car", "limo_agent")
    cases = [
        Case(query="Where is my driver?", agent="limo_agent"),
        Case(query="Where is my driver now?", agent="rail_agent"),
        Case(query="Book a room for two nights", history=riding, agent="hotel_agent"),
        Case(query="Explain photosynthesis", agent=None),
    ]
    scores = routing.evaluate(lob, cases)
    assert (scores.accuracy, scores.in_scope) == (0.75, 0.6667)
    assert (scores.out_of_scope_recall, scores.switches) == (1, 1)
    assert [(c.expected, c.got, c.count) for c in scores.confusions] == [
        ("rail_agent", "limo_agent", 1)
    ]
    assert list(routing.decisions(lob)) == []
    with pytest.raises(InvalidRequest, match="Case 2 expects ferry_agent"):
        routing.evaluate(lob, [cases[0], Case(query="by boat", agent="ferry_agent")])


def test_a_calibration_carries_over_to_new_messages_until_the_agents_change(routing, lob):
    routing.put_lob(lob, CARDS)
    assert routing.route(lob, "I need a car loan in Bern").agent == "limo_agent"
    done = routing.calibrate(lob, SLEEPERS + OUT_OF_SCOPE)
    assert done.before.accuracy < 0.6 < 0.9 < done.after.accuracy

    assert routing.route(lob, "I need a car loan in Bern").outcome == "out_of_scope"
    assert routing.route(lob, "I need a car to the station").agent == "limo_agent"
    sleeper = routing.route(lob, "A couchette to Bern")
    assert sleeper.agent == "rail_agent"
    assert "couchette" not in sleeper.model_dump_json()
    assert routing.put_lob(lob, CARDS[::-1]).calibrated
    assert not routing.put_lob(lob, CARDS[:2]).calibrated


def test_each_case_is_held_out_when_it_is_scored():
    cases = [Case(query=city, agent=CARDS[n % 3].name) for n, city in enumerate(CITIES)]
    fitted, scores = calibrate(Definition(agents=CARDS), cases, None, default_tuning(False), True)
    assert len(fitted.lessons) == len(cases)
    assert scores.accuracy < 0.5


def test_without_learning_only_the_thresholds_move():
    start = default_tuning(False)
    fitted, _ = calibrate(Definition(agents=CARDS), OUT_OF_SCOPE, None, start, learn=False)
    assert fitted.lessons == ()
    assert fitted.tuning.scope > start.scope


def test_the_turns_of_a_dialogue_stay_together():
    opening, reply = SLEEPERS[0], Case(query="yes", history=after(SLEEPERS[0].query), agent=None)
    assert dialogues([opening, reply, SLEEPERS[1], opening, reply]) == [0, 0, 1, 2, 2]


def test_the_gate_recovers_the_weights_that_made_its_data():
    random, truth = np.random.default_rng(1), [2.0, -1.0]
    choices = [random.normal(size=(random.integers(2, 6), 2)) for _ in range(3000)]
    turns = [(rows, random.choice(len(rows), p=gate.softmax(rows @ truth))) for rows in choices]
    assert gate.fit(turns, [0, 0], pull=0.01) == pytest.approx(truth, abs=0.15)
    assert gate.fit([], truth, pull=0.01) == truth
