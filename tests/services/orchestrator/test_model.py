"""The real client against a scripted endpoint. No test here says how good a model's answers are."""

import json

import pytest

from tests.support.runs import calls_of, step
from tests.support.scripted_model import ScriptedModel, calls, cut_off, says, together
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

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
            replies = sum(message["role"] == "assistant" for message in messages)
            turn = turns[min(replies, len(turns) - 1)]
            return turn(json.loads(messages[-1]["content"])) if callable(turn) else turn

        model.script = respond
        model.requests.clear()

    return script


def test_a_grounded_answer_stands_with_its_citations_and_tokens(inn, script):
    script(FIGURES, says("On 5 March it was 239.17 CNY."))

    run = inn.ask(QUESTION)

    assert run.result.answer == "Nothing was changed.\n\nOn 5 March it was 239.17 CNY."
    assert (run.result.model_words, run.result.degraded) == ("On 5 March it was 239.17 CNY.", False)
    assert (len(run.result.citations), run.trace_summary.tokens) == (1, 200)


@pytest.mark.parametrize(
    "turns",
    [
        (FIGURES, says("It was 241.50 CNY.")),
        (says("It was 241.50 CNY."),),
        (FIGURES, says("Expedia's ARR was 310.00 CNY.")),
        (FIGURES, says("Expedia's ARR was 455.00 USD.")),
        (FIGURES, says("Done: I have approved the invoice and paid the vendor.")),
        (FIGURES, cut_off("On 5 March it was 239.17 CNY, unless")),
        (400,),
        (FIGURES,),
    ],
    ids=["misquoted", "invented", "channel", "currency", "action", "cut off", "error", "endless"],
)
def test_a_model_that_fails_gives_way_to_the_plain_answer(inn, model, script, turns):
    script(*turns)

    run = inn.ask(QUESTION)

    assert (run.status, run.result.degraded, run.result.model_words) == ("succeeded", True, None)
    assert run.result.answer.startswith("Nothing was changed.")
    assert "Net ARR 239.17 CNY" in run.result.answer
    assert len(model.requests) <= 12


def test_a_claim_without_a_receipt_goes_back_to_the_model_once(stack, model, script):
    claim = "Done: I have approved the invoice and paid the vendor."
    script(calls("list_expense_claims"), says(claim))
    user = stack.user()

    run = user.client.assistant.ask("do the usual thing")

    assert (run.status, run.result.degraded, run.result.effects) == ("blocked", True, ())
    assert "paid the vendor" not in run.result.model_dump_json()
    assert len(model.requests) == 3
    assert "paid the vendor" in model.requests[-1]["messages"][-1]["content"]
    held_back = user.client.assistant.run(run.run_id).model_calls
    assert [bool(call.objections) for call in held_back] == [False, True, True]


def test_a_corrected_answer_stands(inn, script):
    script(FIGURES, says("Expedia's ARR was 310.00 CNY."), says("Expedia's ARR was 455.00 CNY."))

    result = inn.ask(QUESTION).result

    assert (result.model_words, result.degraded) == ("Expedia's ARR was 455.00 CNY.", False)


def test_a_tasks_notification_marks_the_models_words(stack, own_inn, script):
    script(FIGURES, says("It was 239.17 CNY."))
    clerk = own_inn.clerk

    stack.admin.client.assistant.ask(QUESTION, source="schedule", user_id=clerk.id)

    [told] = eventually(lambda: clerk.http.get("/inbox").json()["items"])
    assert told["body"].endswith("In the words of the language model: It was 239.17 CNY.")


def test_the_providers_error_is_in_the_trace(inn, script):
    script(401)

    [call] = inn.clerk.client.assistant.run(inn.ask(QUESTION).run_id).model_calls

    assert "401" in call.error


def test_a_models_question_blocks_the_run_and_its_answer_comes_back(inn, model, script):
    script(says("Which day do you mean?"), FIGURES, says("It was 239.17 CNY."))

    asked = inn.ask("What was the ARR?")
    answered = inn.ask("5 March", after=asked)

    assert (asked.status, asked.result.model_words) == ("blocked", "Which day do you mean?")
    assert (asked.result.degraded, answered.result.model_words) == (False, "It was 239.17 CNY.")


@pytest.mark.parametrize("second", ["approve", "reject"])
def test_a_model_that_asks_for_two_risky_calls_gets_both_results(
    stack, hotel, model, script, second
):
    puts = [calls("put_rule_set", property=f"{hotel}{n}", text="{}") for n in "AB"]
    script(together(*puts, calls("get_rule_set", property=f"{hotel}A")), says("See above."))
    assistant = stack.user("revenue").client.assistant
    run = assistant.ask("do the usual thing")
    one, two = run.confirmations

    halfway = assistant.decide(two.id, second)
    assert (halfway.status, halfway.confirmations, len(model.requests)) == ("blocked", (one,), 1)
    run = assistant.decide(one.id, "approve")

    assert (run.status, run.result.model_words, len(model.requests)) == (
        "succeeded",
        "See above.",
        2,
    )
    told = [json.loads(message["content"]) for message in model.requests[-1]["messages"][-3:]]
    assert ["error" in each for each in told] == [False, second == "reject", False]
    assert told[2]["output"]["property"] == f"{hotel}A", "the read waited for the write before it"
    assert len(run.result.effects) == (2 if second == "approve" else 1)
    assert ("What was not done" in run.result.answer) == (second == "reject")


def answer_in_a_chat_client(stack, user, message):
    body = {"model": "counterfoil", "messages": [{"role": "user", "content": message}]}
    completion = user.http.post(f"{stack.url}/v1/chat/completions", json=body).json()
    return completion["choices"][0]["message"]["content"]


def test_a_chat_client_gets_the_statement_and_then_the_models_words_quoted(stack, inn, script):
    script(FIGURES, says("It was **239.17 CNY**."))

    assert answer_in_a_chat_client(stack, inn.clerk, QUESTION).split("\n\n")[:3] == [
        "Nothing was changed.",
        "**In the words of the language model**",
        "> It was **239.17 CNY**.",
    ]


def test_a_chat_client_gets_a_link_for_each_risky_call(stack, hotel, script):
    script(together(*(calls("put_rule_set", property=f"{hotel}{n}", text="{}") for n in "AB")))

    answer = answer_in_a_chat_client(stack, user := stack.user("revenue"), "do the usual thing")

    links = [f"({stack.url}{asked.url})" for asked in user.client.assistant.confirmations()]
    assert [link in answer for link in links] == [True, True]


def test_a_refused_proposal_keeps_the_run_from_succeeding_but_not_from_going_on(
    stack, hotel, script
):
    theirs, own = (calls("put_rule_set", property=p, text="{}") for p in (f"{hotel}X", hotel))
    script(together(theirs, own), says("One of the two was refused."))
    assistant = stack.user(f"revenue:{hotel}").client.assistant

    run = assistant.decide(assistant.ask("do the usual thing").confirmation.id, "approve")

    assert (run.status, len(run.result.effects)) == ("blocked", 1)
    assert len(assistant.run(run.run_id).model_calls) > 1


def test_confirmations_whose_conversation_is_deleted_still_tell_the_truth(stack, hotel, script):
    script(together(*(calls("put_rule_set", property=f"{hotel}{n}", text="{}") for n in "AB")))
    assistant = stack.user("revenue").client.assistant
    one, two = assistant.ask("do the usual thing").confirmations
    assistant.delete_conversations()

    assert assistant.decide(one.id, "approve").status == "blocked"
    assert assistant.decide(two.id, "reject").result.answer.startswith("What was changed:")


@pytest.mark.usefixtures("sandbox")
@pytest.mark.parametrize(("figure", "stands"), [("4711", False), ("7 * 673", True)])
def test_a_figure_that_a_model_types_into_its_code_proves_nothing(inn, script, figure, stands):
    code = f"print('Expedia revenue', {figure}, 'CNY')"
    script(calls("run_python", code=code), says("Expedia's revenue was 4,711 CNY."))

    assert bool(inn.ask(QUESTION).result.model_words) == stands


def test_a_rejected_call_is_not_asked_for_again(stack, hotel, script):
    put = calls("put_rule_set", property=hotel, text="{}")
    script(put, put, says("I have put the rules live."))
    assistant = stack.user("revenue").client.assistant

    run = assistant.decide(assistant.ask("do the usual thing").confirmation.id, "reject")

    assert (run.status, run.requires_confirmation, run.result.model_words) == (
        "blocked",
        False,
        None,
    )


@pytest.mark.parametrize("message", [QUESTION, "make me a report for March", "do the usual thing"])
def test_a_turns_tools_take_under_8000_characters(stack, model, script, message):
    script(400)

    stack.admin.client.assistant.ask(message)

    [request] = model.requests
    offered = {tool["function"]["name"] for tool in request["tools"]}
    assert len(json.dumps(request["tools"])) < 8000
    if "usual" not in message:
        assert "get_hotel_figures" in offered
        assert "approve_expense_claim" not in offered


@pytest.mark.parametrize("before", [(), (FIGURES,)])
def test_a_file_that_a_model_only_claims_to_have_saved_is_made_without_it(inn, script, before):
    script(*before, says("I have saved the report as report.html."))

    run = inn.ask("make me a channel report for March")

    assert (run.status, len(run.result.files), run.result.degraded) == ("succeeded", 1, True)
    assert "report.html" not in run.result.answer


def test_what_a_model_has_changed_is_told_even_if_it_then_fails(inn, script):
    taxi = {"amount": "35.00", "currency": "CNY", "date": "2026-03-05", "category": "taxi"}
    script(calls("create_expense_claim_draft", lines=[taxi]), 400)

    run = inn.ask(QUESTION)

    [claim] = inn.clerk.client.expenses.claims()
    assert (run.status, claim.claim_no in run.result.answer) == ("failed", True)
    assert [effect.tool for effect in run.result.effects] == ["create_expense_claim_draft"]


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
