"""Who can read a file, by each kind of request, after each change of state."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from counterfoil_contracts.artifact_store import WithdrawOrigins

SERVED = "served"


def nothing(it):
    pass


def revocation(it):
    it.owner.client.files.revoke(it.share.id)


def expiry_of_the_share(it):
    it.stack.sql(
        "artifact-store", "UPDATE shares SET expires_at = now() WHERE id = %s", it.share.id
    )


def expiry_of_the_file(it):
    expire = "UPDATE revisions SET expires_at = now() WHERE artifact_id = %s AND revision = 1"
    it.stack.sql("artifact-store", expire, it.file.artifact_id)


def disabled_owner(it):
    it.stack.admin.http.post(f"/accounts/{it.owner.id}/disable").raise_for_status()


def disabled_recipient(it):
    it.stack.admin.http.post(f"/accounts/{it.recipient.id}/disable").raise_for_status()


def correction(it):
    it.producer.ask(WithdrawOrigins(receipt_ids=[it.origin.receipt_id], reason="correction"))


def erasure(it):
    it.producer.ask(WithdrawOrigins(receipt_ids=[it.origin.receipt_id], reason="erasure"))


# What happens, then the answer to: the owner, the recipient, and the owner for another revision.
# A stranger and an administrator get 404 throughout, as does the recipient for another revision.
TABLE = [
    (nothing, SERVED, SERVED, SERVED),
    (revocation, SERVED, 404, SERVED),
    (expiry_of_the_share, SERVED, 404, SERVED),
    (expiry_of_the_file, 410, 410, SERVED),
    (disabled_owner, 401, 404, 401),
    (disabled_recipient, SERVED, 401, SERVED),
    (correction, 410, 410, SERVED),
    (erasure, 410, 410, SERVED),
]


def answer(user, link):
    """The answer that all kinds of request agree on."""
    base = f"{user.http.base_url}{link.removeprefix('/api/v1/').removesuffix('/content')}"
    ways = [
        (200, user.http.get(f"{base}/content")),
        (200, user.http.get(f"{base}/preview")),
        (200, user.http.head(f"{base}/content")),
        (206, user.http.get(f"{base}/content", headers={"Range": "bytes=1-2"})),
        (304, user.http.get(f"{base}/content", headers={"If-None-Match": "*"})),
        (200, user.http.get(f"{base}/receipt")),
    ]
    (agreed,) = {SERVED if got.status_code == usual else got.status_code for usual, got in ways}
    return agreed


@pytest.mark.parametrize(("happens", "to_owner", "to_recipient", "to_owner_elsewhere"), TABLE)
def test_one_decision_covers_every_way_of_asking(
    stack, producer, owner, recipient, happens, to_owner, to_recipient, to_owner_elsewhere
):
    file = producer.save(owner, origin := producer.origin())
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    share = owner.client.files.share(file, recipient.id, expires_at=tomorrow)
    other = producer.save(owner, producer.origin(), artifact_id=file.artifact_id)
    assert answer(recipient, share.download_url) == SERVED

    happens(SimpleNamespace(**locals()))

    assert answer(recipient, share.download_url) == to_recipient
    assert answer(recipient, file.download_url) == to_recipient
    assert answer(recipient, other.download_url) == (401 if to_recipient == 401 else 404)
    assert answer(owner, file.download_url) == to_owner
    assert answer(owner, other.download_url) == to_owner_elsewhere
    for outsider in (stack.user(), stack.admin):
        for link in (file, share, other):
            assert answer(outsider, link.download_url) == 404
