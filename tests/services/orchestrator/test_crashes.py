"""Several runs are held, each at a different write to the ledger, and then cut off."""

import os
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

import pytest
from psycopg.errors import LockNotAvailable

from counterfoil import Client
from counterfoil_contracts.orchestrator.calls import ToolFailed
from tests.support.runs import calls_of, run_steps, step
from tests.support.scripted_model import ScriptedModel, calls, says
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

LOCK = 7007
STALL = f"""
CREATE TABLE stalls (account_id uuid, at text);
CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    new_row json := row_to_json(NEW);
    subject text := coalesce(new_row->>'tool_name', 'model ' || (new_row->>'number'), 'run');
BEGIN
    PERFORM pg_advisory_xact_lock_shared({LOCK}) FROM stalls JOIN runs USING (account_id)
    WHERE runs.id = coalesce(new_row->>'run_id', new_row->>'id')::uuid
        AND at = concat_ws(' ', subject, new_row->>'status');
    RETURN NEW;
END $$;
CREATE TRIGGER stall BEFORE INSERT OR UPDATE ON tool_calls FOR EACH ROW EXECUTE FUNCTION stall();
CREATE TRIGGER stall BEFORE INSERT ON model_calls FOR EACH ROW EXECUTE FUNCTION stall();
CREATE TRIGGER stall BEFORE UPDATE ON runs FOR EACH ROW EXECUTE FUNCTION stall();
"""
STALLED = f"SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND objid = {LOCK} AND NOT granted"


def kill(stack):
    stack.kill("orchestrator")


def disconnect(stack):
    stack.sql("orchestrator", f"SELECT pg_terminate_backend(pid) FROM ({STALLED}) AS stalled")


def stop_the_gateway(stack):
    os.kill(pid := stack.pid("download-gateway"), signal.SIGKILL)
    eventually(lambda: stack.pid("download-gateway") not in (None, pid))
    time.sleep(0.5)  # after which a run's copy of the roles is stale


def dropped(ledger):
    """The runs that go on lock the tables in another order, so this gives way before a deadlock."""
    with suppress(LockNotAvailable):
        return ledger.execute("DROP FUNCTION stall CASCADE; DROP TABLE stalls")
    return None


@contextmanager
def cut_off_at(stack, stalls, how=kill):
    """`stalls` has a user for each row and status to be written. The block starts their runs."""
    with stack.connect("orchestrator") as ledger:
        ledger.execute(STALL)
        try:
            ledger.execute("SELECT pg_advisory_lock(%s)", [LOCK])
            for at, user in stalls.items():
                ledger.execute("INSERT INTO stalls VALUES (%s, %s)", [user.id, at])
            yield
            eventually(lambda: len(ledger.execute(STALLED).fetchall()) == len(stalls))
            ledger.execute("DELETE FROM stalls")
            how(stack)
        finally:
            ledger.execute("SELECT pg_advisory_unlock_all()")
            ledger.execute("SET lock_timeout = '200ms'")
            eventually(lambda: dropped(ledger))


def start(user, **request):
    return user.http.post("/orchestrator/run", params={"wait": 0}, json=request).json()["run_id"]


def approve(stack, user, run):
    with Client(stack.url, user.key, retries=20) as patient:
        return patient.assistant.decide(run.confirmation.id, "approve")


@pytest.mark.parametrize("how", [kill, disconnect])
def test_a_report_is_made_once_wherever_its_run_is_cut_off(stack, inn, how):
    tools = ("list_hotel_properties", "get_hotel_figures", "export_file")
    writes = [f"{tool} {status}" for tool in tools for status in ("running", "succeeded")]
    writes += ["run running", "run succeeded"]
    stalls = {at: stack.user(f"revenue:{inn.name}") for at in writes}

    with cut_off_at(stack, stalls, how):
        ids = [start(user, message="make me a report for March 2026") for user in stalls.values()]

    for user, id in zip(stalls.values(), ids, strict=True):
        run = user.client.assistant.run(id, wait=60)
        assert run.status == "succeeded", run.result.answer
        assert [call.status for call in run.tool_calls] == ["succeeded"] * 4
        assert [f.sha256 for f in user.client.files.list()] == [f.sha256 for f in run.result.files]


@pytest.mark.usefixtures("sandbox")
def test_a_child_and_its_python_run_once_wherever_they_are_killed(stack):
    writes = ("run_python running", "run_python succeeded", "export_file succeeded")
    stalls = {at: stack.user() for at in (*writes, "run succeeded", "start_child_run succeeded")}
    code = "open('a.txt', 'a').write('once')"
    steps = [step("run_python", code=code), step("export_file", path="a.txt", fileName="a.txt")]
    context = {"steps": [step("start_child_run", steps=steps)]}

    with cut_off_at(stack, stalls):
        ids = [start(user, context_json=context) for user in stalls.values()]

    for user, id in zip(stalls.values(), ids, strict=True):
        run = user.client.assistant.run(id, wait=60)
        [file] = user.client.files.list()
        assert user.get(file.download_url).text == "once"
        assert (run.trace_summary.budget.used, run.trace_summary.budget.reserved) == (3, 0)
        assert [each.status for each in user.client.assistant.runs()] == ["succeeded"] * 2


def test_an_approved_action_is_not_repeated_after_a_kill(stack, hotel, till):
    till.register(stack)
    writes = (
        "put_rule_set succeeded",
        "run succeeded",
        f"{till.pay} running",
        f"{till.pay} succeeded",
    )
    stalls = {at: stack.user("revenue") for at in writes}
    actions = [step("put_rule_set", property=f"{hotel}{n}", text="{}") for n in (0, 1)]
    actions += [step(till.pay, amount=n) for n in (2, 3)]
    users = list(stalls.values())
    runs = [run_steps(user, action) for user, action in zip(users, actions, strict=True)]

    with ThreadPoolExecutor(4) as pool, cut_off_at(stack, stalls):
        decided = pool.map(partial(approve, stack), users, runs)

    assert [run.status for run in decided] == ["succeeded"] * 3 + ["failed"]
    for n in (0, 1):
        assert len(list(users[n].client.arr.rule_versions(f"{hotel}{n}"))) == 1
    assert calls_of(users[3], runs[3]) == [(till.pay, "unknown")]
    assert till.paid == [{"amount": 3}, {"amount": 2}], "an unrecorded approval is not spent"


def test_a_write_that_was_cut_off_stays_unknown_if_its_permission_ends_meanwhile(stack, till):
    till.register(stack)
    user = stack.user()
    run = run_steps(user, step(till.pay, amount=1))

    with ThreadPoolExecutor() as pool, cut_off_at(stack, {f"{till.pay} succeeded": user}):
        pool.submit(approve, stack, user, run)
        eventually(lambda: till.paid)
        stack.admin.http.patch(
            f"/capabilities/{till.pay}", json={"role": "finance"}
        ).raise_for_status()

    ended = user.client.assistant.run(run.run_id, wait=60)
    assert [(effect.tool, effect.status) for effect in ended.result.effects] == [
        (till.pay, "unknown")
    ]
    assert "may or may not have taken effect" in ended.result.answer


@pytest.mark.parametrize("how", [kill, disconnect])
def test_no_recorded_model_call_and_no_write_is_repeated(stack, how):
    write, read = "export_file", "list_expense_claims"
    places = [f"{write} running", f"{write} succeeded", f"{read} succeeded", "run succeeded"]
    places += ["model 0", "model 1", "model 2"]
    stalls = {at: stack.user() for at in places}
    asked = Counter()

    def script(request):
        """Asked twice, it would word its write differently."""
        at = places[request["messages"][1]["content"].count("!")]
        number = sum(message["role"] == "assistant" for message in request["messages"])
        asked[at, number] += 1
        save = calls(write, fileName="note.html", html=f"<p>Version {asked.total()}</p>")
        return [save, calls(read), says("See above.")][number]

    with ScriptedModel(script) as model, stack.restarted_with("orchestrator", LLM_URL=model.url):
        with cut_off_at(stack, stalls, how):
            ids = [
                start(stalls[at], message="do the usual thing" + "!" * n)
                for n, at in enumerate(places)
            ]

        for user, id in zip(stalls.values(), ids, strict=True):
            run = user.client.assistant.run(id, wait=60)
            assert (run.status, run.result.model_words) == ("succeeded", "See above.")
            assert (len(list(user.client.files.list())), run.trace_summary.tokens) == (1, 300)
    unrecorded = {(f"model {number}", number) for number in range(3)}
    assert {call for call, times in asked.items() if times > 1} == unrecorded


def test_a_tool_waits_for_a_service_that_is_starting_again(stack, inn):
    user = stack.user(f"revenue:{inn.name}")
    for service in ("arr-ingest", "artifact-store"):
        os.kill(stack.pid(service), signal.SIGKILL)

    run = user.client.assistant.run(start(user, message="make me a report for March 2026"), wait=60)

    assert run.status == "succeeded", run.result.answer
    assert [f.sha256 for f in user.client.files.list()] == [f.sha256 for f in run.result.files]


def test_a_run_outlasts_an_outage_between_two_of_its_calls(stack):
    """Before a later call, it asks the gateway for the account's roles again."""
    user, tool = stack.user(), "list_expense_claims"
    script = [calls(tool), calls(tool), says("See above.")]

    with (
        ScriptedModel(lambda _: script.pop(0)) as model,
        stack.restarted_with("orchestrator", LLM_URL=model.url, OUTAGE_SECONDS="60"),
    ):
        with cut_off_at(stack, {"model 1": user}, stop_the_gateway):
            id = start(user, message="do the usual thing")
        eventually(stack.ready)
        run = user.client.assistant.run(id, wait=60)

    assert run.status == "succeeded", run.result.answer
    assert [call.status for call in run.tool_calls] == ["succeeded"] * 2


def test_a_run_waits_for_the_gateway_when_it_starts_again(stack):
    user, steps = stack.user(), [step("list_expense_claims")]

    def disconnect_without_a_gateway(stack):
        with stack.stopped("download-gateway"):
            disconnect(stack)
            time.sleep(5)  # longer than the delays between all of its tries

    with cut_off_at(stack, {"run running": user}, disconnect_without_a_gateway):
        id = start(user, context_json={"steps": steps})

    assert user.client.assistant.run(id, wait=60).status == "succeeded"


def test_a_write_that_was_cut_off_stays_unknown_if_its_service_is_down_meanwhile(stack):
    user, save = stack.user(), step("export_file", fileName="note.html", html="<p>Note</p>")

    def disconnect_without_a_store(stack):
        with stack.stopped("artifact-store"):
            disconnect(stack)
            ended = "SELECT 1 FROM runs WHERE id = %s AND status <> 'running'"
            eventually(lambda: stack.sql("orchestrator", ended, id))

    with (
        stack.restarted_with("orchestrator", OUTAGE_SECONDS="0"),
        cut_off_at(stack, {"export_file succeeded": user}, disconnect_without_a_store),
    ):
        id = start(user, context_json={"steps": [save]})

    assert [call.status for call in user.client.assistant.run(id).tool_calls] == ["unknown"]


def test_a_call_that_an_outage_has_ended_is_not_one_to_repeat(stack):
    with stack.restarted_with("orchestrator", OUTAGE_SECONDS="0"):
        os.kill(stack.pid("arr-ingest"), signal.SIGKILL)
        with pytest.raises(ToolFailed, match="arr-ingest is not running"):
            stack.admin.client.capabilities.call("list_hotel_properties", {})
