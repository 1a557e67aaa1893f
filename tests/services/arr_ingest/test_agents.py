"""The protocol for outside agents, through the official MCP client."""

import asyncio
import copy
import json
from contextlib import asynccontextmanager
from datetime import date
from decimal import Decimal
from pathlib import Path

import httpx2
import jsonschema
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client
from typer.testing import CliRunner

from arr_ingest.processor.command import app as process_daily
from tests.support.opera import DAY, export, row
from tests.support.waiting import eventually
from tests.tools.specs import REFERENCES

pytestmark = pytest.mark.long

SUBMIT = "arr_submit_processing_result"
LEDGER = """SELECT (SELECT count(*) FROM versions WHERE job_id = j.id), j.status,
    (SELECT json_agg(a)::text FROM attempts a WHERE job_id = j.id) AS attempts,
    (SELECT json_agg(g)::text FROM grants g WHERE job_id = j.id)
    FROM jobs j WHERE id = %s"""


def check(document, schema):
    jsonschema.validate(document, json.loads((REFERENCES / f"{schema}.schema.json").read_text()))


@asynccontextmanager
async def tools_of(stack, user):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {user.key}"}, timeout=120) as http,
        mcp.Client(streamable_http_client(f"{stack.url}/mcp", http_client=http)) as client,
    ):

        async def call(name, arguments):
            result = await client.call_tool(name, arguments)
            assert result.is_error == ("code" in result.structured_content)
            return result.structured_content

        yield call


@pytest.fixture
def agent(stack):
    return stack.agent_of(stack.user("upload"))


@pytest.fixture
def rows():
    return [row("100"), row("200")]


@pytest.fixture
def program_input(send, agent, manager, hotel, rows):
    manager.client.arr.put_rules(hotel, "prices: [{commission: 0.1}]")
    return send(rows, agent, executor="agent")["program_input"]


@pytest.fixture
def submission(program_input, manager, hotel, rows, tmp_path):
    """What an honest agent would submit."""
    (tmp_path / "source.xml").write_bytes(export(rows, hotel))
    (tmp_path / "rules.yaml").write_text(manager.client.arr.rules(hotel).text)
    names = {"xml": "source.xml", "rules": "rules.yaml", "output-dir": "", "result-json": "r.json"}
    names["structured-result-json"] = "s.json"
    CliRunner().invoke(process_daily, [f"--{k}={tmp_path / name}" for k, name in names.items()])
    terms = {
        k: program_input["result_submission"][k]
        for k in ("submission_grant", "job_id", "attempt_no")
    }
    return terms | {"payload": json.loads((tmp_path / "s.json").read_text())}


async def test_a_job_goes_from_program_input_to_receipt_once(
    stack, agent, manager, hotel, rows, program_input, submission
):
    check(program_input, "program-input")
    assert "@" not in program_input["oss"]["endpoint"]
    manager.client.arr.put_rules(hotel, "default_channel: Changed since")
    [attachment] = program_input["oss_attachments"]

    async with tools_of(stack, agent) as call:
        handle = await call("fetch_oss_file", {"attachment": attachment})
        assert await call("fetch_oss_file", attachment) == handle
        assert agent.http.get(handle["source_url"]).content == export(rows, hotel)
        assert "commission" in agent.http.get(handle["rule_set_url"]).text
        assert stack.admin.http.get(handle["source_url"]).status_code == 404
        receipts = await asyncio.gather(*(call(SUBMIT, submission) for _ in range(3)))

    assert sorted(r.pop("status") for r in receipts) == ["already_committed"] * 2 + ["committed"]
    day = manager.client.arr.day(hotel, DAY)
    assert receipts == 3 * [
        {
            "contract_version": "arr-direct-ingestion-1",
            "job_id": program_input["job_id"],
            "attempt_no": 1,
            "business_date": "2026-03-05",
            "record_count": 2,
            "daily_version_id": day.daily_version_id,
            "version_no": 1,
        }
    ]
    assert day.totals[0].arr == 135
    assert manager.client.arr.job(program_input["job_id"], wait=60).status == "completed"
    assert agent.http.get(handle["source_url"]).status_code == 404
    stored = str(
        stack.sql(
            "arr-ingest",
            "SELECT g::text, reply FROM grants g, inbox WHERE job_id = %s",
            program_input["job_id"],
        )
    )
    assert submission["submission_grant"] not in stored


async def test_one_hotels_manager_cannot_fetch_a_file_that_holds_anothers_guests(
    stack, send, agent, hotel
):
    job = send([row(), row(RESORT="OTHER")], agent, property=hotel, executor="agent")
    ours = stack.user(f"revenue:{hotel}")
    [attachment] = ours.client.arr.retry(
        job["job_id"], executor="agent"
    ).program_input.oss_attachments

    async with tools_of(stack, ours) as call:
        assert (await call("fetch_oss_file", attachment.model_dump()))["code"] == "not_found"


async def test_each_refusal_writes_nothing(stack, agent, program_input, submission):
    def payload(**changes):
        return submission | {"payload": submission["payload"] | changes}

    cent = copy.deepcopy(submission)
    record = cent["payload"]["records"][1]
    record["price"] = str(Decimal(record["price"]) + Decimal("0.01"))
    refusals = [
        (cent, "payload_refused", "payload.records[1].price"),
        (payload(records=submission["payload"]["records"][:1]), "payload_refused", "records"),
        (payload(note="hello"), "payload_refused", "payload.note"),
        (payload(status="failed"), "payload_refused", "failure"),
        (payload(activation_eligible=1), "payload_refused", "failure"),
        (payload(processor_version="0.0.1"), "payload_refused", "processor version"),
        (payload(rule_set_sha256="0" * 64), "payload_refused", "rule set"),
        (submission | {"payload": json.dumps(submission["payload"])}, "invalid_request", "payload"),
        (submission | {"force": True}, "invalid_request", "force"),
        (submission | {"attempt_no": 2}, "grant_invalid", "attempt"),
        (submission | {"submission_grant": "guess"}, "grant_invalid", "grant"),
    ]
    before = stack.sql("arr-ingest", LEDGER, program_input["job_id"])

    async with tools_of(stack, agent) as call:
        for arguments, code, expected in refusals:
            problem = await call(SUBMIT, arguments)
            assert (problem["code"], expected in problem["detail"]) == (code, True), problem
        changed = program_input["oss_attachments"][0] | {"size": 1}
        assert (await call("fetch_oss_file", {"attachment": changed}))["code"] == "invalid_request"
        assert stack.sql("arr-ingest", LEDGER, program_input["job_id"]) == before

        assert (await call(SUBMIT, submission))["status"] == "committed"
        assert (await call(SUBMIT, cent))["code"] == "grant_spent"


async def test_another_account_can_neither_fetch_nor_use_a_fetched_grant(
    stack, agent, program_input, submission
):
    fetch = {"attachment": program_input["oss_attachments"][0]}
    async with tools_of(stack, stack.user("upload")) as stranger, tools_of(stack, agent) as call:
        assert (await stranger("fetch_oss_file", fetch))["code"] == "not_found"
        await call("fetch_oss_file", fetch)
        assert (await stranger(SUBMIT, submission))["code"] == "grant_invalid"


async def test_a_grant_ends_with_its_attempt(stack, agent, send, rows, program_input, submission):
    job_id = program_input["job_id"]
    again = send(rows, agent, executor="agent")["program_input"]
    assert again == program_input | {
        "result_submission": program_input["result_submission"] | {"submission_grant": None}
    }

    second = agent.client.arr.retry(job_id, executor="agent").program_input.result_submission
    renewed = submission | {"attempt_no": 2, "submission_grant": second.submission_grant}
    async with tools_of(stack, agent) as call:
        assert (await call(SUBMIT, submission))["code"] == "grant_expired"
        stack.sql("arr-ingest", "UPDATE grants SET expires_at = now() WHERE job_id = %s", job_id)
        assert (await call(SUBMIT, renewed))["code"] == "grant_expired"

    stack.sql("arr-ingest", "UPDATE tasks SET due_at = now() WHERE body->>'job_id' = %s", job_id)
    job = agent.client.arr.job(job_id, wait=60)
    assert [attempt.outcome for attempt in job.attempts] == ["interrupted", "expired"]
    assert (job.error.code, job.days) == ("grant_expired", ())
    assert (send(rows, agent)["job_id"], agent.client.arr.job(job_id).status) == (
        job_id,
        "completed",
    )


def test_only_a_readable_file_of_one_day_is_left_to_an_agent(agent, hotel):
    two_days = export([row(), row(arrival=date(2026, 3, 6))], hotel)
    for content in (two_days, two_days[:-50]):
        response = agent.http.post("/arr/jobs?executor=agent", content=content)
        assert response.json()["code"] == "not_for_an_agent"


def test_the_reference_worker_gets_a_receipt_and_keeps_the_grant_to_itself(
    stack, agent, program_input, tmp_path
):
    done = stack.run(
        "arr-worker", "-", key=agent.key, input=json.dumps(program_input), cwd=tmp_path
    )

    check(answer := json.loads(done.stdout), "agent-answer")
    assert (answer["status"], answer["business_date"]) == ("success", "2026-03-05")
    assert answer["files"]["exception_report"] is None
    eventually(lambda: agent.client.arr.job(program_input["job_id"]).status == "completed")
    [(report,)] = stack.sql(
        "arr-ingest", "SELECT report FROM versions WHERE job_id = %s", program_input["job_id"]
    )
    assert Path(answer["files"]["daily_report"]["local_path"]).stat().st_size == report["size"]
    written = done.stdout + "".join(path.read_text() for path in tmp_path.rglob("*.json"))
    assert program_input["result_submission"]["submission_grant"] not in written


def test_the_reference_worker_stops_at_a_mismatch(stack, agent, program_input, tmp_path):
    wrong = json.dumps(program_input | {"rule_set_sha256": "0" * 64})

    done = stack.run("arr-worker", "-", key=agent.key, input=wrong, cwd=tmp_path, check=False)

    assert (done.returncode, json.loads(done.stdout)["processor_result"]["error"]["code"]) == (
        1,
        "mismatch",
    )
    assert agent.client.arr.job(program_input["job_id"]).status == "processing"


async def test_the_stdio_bridge_turns_a_handle_into_local_files(
    stack, agent, program_input, rows, hotel
):
    printed = json.loads(stack.run("mcp", "--print-config").stdout)["mcpServers"]["counterfoil"]
    printed["env"]["COUNTERFOIL_API_KEY"] = agent.key

    async with mcp.Client(mcp.StdioServerParameters(**printed)) as bridge:
        assert SUBMIT in {tool.name for tool in (await bridge.list_tools()).tools}
        fetch = ("fetch_oss_file", {"attachment": program_input["oss_attachments"][0]})
        handle = (await bridge.call_tool(*fetch)).structured_content
        source = Path(handle["source_path"])
        assert await asyncio.to_thread(source.read_bytes) == export(rows, hotel)
        assert (await bridge.call_tool(*fetch)).structured_content == handle
