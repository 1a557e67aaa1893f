"""Tasks with steps or a LOB, on any event, and their editing."""

import json
import re
from uuid import uuid4

import lxml.html
import pytest

from counterfoil_contracts.orchestrator.tasks import TaskChanges, TaskPlan
from counterfoil_contracts.refusals import InvalidRequest, NotFound
from orchestrator.hermes.chains import MAX_LENGTH, TaskChain
from tests.support.console import signed_in
from tests.support.expenses import claim_of
from tests.support.waiting import eventually

NEVER = "0 0 29 2 *"
POLICY = [{"tool": "get_expense_policy"}]
THE_CLAIM = [{"tool": "get_expense_claim", "arguments": {"claim_id": "{event.claim_id}"}}]


def runs_of(stack, task):
    return stack.sql("orchestrator", "SELECT id, status FROM runs WHERE task_id = %s", task.id)


def settle(stack, *tasks):
    """Returns once the orchestrator's events are handled, and no firing or run of these is left."""
    busy = """SELECT 1 FROM outbox WHERE subject ~ '(RunEnded|ClaimSubmitted)'
            AND NOT EXISTS (SELECT 1 FROM inbox WHERE inbox.id = outbox.id)
        UNION ALL SELECT 1 FROM tasks WHERE kind = 'FireOn'
        UNION ALL SELECT 1 FROM runs WHERE status = 'running' AND task_id = ANY(%s)"""
    eventually(lambda: not stack.sql("orchestrator", busy, [task.id for task in tasks]))


def test_a_claims_event_reaches_the_steps_of_its_owner_and_of_finance_alone(stack, create_task):
    owner, finance, stranger = stack.user(), stack.user("finance"), stack.user("revenue")
    tasks = [
        create_task(user, event="claim.submitted", steps=THE_CLAIM)
        for user in (owner, finance, stranger)
    ]

    claim = claim_of(owner, submitted=True)
    settle(stack, *tasks)

    assert [len(runs_of(stack, task)) for task in tasks] == [1, 1, 0]
    last = finance.client.tasks.get(tasks[1].id).last_result
    [call] = finance.client.assistant.run(last.run_id).tool_calls
    assert (last.status, call.request_json["claim_id"]) == ("succeeded", str(claim.claim_id))
    assert claim.claim_no in last.answer
    assert stack.user("admin").client.tasks.get(tasks[1].id).last_result.answer is None
    with pytest.raises(NotFound):
        stranger.client.tasks.get(tasks[1].id)


def test_tasks_on_the_end_of_a_run_do_not_start_each_other(stack, create_task):
    user = stack.user()
    tasks = [create_task(user, event="run.ended", steps=POLICY) for _ in range(2)]

    user.client.assistant.ask("", context={"steps": POLICY})
    settle(stack, *tasks)

    assert [len(runs_of(stack, task)) for task in tasks] == [1, 1]


@pytest.mark.long
def test_a_task_does_not_hear_of_what_it_caused_in_another_service(stack, own_inn, create_task):
    clerk = own_inn.clerk
    task = create_task(clerk, event="file.committed", message="make a report for 5 March 2026")

    clerk.client.files.save_html("<p>A note</p>", "note.html")

    saved = "SELECT id FROM outbox WHERE subject ~ 'RevisionCommitted' AND envelope ~ %s"
    [(report,)] = eventually(lambda: stack.sql("artifact-store", saved, str(task.id)))
    eventually(lambda: stack.sql("orchestrator", "SELECT 1 FROM inbox WHERE id = %s", report))
    settle(stack, task)
    assert [run.status for run in runs_of(stack, task)] == ["succeeded"]


def test_a_chain_of_tasks_takes_each_once_and_ends():
    chain = TaskChain.of_party(str(uuid4()))
    for task_id in (uuid4() for _ in range(MAX_LENGTH)):
        assert chain.admits(task_id)
        chain = TaskChain.of_party(chain.party_with(task_id))
        assert not chain.admits(task_id)
    assert not chain.admits(uuid4())


def step(tool, **arguments):
    return {"steps": [{"tool": tool, "arguments": arguments}]}


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"event": "claim.payed", "message": "?"}, "event: .*Did you mean claim.paid"),
        (step("get_expense_polcy"), "steps.0.tool: There is no tool get_expense_polcy"),
        (step("get_expense_claim", claim_id="42"), "steps.0.arguments.claim_id: give an id"),
        (step("get_expense_claim", id="{event.claim_id}"), "steps.0.arguments: id: unknown"),
        (step("get_expense_claim", claim_id="{event.id}"), "fields are claim_id"),
        (step("get_expense_claim", claim_id="0{event.claim_id}"), "whole value"),
        ({"event": None, "cron": NEVER, "message": "{event.total}"}, "has no event"),
        ({"message": "?", "lob": "NO_SUCH_LOB"}, "lob: "),
        ({"steps": POLICY, "routine": "channel_brief"}, "only one of"),
    ],
)
def test_a_task_that_could_only_fail_is_refused_when_it_is_saved(stack, plan, cause):
    refused = stack.admin.http.post("/tasks", json={"name": "A", "event": "claim.paid"} | plan)

    assert refused.status_code == 422
    assert re.search(cause, refused.json()["detail"])


def test_an_edit_changes_what_it_names_and_keeps_the_schedule_in_step(stack, create_task):
    tasks = stack.admin.client.tasks
    task = create_task(stack.user(), cron=NEVER, message="hello", notify_role="qa")

    def edit(**changes):
        return tasks.edit(task.id, TaskChanges(**changes))

    assert edit(cron="30 4 1 1 *", time_zone="UTC").next_at.strftime("%m-%d %R") == "01-01 04:30"
    edited = edit(event="claim.paid", steps=THE_CLAIM)
    assert (edited.cron, edited.next_at, edited.message) == (None, None, "")
    assert (edited.name, edited.notify_role) == (task.name, "qa")
    assert edit(notify_role=None).notify_role is None
    with pytest.raises(InvalidRequest, match="has no event"):
        edit(cron=NEVER)
    paused = stack.admin.http.patch(f"/tasks/{task.id}", json={"active": False}).json()
    assert (paused["active"], paused["event"]) == (False, "claim.paid")


def test_whoever_edits_anothers_task_acts_for_that_account(stack):
    maker, editor = stack.user("admin"), stack.user("admin")
    task = maker.client.tasks.create(TaskPlan(name="A", cron=NEVER, message="hello"))

    assert editor.client.tasks.switch(task.id, active=False).acted_by is None
    edited = editor.client.tasks.edit(task.id, TaskChanges(steps=POLICY))

    assert (edited.account_id, edited.acted_by.id) == (maker.id, editor.id)
    maker.client.tasks.delete(task.id)


def test_the_commands_make_run_and_edit_a_task_with_steps(stack):
    options = ["--event", "day_committed", "--step", "get_expense_policy", "--json"]
    task = json.loads(stack.run("tasks", "create", "Policy", *options).stdout)
    stack.run("tasks", "run", task["id"])
    assert "succeeded" in stack.run("tasks", "show", task["id"]).stdout

    claim = 'get_expense_claim {"claim_id": "{event.claim_id}"}'
    stack.run("tasks", "edit", task["id"], "--event", "claim.paid", "--step", claim)

    assert claim in stack.run("tasks", "show", task["id"]).stdout
    assert "event's fields" in stack.run("tasks", "run", task["id"], check=False).stderr
    stack.run("tasks", "delete", task["id"])


@pytest.mark.parametrize(
    "plan",
    [
        {"event": "claim.paid", "steps": THE_CLAIM, "notify_role": "revenue:A"},
        {"cron": NEVER, "message": "Two\nlines", "lob": "OFFICE", "time_zone": "Japan"},
        {"cron": NEVER, "routine": "channel_brief", "active": False},
    ],
)
def test_saving_a_tasks_form_as_it_is_changes_nothing(stack, create_task, plan):
    task = create_task(stack.user(), **plan)

    with signed_in(stack.url, stack.admin) as browser:
        page = lxml.html.fromstring(browser.get(f"/console/tasks/{task.id}").text)
        [form] = page.find_class("task-form")
        fields = {name: value.removeprefix("\n") for name, value in form.form_values()}
        assert browser.post(form.action, data=fields).status_code == 303

    assert stack.admin.client.tasks.get(task.id) == task
