"""Which language a run answers in, and a notification is read in."""

from tests.support.runs import run_steps, step
from tests.support.waiting import eventually

CHINESE = {"Accept-Language": "zh-CN"}
NOT_UNDERSTOOD = {"en": "I am not sure what you need.", "zh": "我不太确定你的需求。"}


def answer_to(user, message, headers=None, **body):
    request = {"message": message, **body}
    run = user.http.post("/orchestrator/run", json=request, headers=headers).json()
    return run["result"]["answer"], run["conversation_id"]


def choose(user, language):
    chosen = user.http.put("/inbox/preferences", json={"language": language})
    assert chosen.is_success, chosen.text


def test_an_answer_is_in_the_language_of_the_message_whatever_the_header_says(stack):
    user = stack.user()

    assert answer_to(user, "讲个笑话")[0].startswith(NOT_UNDERSTOOD["zh"])
    assert answer_to(user, "Tell me a joke", CHINESE)[0].startswith(NOT_UNDERSTOOD["en"])


def test_a_message_without_words_keeps_the_conversations_language_or_else_the_browsers(stack):
    user = stack.user()
    _, conversation = answer_to(user, "讲个笑话")

    assert answer_to(user, "???", conversation_id=conversation)[0].startswith(NOT_UNDERSTOOD["zh"])
    assert answer_to(user, "???", CHINESE)[0].startswith(NOT_UNDERSTOOD["zh"])
    assert answer_to(user, "???")[0].startswith(NOT_UNDERSTOOD["en"])


def test_the_accounts_choice_comes_first(stack):
    user = stack.user()
    choose(user, "zh")

    answer, conversation = answer_to(user, "Tell me a joke")

    assert answer.startswith(NOT_UNDERSTOOD["zh"])
    [exchange] = user.client.assistant.conversation(conversation).exchanges
    assert exchange.result.answer == answer


def test_another_services_refusal_is_worded_in_the_runs_language(stack):
    user = stack.user()
    choose(user, "zh")

    run = run_steps(user, step("export_file", fileName="a.txt", path="../a.txt"))

    assert run.result.answer == "未能完成。../a.txt 在工作区之外，请提供 /workspace 内的路径。"


def test_a_background_result_reaches_each_reader_in_their_language(stack):
    user = stack.user()
    stack.admin.client.assistant.ask("Tell me a joke", source="schedule", user_id=user.id)

    def body(headers=None):
        items = user.http.get("/inbox", headers=headers).json()["items"]
        return items and items[0]["body"]

    assert eventually(body).startswith(NOT_UNDERSTOOD["en"])
    assert body(CHINESE).startswith(NOT_UNDERSTOOD["zh"])
    choose(user, "en")
    assert body(CHINESE).startswith(NOT_UNDERSTOOD["en"])


def test_a_callers_json_cannot_pass_for_one_of_our_messages(stack):
    context = {"page": [{"$msgid": "Sign in"}]}

    refused = stack.user().http.post("/orchestrator/run", json={"context_json": context})

    assert (refused.status_code, "$msgid" in refused.json()["detail"]) == (422, True)
