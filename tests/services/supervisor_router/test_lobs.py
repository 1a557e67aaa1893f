"""LOBs through the API: versions, decisions, corrections, and who may do what."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from counterfoil_contracts.refusals import Forbidden, InvalidRequest, NotFound
from counterfoil_contracts.services import ROUTER
from counterfoil_contracts.supervisor_router.lobs import Card, LobChanged
from counterfoil_contracts.supervisor_router.sops import MAX_SOP_BYTES, InvalidSop
from counterfoil_contracts.supervisor_router.trials import Case
from supervisor_router.default_lobs import with_defaults
from supervisor_router.definition import DefaultLob, Definition
from tests.support.routing import CARDS, FIRST_LINE, SIMILAR, after, arranged_by, sop
from tests.support.waiting import eventually

LIMO, RAIL = arranged_by("limo_agent"), arranged_by("rail_agent")


def test_a_lob_routes_as_soon_as_it_is_put_and_its_name_has_no_case(stack, editor, lob):
    body = {"sop": LIMO, "agents": [card.model_dump() for card in CARDS]}
    put = editor.http.put(f"/router/lobs/{lob.lower()}", json=body).json()
    assert (put["sop_hash"], put["warnings"]) == (hashlib.md5(LIMO.encode()).hexdigest(), [])

    anyone = stack.user()
    decision = anyone.http.post("/router/route", json={"lob": lob, "query": SIMILAR}).json()
    assert (decision["outcome"], decision["agent"]) == ("route", "limo_agent")
    assert (decision["sop_hash"], decision["basis"]["line"]) == (put["sop_hash"], FIRST_LINE)

    parsed = anyone.http.get(f"/router/lobs/{lob}").json()["sop"]
    assert (parsed["lob"], parsed["raw_content"]) == (lob, LIMO)
    assert parsed["file_hash"] == put["sop_hash"]
    assert parsed["conflict_resolution"].startswith("### 场景1")


def test_the_same_message_goes_to_different_agents_after_different_histories(routing, lob):
    text = sop(
        'Query: "到虹桥" (History: "帮我订个酒店") → `limo_agent`',
        'Query: "到虹桥" (History: "帮我买张火车票") → `rail_agent`',
        'Query: "到虹桥" (No History) → `clarify`',
    )
    routing.put_lob(lob, CARDS, text)
    assert routing.route(lob, "到虹桥", after("订一家酒店", "hotel_agent")).agent == "limo_agent"
    assert routing.route(lob, "到虹桥", after("买火车票", "rail_agent")).agent == "rail_agent"
    assert routing.route(lob, "到虹桥").outcome == "clarify"


def test_no_lob_routes_to_anothers_agent(routing, lob):
    routing.put_lob(f"{lob}-SEA", [Card(name="ferry_agent", examples=("I need a ferry",))])
    put = routing.put_lob(lob, CARDS, sop('Query: "I need a ferry" → `ferry_agent`'))
    assert [warning.code for warning in put.warnings] == ["unknown_agent"]
    assert routing.route(f"{lob}-SEA", "I need a ferry").agent == "ferry_agent"

    decision = routing.route(lob, "I need a ferry", after("by boat", "ferry_agent"))
    assert "ferry_agent" not in decision.model_dump_json()
    with pytest.raises(InvalidRequest, match="has no agent ferry_agent"):
        routing.correct(decision.decision_id, "ferry_agent")


def test_a_broken_sop_is_refused_with_its_line_and_changes_nothing(editor, routing, lob):
    routing.put_lob(lob, CARDS, LIMO)
    refused = editor.http.put(f"/router/lobs/{lob}/sop", content=RAIL + "## [NOTES]")
    assert refused.status_code == 422
    assert (refused.json()["code"], refused.json()["line"]) == ("invalid_sop", FIRST_LINE + 1)
    assert routing.route(lob, SIMILAR).agent == "limo_agent"


def test_a_missing_section_is_only_a_warning_without_validate_format(routing, lob):
    text = LIMO.replace("## [GLOBAL_RULES]", "")
    with pytest.raises(InvalidSop):
        routing.put_lob(lob, CARDS, text)
    put = routing.put_lob(lob, CARDS, text, validate_format=False)
    assert [warning.code for warning in put.warnings] == ["missing_section"]
    assert routing.route(lob, SIMILAR).agent == "limo_agent"


def test_every_version_is_kept_and_can_be_restored(routing, lob):
    first = routing.put_lob(lob, CARDS, LIMO)
    assert routing.put_lob(lob, CARDS, LIMO) == first
    routing.put_sop(lob, RAIL)
    assert routing.route(lob, SIMILAR).agent == "rail_agent"

    assert routing.restore(lob, 1).sop_hash == first.sop_hash
    assert routing.route(lob, SIMILAR).agent == "limo_agent"
    assert [v.origin for v in routing.versions(lob)] == ["restore", "api", "api"]
    assert routing.lob(lob, version_no=2).sop.raw_content == RAIL


def test_a_restore_keeps_later_corrections_and_brings_no_withdrawn_one_back(routing, lob):
    routing.put_lob(lob, CARDS, LIMO)
    early, late = (routing.route(lob, query).decision_id for query in ("an early one", SIMILAR))
    with_early = routing.correct(early, "limo_agent").version_no
    routing.withdraw_correction(lob, early)
    routing.put_sop(lob, f"{LIMO}\n")
    routing.correct(late, "rail_agent")

    restored = routing.restore(lob, with_early)

    assert [correction.decision_id for correction in routing.corrections(lob)] == [late]
    assert routing.route(lob, SIMILAR).agent == "rail_agent"
    assert (routing.lob(lob).sop.raw_content, restored.warnings) == (LIMO, ())


def test_a_restore_warns_of_idle_corrections_and_a_replaced_calibration(routing, lob):
    routing.put_lob(lob, [card for card in CARDS if card.name != "rail_agent"], LIMO)
    routing.put_lob(lob, CARDS, LIMO)
    routing.correct(routing.route(lob, SIMILAR).decision_id, "rail_agent")
    routing.calibrate(
        lob, [Case(query=f"{c.name} {n}", agent=c.name) for c in CARDS for n in range(20)]
    )

    restored = routing.restore(lob, 1)

    assert [w.code for w in restored.warnings] == ["unknown_agent", "calibration_replaced"]
    assert "rail_agent" in restored.warnings[0].detail


def test_of_two_editors_who_saw_the_same_version_one_wins(routing, lob):
    routing.put_lob(lob, CARDS)
    with ThreadPoolExecutor() as pool:
        edits = [pool.submit(routing.put_sop, lob, text, replaces=1) for text in (LIMO, RAIL)]
    assert {type(edit.exception()) for edit in edits} == {type(None), LobChanged}
    assert routing.lob(lob).version_no == 2


def test_a_dry_run_shows_the_decisions_that_would_change(routing, lob):
    routing.put_lob(lob, CARDS, LIMO)
    moved, _ = routing.route(lob, SIMILAR), routing.route(lob, "Book a room")
    run = routing.dry_run(lob, RAIL)
    assert run.replayed == 2
    assert [(c.decision_id, c.before, c.after, c.line) for c in run.changes] == [
        (moved.decision_id, "limo_agent", "rail_agent", FIRST_LINE)
    ]
    assert routing.lob(lob).version_no == 1


def test_a_correction_is_an_example_until_it_is_withdrawn(routing, lob):
    routing.put_lob(lob, CARDS, LIMO)
    wrong = routing.route(lob, "The Hilton hotel at eight tonight")
    routing.correct(wrong.decision_id, "limo_agent")
    routing.put_lob(lob, CARDS, RAIL)

    similar = routing.route(lob, "The Marriott hotel at nine tonight")
    assert (similar.agent, similar.basis.kind) == ("limo_agent", "correction")
    assert "Hilton" not in similar.model_dump_json()
    assert [c.decision_id for c in routing.corrections(lob)] == [wrong.decision_id]
    routing.withdraw_correction(lob, wrong.decision_id)
    assert routing.route(lob, "The Marriott hotel at nine tonight").agent == "hotel_agent"


def test_long_corrections_are_listed_on_shorter_pages(stack, routing, lob):
    routing.put_lob(lob, CARDS, LIMO)
    history = [{"role": "user", "text": "车" * 300}] * 6
    decided = [routing.route(lob, "店" * 1000, history).decision_id for _ in range(32)]
    for decision_id in decided:
        routing.correct(decision_id, "limo_agent")

    assert stack.user("routing").get(f"/api/v1/router/lobs/{lob}/corrections").status_code == 200
    assert [c.decision_id for c in routing.corrections(lob)] == sorted(decided)


def test_the_prompts_parts_are_the_whole_sop_and_the_cards_without_fallbacks(routing, lob):
    routing.put_lob(lob, [*CARDS, Card(name="human", is_builtin=True)], LIMO)
    assert routing.prompt(lob, "skills") == LIMO
    cards = map(json.loads, routing.prompt(lob, "capability_cards").splitlines())
    assert tuple(Card(**card) for card in cards) == CARDS


def test_a_decision_is_recorded_for_its_asker_and_for_editors(stack, routing, lob):
    routing.put_lob(lob, CARDS, LIMO)
    asker, other = stack.user(), stack.user().client.routing
    decision = asker.client.routing.route(lob, SIMILAR)
    [recorded] = routing.decisions(lob)
    assert dict(recorded).items() >= {**dict(decision), "query": SIMILAR}.items()
    assert asker.client.routing.decision(decision.decision_id).account_id == asker.id
    with pytest.raises(NotFound):
        other.decision(decision.decision_id)
    with pytest.raises(Forbidden):
        list(other.decisions(lob))


def test_what_is_said_to_the_assistant_is_kept_from_its_editors(stack):
    routing = stack.user("routing").client.routing
    asker, message = stack.user(), f"What is the taxi limit for {uuid4().hex}?"
    asker.client.assistant.ask(message)
    admin = stack.admin.client.routing
    said = next(d for d in admin.decisions("OFFICE") if d.account_id == asker.id)
    assert asker.client.routing.decision(said.decision_id).query == message

    own = routing.route("OFFICE", "How full were we last night?")
    assert [d.decision_id for d in routing.decisions("OFFICE")] == [own.decision_id]
    assert routing.dry_run("OFFICE", sop()).replayed == 1
    with pytest.raises(NotFound):
        routing.decision(said.decision_id)
    with pytest.raises(NotFound):
        routing.correct(said.decision_id, None)


def test_a_deleted_conversation_takes_its_decisions_with_it(stack):
    asker = stack.user()
    kept, deleted = (
        asker.client.assistant.ask(f"What is the {x} limit?") for x in ("taxi", "meal")
    )
    assert kept.conversation_id != deleted.conversation_id

    def recorded():
        rows = stack.sql(ROUTER, "SELECT query FROM decisions WHERE account_id = %s", asker.id)
        return {row.query for row in rows}

    assert len(recorded()) == 2
    asker.client.assistant.delete_conversation(deleted.conversation_id)
    eventually(lambda: recorded() == {"What is the taxi limit?"})


def test_only_a_person_with_the_role_edits(stack, editor, lob):
    for user in (stack.user(), stack.agent_of(editor)):
        with pytest.raises(Forbidden):
            user.client.routing.put_lob(lob, CARDS)
    with pytest.raises(NotFound, match=f"no LOB {lob}"):
        editor.client.routing.route(lob, "anything")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"agents": []}, "at least 1"),
        ({"agents": [{"name": "a"}, {"name": "A"}]}, "two agents are named"),
        ({"agents": [{"name": "clarify"}]}, "outcomes"),
        ({"agents": [{"name": "a", "exampels": ["hi"]}]}, "exampels"),
        ({"agents": [{"name": "a", "examples": list(map(str, range(3501)))}]}, "limit is 3,500"),
        ({"agents": [{"name": "a"}], "sop": "x" * (MAX_SOP_BYTES + 1)}, "at most 49,152 bytes"),
    ],
)
def test_a_bad_lob_is_refused_with_the_cause(editor, lob, body, cause):
    refused = editor.http.put(f"/router/lobs/{lob}", json=body)
    assert refused.status_code == 422
    assert cause in refused.json()["detail"]


def test_a_new_release_replaces_only_what_no_operator_has_changed():
    def reworded(card, description):
        return card.model_copy(update={"description": description})

    limo, rail, hotel = CARDS
    live = with_defaults(Definition(), DefaultLob(agents=(limo, rail), sop=LIMO))
    live = live.changed(agents=(reworded(limo, "ours"), rail))
    release = DefaultLob(agents=(reworded(limo, "new"), reworded(rail, "new"), hotel), sop=RAIL)

    assert with_defaults(live, release).agents == (
        reworded(limo, "ours"),
        reworded(rail, "new"),
        hotel,
    )
    assert with_defaults(live, release).sop == RAIL
    assert with_defaults(live.changed(sop="ours"), release).sop == "ours"


def test_a_list_of_long_messages_comes_in_shorter_pages(editor, lob):
    routing = editor.client.routing
    routing.put_lob(lob, CARDS, LIMO)
    history = [{"role": "user", "text": "去" * 1000}] * 6
    for _ in range(14):
        body = {"lob": lob, "query": "车" * 1000, "history": history}
        editor.http.post("/router/route", json=body).raise_for_status()

    assert len({decision.decision_id for decision in routing.decisions(lob)}) == 14
