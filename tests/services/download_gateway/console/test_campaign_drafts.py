"""What is typed into the campaign's form, and what an edit keeps."""

from dataclasses import replace

import pytest

from counterfoil_contracts.exploration_patrol.campaigns import Budget, CampaignPlan
from counterfoil_contracts.exploration_patrol.seeds import Goal, Persona
from counterfoil_contracts.refusals import InvalidRequest
from download_gateway.console.campaign_drafts import CampaignDraft

URL = "http://127.0.0.1:9000/chat"
TARGETS = [
    {
        "kind": "http",
        "url": URL,
        "request": {"问": "{message}", "options": {"debug": None, "top": 0.5}},
        "reply_path": "messages[*].text",
        "conversation_id_path": "id",
        "headers": {"X-Route": "a: b, c: d"},
        "secret_headers": {"Authorization": "shop"},
    },
    {"kind": "openai", "url": URL, "model": "small", "stream": True},
    {"kind": "a2a", "url": URL},
    {"kind": "self", "account_id": "0" * 32, "context": {"property": "SHA"}},
]


def from_a_file(target=TARGETS[0]):
    goal = {
        "text": "Book a table,\nplease",
        "facts": {"note: kitchen": "no nuts\nno fish", "quoted": '"Al"', "phone": "07700900123"},
        "success": ["is\nbooked", '"done"'],
        "must_say": ["22:00"],
        "must_not_say": ["deposit"],
        "expected": "A table for four",
        "capability": "booking",
    }
    personas = ["plain", {"name": "Retired", "traits": {"manner": "polite"}}]
    return CampaignPlan(
        name="Tables",
        target=target,
        line="staging",
        exploration=False,
        resident=False,
        may_confirm=True,
        one_user=True,
        budget={"max_sessions": 100_000, "min_interval_seconds": 1234567.5, "max_turns": 7},
        exploration_seeds={"personas": personas, "goals": [goal, "Hello", {"text": "Bye"}]},
    )


def typed(*goals, **fields):
    blank = CampaignDraft.of(None).fields
    fields = blank.model_copy(update={"name": "Tables", "url": URL} | fields)
    return CampaignDraft(fields, list(goals or [{"text": "Hello"}]))


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target["kind"])
def test_saving_an_untouched_form_changes_nothing(target):
    plan = from_a_file(target)
    assert CampaignDraft.of(plan).plan() == plan


def test_an_edit_keeps_what_the_form_cannot_show():
    plan = from_a_file()
    draft = CampaignDraft.of(plan)
    draft.goals[0]["facts"] += "\nday: Friday"
    draft = replace(draft, fields=draft.fields.model_copy(update={"personas": "Retired\nterse"}))

    seeds = draft.plan().exploration_seeds

    assert seeds.personas == (Persona(name="Retired", traits={"manner": "polite"}), "terse")
    assert seeds.goals[0].facts == plan.exploration_seeds.goals[0].facts | {"day": "Friday"}


def test_a_name_a_url_and_a_goal_make_the_same_campaign_as_in_a_file():
    target, seeds = {"kind": "http", "url": URL}, {"goals": [{"text": "Hello"}]}
    assert typed().plan() == CampaignPlan(name="Tables", target=target, exploration_seeds=seeds)


@pytest.mark.parametrize(
    ("lines", "facts"),
    [
        ("姓名：王丽\r\n\r\n　人数 ： 4　", {"姓名": "王丽", "人数": "4"}),
        ("phone: 07700900123", {"phone": "07700900123"}),
        ('phone: "07700900123"', {"phone": "07700900123"}),
        ("time:19:00\n时间：19：30", {"time": "19:00", "时间": "19：30"}),
        ("times: 9:00, 10:30", {"times": "9:00, 10:30"}),
        ("address 1: 12 High St, Leeds", {"address 1": "12 High St, Leeds"}),
        ("site: https://example.com", {"site": "https://example.com"}),
        ("note: “cake, colour: red”", {"note": "cake, colour: red"}),
    ],
)
def test_facts_are_read_as_people_type_them(lines, facts):
    plan = typed({}, {"text": "Hello", "facts": lines}, {"text": ""}).plan()
    assert plan.exploration_seeds.goals == (Goal(text="Hello", facts=facts),)


def test_full_width_digits_and_colons_are_read_in_the_budget_and_the_url():
    plan = typed(max_sessions=" １２ ", url=URL.replace(":", "：")).plan()
    assert (plan.budget, plan.target.url) == (Budget(max_sessions=12), URL)


def test_the_fields_of_another_kind_of_target_are_not_read():
    assert typed(kind="a2a", request="{").target().kind == "a2a"


@pytest.mark.parametrize(
    ("draft", "field", "cause"),
    [
        (typed({"text": "Hi", "facts": "时间 19:00"}), "goals.0.facts", "a name, a colon and"),
        (typed({"text": "Hi", "facts": "name:"}), "goals.0.facts", "a name, a colon and"),
        (typed({"text": "Hi", "facts": "姓名：王丽，人数：4"}), "goals.0.facts", "several"),
        (typed({"text": "Hi", "facts": "name: Al party size: 4"}), "goals.0.facts", "several"),
        (typed({"text": "Hi", "facts": "day: 1\nday：2"}), "goals.0.facts", "twice"),
        (typed({}, {"text": "Hi", "facts": f"name: {'x' * 501}"}), "goals.1.facts", "at most 500"),
        (typed({"text": "Hi"}, {"success": "done"}), "goals.1.text", "required"),
        (typed({}), "goals.0.text", "required"),
        (typed(url="localhost/chat"), "url", "full URL"),
        (typed(request='{\n“q”: "{message}"}'), "request", "line 2, column 1"),
        (typed(request='{"q": "{message}", "n": NaN}'), "request", "not valid JSON"),
        (typed(request='{"q": "Say {message}"}'), "request", "gets no message"),
        (typed(headers="Authorization: Bearer 123"), "headers", "credential"),
        (typed(secret_headers="Authorization: Bearer 123"), "secret_headers", "wrong form"),
        (typed(kind="openai"), "model", "required"),
        (typed(kind="self"), "account_id", "required"),
        (typed(max_turns="many"), "max_turns", "whole number"),
        (typed(personas="x" * 501), "personas", "at most 500"),
    ],
)
def test_an_error_names_the_field_that_it_was_typed_in(draft, field, cause):
    with pytest.raises(InvalidRequest) as refused:
        draft.plan()

    [error] = refused.value.members["errors"]
    assert error["field"] == field
    assert cause in error["detail"]
