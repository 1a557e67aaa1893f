"""What tells of old work is forgotten, and what that work made is not."""

import pytest

from counterfoil_contracts.refusals import NotFound
from tests.support.expenses import Chat, claim_of
from tests.support.waiting import eventually
from tests.support.webhooks import subscribed

LONG_AGO = "now() - interval '401 days'"


def do_now(stack, service, job):
    stack.sql(service, "UPDATE tasks SET due_at = now() WHERE kind = %s", job)
    done = "SELECT 1 FROM tasks WHERE kind = %s AND due_at > now() + interval '50 minutes'"
    eventually(lambda: stack.sql(service, done, job))


def test_old_runs_and_conversations_go_and_their_claim_and_newer_runs_stay(stack):
    chat = Chat(user := stack.user())
    chat.say("Taxi yesterday, 58 yuan")
    old = chat.confirm(chat.say("Submit it"))
    age = "UPDATE {} SET {} = " + LONG_AGO + " WHERE account_id = %s"
    stack.sql("orchestrator", age.format("runs", "closed_at"), user.id)
    stack.sql("orchestrator", age.format("conversations", "updated_at"), user.id)
    recent = user.client.assistant.ask("Hello")

    do_now(stack, "orchestrator", "forget_old_runs")

    with pytest.raises(NotFound):
        user.client.assistant.run(old.run_id)
    assert [run.run_id for run in user.client.assistant.runs()] == [recent.run_id]
    assert len(list(user.client.assistant.conversations())) == 1
    assert chat.claim().status == "submitted"


def test_any_number_of_old_deliveries_go_and_the_file_stays(stack):
    user = stack.user()
    file = user.client.files.save_html("<h1>Notes</h1>", "notes.html")
    user.get(file.download_url)
    [recent] = user.client.files.deliveries(file.artifact_id)
    copies = f"""
        INSERT INTO deliveries
        SELECT gen_random_uuid(), artifact_id, revision, sha256, account_id, outcome, at, {LONG_AGO}
        FROM deliveries, generate_series(1, 6000) WHERE artifact_id = %s
    """
    stack.sql("download-gateway", copies, file.artifact_id)

    do_now(stack, "download-gateway", "forget_old_deliveries")

    assert list(user.client.files.deliveries(file.artifact_id)) == [recent]
    assert user.get(file.download_url).is_success


def test_a_webhooks_old_deliveries_go_and_newer_ones_stay(stack):
    with subscribed(stack, "claim.submitted") as receiver:

        def delivered():
            return list(stack.admin.client.webhooks.deliveries(receiver.webhook.id, "delivered"))

        for _ in range(2):
            claim_of(stack.user(), submitted=True)
        newer, older = eventually(lambda: len(found := delivered()) == 2 and found)
        age = f"UPDATE webhook_deliveries SET queued_at = {LONG_AGO} WHERE id = %s"
        stack.sql("orchestrator", age, older.id)

        do_now(stack, "orchestrator", "forget_old_webhook_deliveries")

        assert delivered() == [newer]
