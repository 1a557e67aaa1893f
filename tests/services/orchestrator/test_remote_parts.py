"""Secrets, files, data and long tasks of A2A agents that are built on the official SDK."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from a2a.helpers import get_data_parts, new_data_part, new_raw_part, new_text_part, new_url_part

from counterfoil_contracts.artifact_store import RevisionCommitted
from counterfoil_contracts.orchestrator.calls import ConfirmationVoid
from tests.support import invoices
from tests.support.a2a_agent import REQUEST, SdkAgent
from tests.support.stack import SECRET
from tests.support.waiting import eventually


async def agrees(_, updater):
    await updater.complete(updater.new_agent_message([new_text_part("Agreed.")]))


def ask(user, lob, **context):
    return user.client.assistant.ask(REQUEST, context={"lob": lob, **context})


def test_files_and_data_go_both_ways(stack, hotel):
    async def reviews(_, updater):
        parts = [
            new_data_part({"clauses": 12, "risk": "low"}),
            new_raw_part(b"a,b\n", "text/csv", "../notes"),
            new_raw_part(b"<script>1</script>", "text/html", "page.html"),
            new_url_part(f"{agent.url}/files/terms.txt"),
            new_url_part("https://example.com/law", filename="Law"),
        ]
        await updater.add_artifact(parts)
        await updater.complete()

    user = stack.user()
    own, others = (
        each.client.files.save_html("<p>1</p>", "c.html") for each in (user, stack.user())
    )
    with SdkAgent(reviews, card_path="/cards/legal") as agent:
        stack.admin.client.routing.put_lob(hotel, [agent.card("/cards/legal")])
        ids = [str(own.artifact_id), str(others.artifact_id)]
        run = ask(user, hotel, attachment_ids=ids, data={"party": "Acme"})

    [message] = agent.messages
    sent = [(p.filename, p.media_type, p.raw) for p in message.parts if p.HasField("raw")]
    assert sent == [("c.html", "text/html", b"<p>1</p>")]
    assert get_data_parts(message.parts) == [{"party": "Acme"}]
    kept = {file.file_name: user.get(file.download_url).content for file in run.result.files}
    assert (run.status, kept) == ("succeeded", {"notes.csv": b"a,b\n", "terms.txt": b"Net 30"})
    [call] = user.client.assistant.run(run.run_id).tool_calls
    assert call.response_json["data"] == [{"clauses": 12, "risk": "low"}]
    receipt = user.client.files.receipt(run.result.files[0].artifact_id, 1)
    assert f"tool-call:{call.id}" in [origin.receipt_id for origin in receipt.origins]
    shown = (
        "low",
        "Law: https://example.com/law",
        "page.html was not kept",
        f"{ids[1]} was not sent",
    )
    assert [words for words in shown if words not in run.result.answer] == []


@pytest.mark.long
def test_an_attached_receipt_goes_out_as_its_file(stack, hotel):
    user, pdf = stack.user(), invoices.Invoice().pdf()
    receipt = user.http.post("/receipts", files={"file": ("发票.pdf", pdf)}).json()
    with SdkAgent(agrees) as agent:
        stack.admin.client.routing.put_lob(hotel, [agent.card()])
        ask(user, hotel, attachment_ids=[receipt["attachment_id"]])

    _, sent = agent.messages[0].parts
    assert (sent.filename, sent.media_type, sent.raw) == ("发票.pdf", "application/pdf", pdf)


def test_a_secret_goes_only_to_the_url_that_admin_gave_it_for(stack, hotel):
    user, editor, name = stack.user(), stack.user("routing"), f"{hotel}:legal"
    with SdkAgent(agrees, key=SECRET) as agent, SdkAgent(agrees) as other:
        editor.client.routing.put_lob(hotel, [agent.card()])
        assert "HTTP 401" in ask(user, hotel).result.answer
        given = {"secrets": {"X-Key": "tests"}}
        assert editor.http.patch(f"/capabilities/{name}", json=given).status_code == 403

        stack.run("capabilities", "review", name, "--secret", "X-Key=tests")
        assert ask(user, hotel).result.answer == "Agreed."

        editor.client.routing.put_lob(hotel, [other.card()])
        assert "has changed since" in ask(user, hotel).result.answer
        stale = stack.admin.http.patch(f"/capabilities/{name}", json=given | {"url": agent.url})

    assert (other.messages, other.keys_seen, stale.status_code) == ([], {""}, 422)
    assert SECRET not in stack.home.log("orchestrator").read_text()


def test_the_answer_to_a_question_waits_for_what_the_agent_does_next(stack, hotel):
    async def asks_first(message, updater):
        if len(agent.messages) == 1:
            await updater.requires_input(updater.new_agent_message([new_text_part("Which one?")]))
        else:
            await asyncio.sleep(0.3)
            await agrees(message, updater)

    user = stack.user()
    with SdkAgent(asks_first) as agent:
        stack.admin.client.routing.put_lob(hotel, [agent.card()])
        first = ask(user, hotel)
        second = user.client.assistant.ask("That one", conversation_id=first.conversation_id)

    assert (first.result.answer, second.result.answer) == ("Which one?", "Agreed.")
    assert first.result.effects[0].summary.endswith("whose task asks for more.")
    assert second.result.effects[0].summary.endswith("reports its task as completed.")


def test_a_rejected_task_reads_as_done_to_neither_the_requester_nor_the_approver(stack, hotel):
    async def rejects(_, updater):
        await updater.reject()

    user, approver = stack.user(), stack.user("finance")
    with SdkAgent(rejects) as agent:
        stack.admin.client.routing.put_lob(hotel, [agent.card()])
        stack.admin.client.capabilities.review(f"{hotel}:legal", approver="finance")
        run = ask(user, hotel)
        decided = approver.client.assistant.decide(run.confirmation.id, "approve")
        eventually(lambda: user.client.assistant.run(run.run_id).status == "failed")

    [effect] = user.client.assistant.run(run.run_id).result.effects
    known = f"The message was delivered to {hotel}:legal, whose task has failed."
    assert (effect.summary, decided.result.answer) == (known, known)


def test_a_confirmed_message_goes_only_to_the_url_that_it_was_proposed_for(stack, hotel):
    user = stack.user()
    with SdkAgent(agrees) as agent, SdkAgent(agrees) as other:
        stack.admin.client.routing.put_lob(hotel, [agent.card()])
        stack.admin.client.capabilities.review(f"{hotel}:legal", level="approval_required")
        asked, older = ask(user, hotel).confirmation, ask(user, hotel).confirmation
        stack.admin.client.routing.put_lob(hotel, [other.card()])

        with pytest.raises(ConfirmationVoid, match="has changed"):
            user.client.assistant.decide(asked.id, "approve")
        assert agent.url.removeprefix("http://") in asked.summary
        assert (agent.messages, other.messages) == ([], [])

        without_url = "UPDATE confirmations SET arguments = arguments::jsonb - 'url' WHERE id = %s"
        stack.sql("orchestrator", without_url, older.id)
        run = user.client.assistant.decide(older.id, "approve")

    assert (run.status, run.result.answer, len(other.messages)) == ("succeeded", "Agreed.", 1)


def test_an_agent_is_sent_only_the_public_fields_of_a_tasks_event(stack, hotel, create_task):
    user = stack.user()
    with SdkAgent(agrees) as agent:
        stack.admin.client.routing.put_lob(hotel, [agent.card()])
        task = create_task(user, event="file.committed", lob=hotel, message=REQUEST)
        file = user.client.files.save_html("<p>1</p>", "zebra.html")
        eventually(lambda: (last := user.client.tasks.get(task.id).last_result) and last.answer)

    [message] = agent.messages
    assert dict(message.metadata["event"])["artifact_id"] == str(file.artifact_id)
    assert set(message.metadata["event"]) == set(RevisionCommitted.public_fields)
    assert "zebra" not in str(message)


@pytest.mark.long
def test_a_working_task_is_polled_across_a_crash_and_gets_one_message(stack, hotel):
    may_end = Event()

    async def takes_long(message, updater):
        await updater.start_work()
        await asyncio.to_thread(may_end.wait, 120)
        await agrees(message, updater)

    user = stack.user()
    recorded = "SELECT run_id FROM tool_calls WHERE tool_name = %s AND remote_task_id IS NOT NULL"
    with SdkAgent(takes_long) as agent, ThreadPoolExecutor() as pool:
        stack.admin.client.routing.put_lob(hotel, [agent.card()])
        pool.submit(ask, user, hotel)
        [call] = eventually(lambda: stack.sql("orchestrator", recorded, f"{hotel}:legal"))
        stack.kill("orchestrator")
        may_end.set()
        eventually(lambda: user.client.assistant.run(call.run_id).status != "running")

    run = user.client.assistant.run(call.run_id)
    assert (run.status, run.result.answer, len(agent.messages)) == ("succeeded", "Agreed.", 1)


@pytest.mark.long
def test_an_approver_sees_what_would_be_sent_to_an_older_agent(stack, hotel):
    user, approver = stack.user(), stack.user("finance")
    file = user.client.files.save_html("<p>1</p>", "c.html")
    with SdkAgent(agrees, version="0.3") as agent:
        stack.admin.client.routing.put_lob(hotel, [agent.card()])
        stack.admin.client.capabilities.review(f"{hotel}:legal", approver="finance")
        run = ask(user, hotel, attachment_ids=[str(file.artifact_id)], data={"party": "Acme"})
        assert agent.messages == []
        approver.client.assistant.decide(run.confirmation.id, "approve")
        eventually(lambda: user.client.assistant.run(run.run_id).status == "succeeded")

    assert all(words in run.confirmation.summary for words in (REQUEST, "c.html", "party: Acme"))
    assert [part.raw for part in agent.messages[0].parts if part.raw] == [b"<p>1</p>"]
