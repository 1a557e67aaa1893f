"""The real client against a scripted endpoint. No test here says how good a model's answers are."""

import json

import pytest

from tests.support.runs import calls_of, step
from tests.support.scripted_model import ScriptedModel, calls, says

QUESTION = "What was the ARR on 5 March 2026?"
FIGURES = calls("get_hotel_figures", first="2026-03-05", last="2026-03-05")
TOKENS = 1500  # fifteen of the scripted replies


@pytest.fixture(scope="module")
def model(stack):
    with (
        ScriptedModel() as model,
        stack.restarted_with("orchestrator", LLM_URL=model.url, RUN_TOKENS=TOKENS),
    ):
        yield model


@pytest.fixture
def script(model):
    def script(*turns):
        """A turn may be a function of the last tool result. The last turn repeats."""

        def respond(request):
            messages = request["messages"]
            turn = turns[min(sum(m["role"] == "tool" for m in messages), len(turns) - 1)]
            return turn(json.loads(messages[-1]["content"])) if callable(turn) else turn

        model.script = respond
        model.requests.clear()

    return script


def test_a_grounded_answer_stands_with_its_citations_and_tokens(inn, script):
    script(FIGURES, says("On 5 March it was 239.17 CNY."))

    run = inn.ask(QUESTION)

    assert (run.result.answer, run.result.degraded) == ("On 5 March it was 239.17 CNY.", False)
    assert (len(run.result.citations), run.trace_summary.tokens) == (1, 200)


@pytest.mark.parametrize(
    "turns",
    [(FIGURES, says("It was 241.50 CNY.")), (says("It was 241.50 CNY."),), (503,), (FIGURES,)],
    ids=["misquoted", "invented", "out of order", "endless"],
)
def test_a_model_that_fails_gives_way_to_the_plain_answer(inn, model, script, turns):
    script(*turns)

    run = inn.ask(QUESTION)

    assert (run.status, run.result.degraded) == ("succeeded", True)
    assert "Total: ARR 239.17 CNY" in run.result.answer
    assert len(model.requests) <= 12


@pytest.mark.parametrize("before", [(), (FIGURES,)])
def test_a_model_that_only_claims_to_have_saved_a_file_ends_without_success(inn, script, before):
    script(*before, says("I have saved the report as report.html."))

    run = inn.ask("make me a channel report for March")

    assert (run.status, run.result.files) == ("failed", ())
    assert "No file was saved" in run.result.answer


def test_what_a_model_has_changed_is_told_even_if_it_then_fails(inn, script):
    taxi = {"amount": "35.00", "currency": "CNY", "date": "2026-03-05", "category": "taxi"}
    script(calls("create_expense_claim_draft", lines=[taxi]), 503)

    run = inn.ask(QUESTION)

    [claim] = inn.clerk.client.expenses.claims()
    assert claim.claim_no in run.result.answer


@pytest.mark.usefixtures("sandbox")
def test_a_model_delegates_a_report_to_a_child(inn, script):
    code = "import json; open('r.html', 'w').write(json.load(open('/tmp/results.json'))[0]['tool'])"
    steps = [step("run_python", code=code), step("export_file", path="r.html", fileName="r.html")]
    script(
        FIGURES,
        lambda read: calls("start_child_run", steps=steps, results=[read["id"]], budget=2),
        says("Here it is."),
    )

    [file] = inn.ask("make me a channel report for March").result.files

    assert inn.clerk.get(file.download_url).text == "get_hotel_figures"


def test_a_child_spends_its_parents_tokens(inn, model, script):
    script(FIGURES)
    endless = model.script
    delegate = calls("start_child_run", message=QUESTION, budget=15)
    model.script = lambda request: (
        endless(request) if request["messages"][1]["content"] == QUESTION else delegate
    )

    run = inn.ask("What was the ARR on 4 March 2026?")

    assert (len(model.requests), run.trace_summary.tokens) == (15, TOKENS)


def test_a_model_can_neither_confirm_nor_call_what_the_account_may_not(stack, inn, model, script):
    script(calls("put_rule_set", property=inn.name, text="{}"), says("Done."))
    visitor = stack.user()

    assert inn.ask(QUESTION).requires_confirmation
    run = visitor.client.assistant.ask("do the usual thing")

    assert (run.status, calls_of(visitor, run)) == ("blocked", [])
    assert "put_rule_set" not in json.dumps(model.requests[-1]["tools"])
    assert inn.clerk.client.arr.rules(inn.name).version_no == 1


def test_a_guests_name_does_not_reach_the_model(inn, model, script):
    number = inn.cancelled["CONFIRMATION_NO"]
    script(calls("find_reservations", number=number), says("It was cancelled."))

    inn.ask(f"Why was {number} left out?")

    assert "CXL" in model.requests[-1]["messages"][-1]["content"]
    assert "Unmistakable" not in json.dumps(model.requests)
