import pytest

from counterfoil_contracts.refusals import Forbidden, NotFound

QUESTION = "What was the ARR by channel on 5 March 2026?"


def test_the_same_sentence_goes_to_another_agent_from_another_source(stack, inn):
    def agent(source):
        run = stack.admin.client.assistant.ask(QUESTION, source=source, user_id=inn.clerk.id)
        return run.selected_agent, run.status

    assert agent("user_message") == ("user_agent", "succeeded")
    assert agent("schedule") == agent("event") == ("hermes", "succeeded")


def test_only_admin_speaks_for_another_account_or_source(stack, inn):
    assistant = stack.user().client.assistant

    with pytest.raises(Forbidden):
        assistant.ask(QUESTION, user_id=inn.clerk.id)
    with pytest.raises(Forbidden):
        assistant.ask(QUESTION, source="schedule")


def test_the_trace_shows_the_parse_the_route_and_each_call_to_its_owner_alone(stack, inn):
    run = inn.ask(QUESTION)

    trace = inn.clerk.client.assistant.run(run.run_id)

    assert (trace.semantic_parse.scenario, trace.semantic_parse.intent) == ("hotel", "query")
    assert trace.route_json.router["agent"] == "hotel"
    call = trace.tool_calls[-1]
    assert (call.tool_name, call.request_json["first"]) == ("query_hotel_figures", "2026-03-05")
    assert call.response_json["totals"][0]["arr"] == "239.17"
    assert stack.user("revenue").http.get(f"/agent-runs/{run.run_id}").status_code == 404


def test_a_disabled_capability_is_named_in_the_answer_and_in_the_route(stack, inn):
    stack.admin.client.capabilities.review("export_file", active=False)
    try:
        run = inn.ask("make me a channel report for March")
    finally:
        stack.admin.client.capabilities.review("export_file", active=True)

    assert (run.status, run.trace_summary.tool_count) == ("failed", 0)
    assert "export_file is disabled" in run.result.answer
    filtered = inn.clerk.client.assistant.run(run.run_id).route_json.filtered
    assert {each.name: each.reason for each in filtered}["export_file"] == "export_file is disabled"


def test_a_repeated_request_is_the_same_run(inn, hotel):
    def post():
        headers = {"Idempotency-Key": hotel}
        return inn.clerk.http.post("/orchestrator/run", json={"message": QUESTION}, headers=headers)

    assert post().json()["run_id"] == post().json()["run_id"]


def test_a_conversation_is_resumed_and_deleted_by_its_owner_alone(stack):
    assistant = stack.user().client.assistant
    first = assistant.ask("an unmistakable remark")
    assistant.ask("another", conversation_id=first.conversation_id)

    assert [e.message for e in assistant.conversation().exchanges] == [
        "an unmistakable remark",
        "another",
    ]
    with pytest.raises(NotFound):
        stack.user().client.assistant.ask("hello", conversation_id=first.conversation_id)

    assistant.delete_conversations()

    assert list(assistant.conversations()) == []
    assert "unmistakable" not in assistant.run(first.run_id).model_dump_json()
    assert assistant.run(first.run_id).semantic_parse is None


def test_an_idempotency_key_is_not_taken_for_a_run_with_another_context(stack):
    user, key = stack.user(), {"Idempotency-Key": "once"}

    def status(property):
        request = {"message": "Hello", "context_json": {"property": property}}
        return user.http.post("/orchestrator/run", json=request, headers=key).status_code

    assert [status("H1"), status("H1"), status("H2")] == [200, 200, 422]


def test_a_wrong_value_for_a_key_that_a_skill_reads_is_refused(stack):
    request = {"message": "Submit it", "context_json": {"claim_id": "the last one"}}

    refused = stack.user().http.post("/orchestrator/run", json=request)

    assert refused.status_code == 422
    assert [error["field"] for error in refused.json()["errors"]] == ["context_json.claim_id"]
