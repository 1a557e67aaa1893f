import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from counterfoil_contracts.orchestrator.capabilities import McpServer, Registration
from tests.support.runs import calls_of, run_steps, step
from tests.support.waiting import eventually


def test_a_real_server_is_called_over_stdio_and_traced(stack, collector, hotel):
    registry, user, tool = stack.admin.client.capabilities, stack.user(), f"{hotel}__convert_time"
    registry.register(hotel, Registration(mcp_server=McpServer(command=["mcp-server-time"])))
    registry.review(tool, level="read")

    noon = step(tool, source_timezone="UTC", time="12:00", target_timezone="Asia/Shanghai")
    with user.client.trace():
        run = run_steps(user, noon)
    registry.remove(hotel)

    assert "T20:00:00+08:00" in run.result.answer
    [call] = user.client.assistant.run(run.run_id).tool_calls
    assert (call.tool_type, call.status, call.request_json) == (
        "mcp",
        "succeeded",
        noon["arguments"],
    )
    spans = {f"execute_tool {tool}", "invoke_agent user_agent"}
    eventually(lambda: spans <= {s.name for s in collector.trace(run.trace_summary.trace_id)})


def test_a_new_tool_waits_whatever_it_hints_and_pays_what_was_approved(stack, till):
    till.register(stack)
    user = stack.user()
    first = run_steps(user, step(till.pay, amount=10))
    run_steps(user, step(till.pay, amount=9000), conversation_id=first.conversation_id)
    assert (first.permission_level, till.paid) == ("approval_required", [])

    assert user.client.assistant.decide(first.confirmation.id, "approve").status == "succeeded"

    assert till.paid == [{"amount": 10}]


def test_a_tool_that_has_changed_needs_a_new_review(stack, till):
    till.register(stack)
    stack.admin.client.capabilities.review(till.pay, level="read")
    assert till.register(stack).json()["items"][-1]["level"] == "read"

    till.description = "Pays more."

    assert till.register(stack).json()["items"][-1]["level"] == "approval_required"


def test_a_tool_that_has_changed_stays_disabled_and_keeps_its_role(stack, till):
    till.register(stack)
    stack.admin.client.capabilities.review(till.pay, active=False, role="finance")

    till.description = "Pays more."

    tool = till.register(stack).json()["items"][-1]
    assert (tool["description"], tool["active"], tool["role"]) == ("Pays more.", False, "finance")


def test_a_call_that_the_server_rejects_has_failed_and_says_why(stack, till):
    till.register(stack)
    stack.admin.client.capabilities.review(till.pay, level="draft_write")

    run = run_steps(user := stack.user(), step(till.pay, amount=-1))

    assert calls_of(user, run) == [(till.pay, "failed")]
    assert "No negative amounts." in run.result.answer


def test_a_disabled_server_is_never_contacted(stack, till):
    user, registry = stack.user(), stack.admin.client.capabilities
    till.register(stack, active=False)
    assert till.requests == []
    till.register(stack)
    waiting = run_steps(user, step(till.pay))
    registry.review(till.name, active=False)
    contacts = len(till.requests)

    runs = (
        run_steps(user, step(till.pay)),
        user.client.assistant.decide(waiting.confirmation.id, "approve"),
    )

    assert all(f"{till.name} is disabled" in run.result.answer for run in runs)
    assert till.pay not in [tool.name for tool in user.client.capabilities.tools()]
    assert len(till.requests) == contacts


def test_a_slow_server_gives_a_degraded_answer_and_its_write_is_not_repeated(stack, till):
    till.register(stack, timeout_seconds=1)
    user = stack.user()
    till.is_open.clear()

    for level, status in (("read", "failed"), ("draft_write", "unknown")):
        stack.admin.client.capabilities.review(till.pay, level=level)
        run = run_steps(user, step(till.pay, level=level))

        assert (run.status, run.result.degraded) == ("failed", True)
        assert "did not answer in 1 s" in run.result.answer
        assert calls_of(user, run) == [(till.pay, status)]
    assert till.paid.count({"level": "draft_write"}) == 1


def test_a_write_whose_result_cannot_be_recorded_is_unknown(stack, till):
    till.register(stack)
    user = stack.user()
    check = f"CHECK (tool_name <> '{till.pay}' OR status <> 'succeeded')"
    stack.sql("orchestrator", f"ALTER TABLE tool_calls ADD CONSTRAINT unrecordable {check}")
    try:
        for level, status in (("read", "failed"), ("draft_write", "unknown")):
            stack.admin.client.capabilities.review(till.pay, level=level)
            run = run_steps(user, step(till.pay, level=level))

            assert calls_of(user, run) == [(till.pay, status)]
    finally:
        stack.sql("orchestrator", "ALTER TABLE tool_calls DROP CONSTRAINT unrecordable")
    assert till.paid.count({"level": "draft_write"}) == 1


def test_a_dead_server_gives_a_degraded_answer(stack, till):
    till.register(stack)
    stack.admin.client.capabilities.review(till.pay, level="read")
    till.__exit__()

    run = run_steps(stack.user(), step(till.pay))

    assert (run.status, run.result.degraded) == ("failed", True)
    assert f"{till.name} is out of reach" in run.result.answer


async def test_an_outside_agents_export_carries_what_it_has_read(stack, inn):
    headers = {"X-API-Key": stack.agent_of(inn.clerk).key}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120) as http,
        mcp.Client(streamable_http_client(f"{stack.url}/mcp", http_client=http)) as client,
    ):
        day = {"first": "2026-03-05", "last": "2026-03-05"}
        read = (await client.call_tool("get_hotel_figures", day)).structured_content
        page = {"html": "<p>239.17</p>", "fileName": "retyped.html"}
        file = (await client.call_tool("export_file", page)).structured_content
        risky = await client.call_tool("put_rule_set", {"property": inn.name, "text": "{}"})

    assert file["agent_run_id"] == read["agent_run_id"]
    origins = inn.clerk.client.files.receipt(file["artifact_id"], 1).origins
    assert read["items"][0]["days"][0]["origin"]["receipt_id"] in [o.receipt_id for o in origins]
    assert risky.structured_content["code"] == "confirmation_required"
