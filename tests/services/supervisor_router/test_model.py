"""The optional language model, played by a scripted server."""

import json

import pytest

from counterfoil_contracts.services import ROUTER
from counterfoil_contracts.supervisor_router.decisions import Turn
from tests.support.routing import CARDS, SIMILAR, arranged_by
from tests.support.scripted_model import ScriptedModel, says

pytestmark = pytest.mark.long
SOP = arranged_by("limo_agent")
TWINS = (*CARDS, CARDS[2].model_copy(update={"name": "hotel_desk"}))
CLOSE_CALL = "Book a room for three nights"


def chooses(agent):
    return says(json.dumps({"reason": "The SOP says so.", "agent": agent}))


@pytest.fixture(scope="module")
def endpoint(stack):
    with ScriptedModel() as model, stack.restarted_with(ROUTER, LLM_URL=model.url):
        yield model


@pytest.fixture
def model(endpoint, routing, lob):
    routing.put_lob(lob, TWINS, SOP)
    endpoint.requests.clear()
    endpoint.script = lambda request: chooses("hotel_desk")
    return endpoint


def test_the_model_gets_a_close_call_with_the_sop_then_the_cards_and_an_enum(model, routing, lob):
    history = [Turn(role="assistant", text="Ms Guest is in room 12")]
    decision = routing.route(lob, CLOSE_CALL, history)
    assert (decision.agent, decision.basis.kind) == ("hotel_desk", "model")
    assert decision.reason == "The SOP says so."

    [request] = model.requests
    system, user = (message["content"] for message in request["messages"])
    assert system.index(SOP) < system.index(routing.prompt(lob, "capability_cards"))
    assert CLOSE_CALL in user
    assert "Ms Guest" not in user
    choices = request["response_format"]["json_schema"]["schema"]["properties"]["agent"]["enum"]
    assert choices == [*(card.name for card in TWINS), "clarify", "out_of_scope"]


def test_a_clear_case_never_reaches_the_model(model, routing, lob):
    assert routing.route(lob, SIMILAR).agent == "limo_agent"
    assert routing.route(lob, "Get me a train ticket").agent == "rail_agent"
    assert model.requests == []


@pytest.mark.parametrize("answer", [400, says("hotel_desk, I think"), chooses("ferry_agent")])
def test_without_a_usable_answer_the_cards_decide_and_say_so(model, routing, lob, answer):
    model.script = lambda request: answer
    decision = routing.route(lob, CLOSE_CALL)
    assert (decision.outcome, decision.degraded, len(model.requests)) == ("clarify", True, 1)


def test_the_providers_error_is_in_the_decisions_reason(model, routing, lob):
    model.script = lambda request: 401
    assert routing.route(lob, CLOSE_CALL).reason.endswith("answered with HTTP 401.")
