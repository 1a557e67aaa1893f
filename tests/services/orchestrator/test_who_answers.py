"""Routing in OFFICE, with the real router."""

import pytest
from a2a.helpers import new_text_part

from counterfoil_contracts.services import ORCHESTRATOR, ROUTER
from counterfoil_contracts.supervisor_router.lobs import Card
from tests.support.a2a_agent import SdkAgent
from tests.support.expenses import Chat


@pytest.fixture
def chat(stack):
    return Chat(stack.user())


def scenario(run):
    return run.trace_summary.scenario


def test_a_stay_is_an_expense_and_a_change_of_subject_is_followed(inn):
    chat = Chat(inn.clerk)
    messages = ("昨天住的如家8302房 房费269", "rooms sold yesterday", "lunch today 20")
    assert [scenario(chat.say(message)) for message in messages] == ["expense", "hotel", "expense"]


def test_a_yes_points_only_to_a_recent_confirmation(chat):
    waiting = chat.say("昨天打车35，直接提交").confirmation
    for yes in ("好的，确认", "OK, go ahead", "批准"):
        assert waiting.url in chat.say(yes).result.answer
    for question in ("What is the limit for meals?", "How much did I spend last week?"):
        chat.say(question)

    assert waiting.url not in chat.say("OK").result.answer
    assert chat.claim().status == "draft"


def test_a_yes_answers_a_later_question_and_not_the_confirmation(chat):
    chat.say("昨天打车35，直接提交")
    chat.say("还有昨天午饭人均50，3个人")
    chat.say("是的")
    assert chat.claim().total == 185


@pytest.fixture
def office(stack):
    routing = stack.admin.client.routing
    before = routing.lob("OFFICE")
    yield lambda card: routing.put_lob("OFFICE", [*before.agents, card], sop=before.sop.raw_content)
    routing.put_lob("OFFICE", before.agents, sop=before.sop.raw_content)


@pytest.mark.long
def test_follow_ups_stay_with_a_remote_agent_of_office(chat, office):
    async def asks(_, updater):
        await updater.requires_input(updater.new_agent_message([new_text_part("And then?")]))

    with SdkAgent(asks) as agent:
        office(Card(name="desk", url=agent.url, examples=["I need a wake-up call", "请叫醒我"]))
        messages = ("Can I get a wake-up call?", "room 412", "tomorrow at 6:30", "500 yuan", "yes")
        assert [scenario(chat.say(message)) for message in messages] == ["desk"] * len(messages)
        assert scenario(chat.say("Submit my expense claim")) == "expense"


@pytest.mark.long
def test_while_the_router_is_down_a_sure_skill_answers_or_the_person_chooses(stack, chat):
    with stack.stopped(ROUTER):
        sure = Chat(chat.user).say("Taxi yesterday 35")
        [choice, *_] = chat.say("A doormat, 18 yuan yesterday").result.suggested_actions
        chosen = chat.say(choice.message)

    assert (sure.status, sure.result.degraded) == ("succeeded", True)
    assert chosen.result.review_payload["missing_slots"] == ["category"]


@pytest.mark.long
def test_the_first_message_after_a_start_is_routed_by_the_router(stack, chat):
    stack.kill(ORCHESTRATOR)
    run = chat.say("Taxi yesterday 35")
    assert chat.user.client.assistant.run(run.run_id).route_json.router["agent"] == "expense"
