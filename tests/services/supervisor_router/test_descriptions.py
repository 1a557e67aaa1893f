"""Routing for agents that have a description and no examples."""

from functools import cache

import pytest

from counterfoil_contracts.supervisor_router.decisions import Turn
from counterfoil_contracts.supervisor_router.lobs import Card
from supervisor_router.definition import Calibration, Definition
from supervisor_router.engine import gate
from supervisor_router.engine.builder import fit
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.engine.scoring import evaluate
from tests.support.routing import CARDS, after
from tests.support.routing_data import DataSet

DESCRIPTIONS = {
    "limo_agent": "机场接送用车",
    "flight_agent": "机票预订、改签和航班查询",
    "hotel_agent": "酒店预订",
    "food_agent": "Finds restaurants and reserves tables.",
}
NEW_LOB = Definition(agents=[Card(name=n, description=d) for n, d in DESCRIPTIONS.items()])
RIDING = (
    Turn(text="明早六点送我去机场"),
    Turn(role="assistant", text="已为您安排好车辆。", agent="limo_agent"),
)

fitted = cache(fit)


@pytest.fixture(scope="module")
def decide(encoder):
    def decide(query, history=(), lob=NEW_LOB):
        return fitted(lob, encoder.encode).decide(RoutingRequest.of(query, history)).choice

    return decide


@pytest.mark.parametrize(
    "history", [RIDING, after("送我去机场", "limo_agent"), after("送我去机场")]
)
@pytest.mark.parametrize(
    ("query", "agent"),
    [
        ("另外帮我订一间今晚的酒店", "hotel_agent"),
        ("再帮我订张去深圳的机票", "flight_agent"),
        ("酒店也订一下", "hotel_agent"),
        ("Thanks. I also need a place to stay tonight", "hotel_agent"),
        ("and a table for dinner please", "food_agent"),
        ("改成七点吧", "limo_agent"),
        ("多少钱？", "limo_agent"),
        ("两个人，三件行李", "limo_agent"),
        ("Yes, that works", "limo_agent"),
        ("What's the driver's phone number?", "limo_agent"),
    ],
)
def test_a_new_request_leaves_and_a_follow_up_stays(decide, history, query, agent):
    assert decide(query, history).agent == agent


@pytest.mark.parametrize("query", ["帮我写一首诗", "Explain photosynthesis", "今天股市怎么样"])
def test_an_unrelated_message_is_out_of_scope(decide, query):
    assert decide(query).outcome == "out_of_scope"


def test_a_description_holds_its_own_beside_agents_with_examples(decide):
    examples = ("Book a table for two", "I need a place for dinner", "Find me a room for Friday")
    hotel = CARDS[2].model_copy(update={"examples": (*CARDS[2].examples, *examples)})
    spa = Card(name="spa_agent", description="Massages and spa treatments")
    lob = Definition(agents=(*CARDS[:2], hotel, spa))
    assert decide("Book me a massage for Friday", lob=lob).agent == "spa_agent"


def test_the_reason_quotes_the_description_as_it_was_written(decide):
    assert decide("帮我订酒店").basis.example == "酒店预订"


@pytest.mark.parametrize("name", ["concierge", "travel_desk"])
def test_most_changes_of_agent_are_followed(encoder, name):
    data = DataSet.own(name).with_examples(0)
    scores = evaluate(fit(data.definition, encoder.encode), data.cases)
    assert scores.in_scope > 0.8
    assert scores.switches > 0.6


def test_a_calibration_with_fewer_weights_keeps_its_meaning():
    stored = {"encoder": False, "gate": [0, 0, 9, 0, 0, 0, 0, 0], "scope": 0.2, "tie": 0.9}
    lob = NEW_LOB.changed(calibration=Calibration(tuning=stored, lessons=()))
    router = fit(lob, None)
    assert len(router.tuning.gate) == len(gate.FEATURES)
    assert router.decide(RoutingRequest.of("另外帮我订酒店", RIDING)).choice.agent == "limo_agent"
