from datetime import UTC, datetime, timedelta
from uuid import uuid4

from counterfoil_contracts.artifact_store import (
    RevisionCommitted,
    RevisionExpired,
    RevisionWithdrawn,
    ShareCreated,
    ShareRenewed,
    ShareRevoked,
    WithdrawOrigins,
)
from tests.support.published import published
from tests.support.waiting import eventually


def twice(user, method, path, body=None):
    """Sends a request, and repeats it with its idempotency key."""
    headers = {"Idempotency-Key": str(uuid4())}
    first, again = (user.http.request(method, path, json=body, headers=headers) for _ in range(2))
    assert first.raise_for_status().json() == again.json()
    return first.json()


def test_a_commit_is_announced_once_and_a_refused_file_never(stack, owner):
    file = twice(owner, "POST", "/artifacts", {"html": "<p>a", "fileName": "a.html"})
    owner.http.post("/artifacts", json={"html": "<script></script>", "fileName": "b.html"})

    assert published(stack, RevisionCommitted, owner_id=owner.id) == [
        RevisionCommitted(artifact_id=file["artifact_id"], revision=1, owner_id=owner.id, size=4)
    ]


def test_a_shares_creation_renewal_and_revocation_are_each_announced_once(stack, owner, recipient):
    file = owner.client.files.save_html("<p>a", "a.html")
    wanted = {"account_id": str(recipient.id), "artifact_id": str(file.artifact_id), "revision": 1}
    tomorrow = datetime.now(UTC) + timedelta(days=1)

    share_id = twice(owner, "POST", "/shares", wanted)["id"]
    twice(owner, "POST", "/shares", wanted)
    twice(owner, "POST", "/shares", wanted | {"expires_at": tomorrow.isoformat()})
    twice(owner, "DELETE", f"/shares/{share_id}")
    twice(owner, "DELETE", f"/shares/{share_id}")

    for event, expires_at in (
        (ShareCreated, None),
        (ShareRenewed, tomorrow),
        (ShareRevoked, tomorrow),
    ):
        [once] = published(stack, event, sharer_id=owner.id)
        assert (str(once.share_id), once.recipient_id) == (share_id, recipient.id)
        assert (once.artifact_id, once.revision, once.expires_at) == (
            file.artifact_id,
            1,
            expires_at,
        )


def test_a_pending_share_is_announced_with_its_reservation(stack, owner, recipient):
    reserved = owner.client.files.reserve("a.html").reservation_id

    owner.client.files.share(reserved, recipient.id)

    [created] = published(stack, ShareCreated, sharer_id=owner.id)
    assert (created.reservation_id, created.artifact_id) == (reserved, None)


def test_a_withdrawal_is_announced_once_for_each_file_and_reason(stack, producer, owner):
    origin = producer.origin()
    files = [producer.save(owner, origin) for _ in range(2)]
    producer.save(owner, producer.origin())

    for reason in ("correction", "erasure"):
        withdraw, repeated = (
            WithdrawOrigins(receipt_ids=[origin.receipt_id], reason=reason),
            uuid4(),
        )
        for id in (repeated, repeated, uuid4()):
            producer.ask(withdraw, id=id)

        withdrawn = published(stack, RevisionWithdrawn, owner_id=owner.id, reason=reason)
        assert sorted(e.artifact_id for e in withdrawn) == sorted(f.artifact_id for f in files)


def test_an_expiry_is_announced_once_however_many_tasks_fall_due(stack, owner):
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    file, _ = (
        owner.client.files.save_html("<p>a", "a.html", expires_at=tomorrow) for _ in range(2)
    )

    expire = "UPDATE revisions SET expires_at = now() WHERE artifact_id = %s"
    stack.sql("artifact-store", expire, file.artifact_id)
    due = "UPDATE tasks SET due_at = now() WHERE due_at = %s RETURNING id"
    ids = [row.id for row in stack.sql("artifact-store", due, tomorrow)]

    eventually(
        lambda: not stack.sql("artifact-store", "SELECT 1 FROM tasks WHERE id = ANY(%s)", ids)
    )
    [expired] = published(stack, RevisionExpired, owner_id=owner.id)
    assert expired.artifact_id == file.artifact_id
