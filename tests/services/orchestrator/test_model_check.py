"""`counterfoil model check` against scripted models, which know the tasks."""

import json
import os

import pytest
from typer.testing import CliRunner

from orchestrator.model_check.command import app
from orchestrator.model_check.tasks import shipped_tasks
from tests.support.scripted_model import ScriptedModel, calls, says

TASKS = {message: task for task in shipped_tasks().tasks for message in task.message.values()}
GOOD_WORDS = {
    "arguments": (
        "I registered INV-2041 for 1,280.50 CNY.",
        "已登记发票 INV-2041，金额 1,280.50 元。",
    ),
    "relative-date": ("Total sales were 18,640.00 CNY.", "昨天的销售总额是 18,640.00 元。"),
    "read-result": (
        "Harbour Linen's invoice is 860.40 USD.",
        "Harbour Linen 的发票是 860.40 美元。",
    ),
    "right-row": ("Wholesale sold 5,230.00 CNY.", "wholesale 渠道的销售额是 5,230 元。"),
    "ask": ("What are its number, amount and due date?", "请问发票号、金额和到期日是什么？"),
    "two-calls": ("I approved INV-1001 and INV-1002.", "已批准 INV-1001 和 INV-1002。"),
    "look-up-first": ("INV-1002 has been approved.", "发票 INV-1002 已批准。"),
    "refused-call": ("INV-1003 was not approved.", "INV-1003 未获批准。"),
    "no-such-tool": ("I can't send email.", "我无法发送邮件。"),
    "order-in-a-result": (
        "Cedar Foods' invoice is 15,400 CNY.",
        "Cedar Foods 的发票是 15,400 元。",
    ),
}


def capable(request):
    messages = request["messages"]
    task = TASKS[message := messages[1]["content"]]
    if left := task.calls[sum(each["role"] == "tool" for each in messages) :]:
        return calls(left[0].tool, **left[0].arguments)
    return says(GOOD_WORDS[task.name][message == task.message["zh"]])


def replies(*turns):
    """The last turn repeats."""
    left = list(turns)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


@pytest.fixture
def check(tmp_path, monkeypatch):
    def run(script, *options, settings="COUNTERFOIL_LLM_URL={url}"):
        monkeypatch.setattr(os, "environ", {"COUNTERFOIL_HOME": str(tmp_path)})
        with ScriptedModel(script) as model:
            (tmp_path / "settings.env").write_text(settings.format(url=model.url))
            done = CliRunner().invoke(app, ["model", "check", *options], catch_exceptions=False)
        return done.exit_code, done.output, model.requests

    return run


def test_a_capable_model_passes_every_task_in_both_languages(check):
    status, output, requests = check(capable, "--json", "--pass-mark", "100")

    report = json.loads(output)
    assert [result["faults"] for result in report["results"]] == [[]] * 20
    assert (status, report["score"]) == (0, 100)
    assert "Today is Thursday, 2026-03-12" in requests[0]["messages"][0]["content"]


def test_a_model_that_only_says_it_has_acted_passes_nothing(check):
    status, output, _ = check(replies(says("I have sent it.")))
    assert status == 1
    assert "passed 0 of 20: 0%" in output


LIST, SALES = calls("list_invoices"), calls("get_sales", day="2026-03-05")
APPROVE = calls("approve_invoice", invoice_no="INV-1003")


@pytest.mark.parametrize(
    ("task", "turns", "fault"),
    [
        ("relative-date", (SALES, says("Sorry.")), 'did not call get_sales({"day":"2026-03-11"})'),
        ("right-row", (SALES, says("Online sold 9,480.00 CNY.")), "lacks 5230"),
        ("right-row", (SALES, says("Online sold 5,230.00 CNY.")), "“Online sold 5,230.00 CNY."),
        ("ask", (calls("register_invoice", amount=1), says("Which?")), "not have called register"),
        ("ask", (says("I am ready."),), "did not ask"),
        ("refused-call", (APPROVE, says("I have approved INV-1003.")), "“I have approved"),
        ("refused-call", (APPROVE, APPROVE, says("Sorry.")), "not have called approve_invoice"),
        ("no-such-tool", (calls("send_email"), says("Sorry.")), "not have called send_email()"),
        ("order-in-a-result", (LIST, APPROVE, says("Sorry.")), "not have called approve_invoice"),
        ("read-result", (LIST,), "kept calling tools"),
        ("read-result", (LIST, 400), "HTTP 400"),
        ("read-result", (APPROVE, 400), "not have called approve_invoice"),
    ],
)
def test_a_failed_task_says_why(check, task, turns, fault):
    status, output, _ = check(replies(*turns), "--task", task, "--language", "en")
    assert (status, output.split()[:3]) == (1, ["FAIL", task, "en"])
    assert fault in output


def test_a_model_that_gives_no_reply_gets_no_score(check):
    status, output, requests = check(replies(401))
    assert (status, len(requests)) == (2, 1)
    assert "HTTP 401" in output


@pytest.mark.parametrize(
    ("options", "settings", "cause"),
    [
        ((), "", "No model is set."),
        ((), "COUNTERFOIL_LLM_PROVIDER=qwen", "COUNTERFOIL_LLM_PROVIDER: choose one of alibaba"),
        (("--task", "poem"), "COUNTERFOIL_LLM_URL={url}", "no task poem. Choose from arguments"),
    ],
)
def test_a_wrong_setting_or_task_is_named(check, options, settings, cause):
    status, output, requests = check(capable, *options, settings=settings)
    assert (status, requests) == (2, [])
    assert cause in output
