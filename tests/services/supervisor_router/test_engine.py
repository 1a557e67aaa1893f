"""The routing engine on the example LOBs, with and without the encoder."""

from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterfoil_contracts.supervisor_router.decisions import Turn
from counterfoil_contracts.supervisor_router.lobs import Card
from supervisor_router.definition import Definition
from supervisor_router.engine.builder import fit
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.engine.router import target_of
from supervisor_router.sop.review import review
from supervisor_router.sources.config import read_config
from tests.support.routing import CARDS, after, sop

SAMPLES = files("counterfoil") / "samples" / "routing"


def sample(lob):
    entry = read_config((SAMPLES / "router.yaml").read_bytes(), SAMPLES)[lob]
    return Definition(agents=entry.agents, sop=Path(entry.source.url).read_text("utf-8"))


fitted = cache(fit)


@pytest.fixture(scope="session")
def decide(encode):
    def decide(lob, query, history=()):
        router = fitted(sample(lob) if isinstance(lob, str) else lob, encode)
        return router.decide(RoutingRequest.of(query, history)).choice

    return decide


@pytest.mark.parametrize("lob", ["DC", "ATA"])
def test_the_example_lobs_replay_their_own_examples(lob, encode):
    assert review(sample(lob), fitted(sample(lob), encode), has_model=True) == ()


@pytest.mark.parametrize(
    ("lob", "query", "agent", "example"),
    [
        ("DC", "D3105 到站后来接我", "limo_agent", "G102 到站后来接我"),
        ("DC", "Ｇ５５还有票吗？", "rail_agent", "G102 还有票吗"),
        ("DC", "MU5101 延误了，让司机晚点来", "limo_agent", "CA1234 延误了，让师傅晚点来"),
        ("DC", "MU5101 延误了，帮我改一班", "flight_agent", "CA1234 延误了，帮我换一班"),
        ("DC", "明晚七点去万豪酒店", "limo_agent", "今晚八点去希尔顿酒店"),
        ("DC", "香格里拉酒店有接机服务吗", "hotel_agent", "希尔顿酒店有接机服务吗"),
        ("ATA", "have someone meet flight ua857", "airport_car_agent", "Have someone meet"),
        ("ATA", "Book flights and hotels for my Paris trip", "trip_planner_agent", "and a hotel"),
    ],
)
def test_an_sop_example_carries_over_to_a_similar_message(decide, lob, query, agent, example):
    choice = decide(lob, query)
    assert (choice.agent, choice.basis.kind) == (agent, "sop_example")
    assert example in choice.basis.example
    assert choice.basis.scene
    assert choice.candidates[0].agent == agent


def test_an_example_outranks_the_cards_and_leaves_other_requests_alone(decide):
    cards = Definition(agents=CARDS)
    ruled = cards.changed(sop=sop('Query: "The Hilton hotel at eight tonight" → `limo_agent`'))
    assert decide(cards, "The Marriott hotel at nine tonight").agent == "hotel_agent"
    assert decide(ruled, "The Marriott hotel at nine tonight").agent == "limo_agent"
    assert decide(ruled, "Does the Hilton hotel have a gym?").agent == "hotel_agent"


@pytest.mark.parametrize(
    ("history", "target"),
    [
        (after("给我叫个车", "limo_agent"), "limo_agent"),
        (after("帮我买张高铁票", "rail_agent"), "rail_agent"),
        (after("我要订机票"), "flight_agent"),
        ((), "clarify"),
    ],
)
def test_a_short_message_goes_where_the_sop_says_after_each_history(decide, history, target):
    choice = decide("DC", "到浦东", history)
    assert (target_of(choice), choice.basis.kind) == (target, "sop_example")


def test_an_example_can_leave_the_previous_agent_but_only_after_its_own_history(decide):
    planned, riding = after("Plan a week in Yunnan"), after("I need a car", "airport_car_agent")
    assert decide("ATA", "ok, go ahead and book", planned).agent == "air_ticket_agent"
    assert decide("ATA", "ok, go ahead and book", riding).agent == "airport_car_agent"


@pytest.mark.parametrize("query", ["明天早上的", "好嘞，多谢", "For three of us", "👍"])
def test_a_follow_up_that_resembles_no_card_stays(decide, query):
    choice = decide("DC", query, after("帮我订张机票", "flight_agent"))
    assert (choice.agent, choice.basis.kind) == ("flight_agent", "history")


@pytest.mark.parametrize("query", ["再帮我订个酒店", "Thanks. Now find me a hotel there"])
def test_a_new_request_leaves_the_conversation(decide, query):
    assert decide("DC", query, after("帮我订张机票", "flight_agent")).agent == "hotel_agent"


@pytest.mark.parametrize("query", ["讲个笑话", "帮我写一首诗", "Explain photosynthesis", "???"])
def test_an_unrelated_message_is_out_of_scope(decide, query):
    choice = decide("DC", query)
    assert (choice.outcome, choice.agent) == ("out_of_scope", None)


def test_a_lob_of_one_agent_does_not_take_everything(encoder):
    decide = fit(Definition(agents=CARDS[2:]), encoder.encode).decide
    assert (
        decide(RoutingRequest.of("I'd like a hotel room on Friday")).choice.agent == "hotel_agent"
    )
    assert decide(RoutingRequest.of("Does this laptop have a camera?")).choice.agent is None


def test_agents_that_fit_equally_are_offered_to_choose_from(decide):
    twin = CARDS[2].model_copy(update={"name": "hotel_desk"})
    choice = decide(Definition(agents=(*CARDS, twin)), "Book a room for three nights")
    assert (choice.outcome, choice.agent) == ("clarify", None)
    assert {candidate.agent for candidate in choice.candidates} == {"hotel_agent", "hotel_desk"}


def test_a_description_alone_is_enough_and_the_reason_names_the_card(decide):
    bare = Definition(agents=tuple(card.model_copy(update={"examples": ()}) for card in CARDS))
    assert (
        decide(bare, "我想买火车票")
        .reason.render("zh")
        .startswith("这条消息最接近 rail_agent 的能力卡片")
    )
    assert decide(bare, "two train tickets").reason.startswith("The message is closest to the card")


def test_only_an_example_routes_to_a_fallback_agent(decide):
    fallback = Card(name="human", description="complaints", is_builtin=True)
    lob = Definition(agents=(*CARDS, fallback), sop=sop('Query: "Put me through" → `human`'))
    assert decide(lob, "complaints").agent != "human"
    assert decide(lob, "please put me through").agent == "human"


@given(
    st.text(min_size=1).filter(str.strip) | st.just("by boat"),
    st.lists(st.builds(Turn, agent=st.sampled_from([None, "ferry_agent", "rail_agent"]))),
)
def test_no_message_history_or_example_leads_to_an_agent_of_another_lob(decide, query, history):
    lob = Definition(agents=CARDS, sop=sop('Query: "by boat" → `ferry_agent`'))
    choice = decide(lob, query, history)
    assert {choice.agent, *(c.agent for c in choice.candidates)} <= {None, *lob.names()}
    assert (choice.agent is None) == (choice.outcome != "route")


def test_the_encoder_carries_meaning_across_languages(encoder):
    texts = ("I would like to book a hotel room", "我想订一间酒店房间", "The printer is jammed")
    english, chinese, other = (v / np.linalg.norm(v) for v, _ in map(encoder.encode, texts))
    assert english @ chinese > 0.9
    assert english @ other < 0.2

    [rail, hotel] = (Card(name=n, description=d) for n, d in [("a", "火车票"), ("b", "酒店房间")])
    router = fit(Definition(agents=(rail, hotel)), encoder.encode)
    assert router.decide(RoutingRequest.of("a hotel room, please")).choice.agent == "b"
