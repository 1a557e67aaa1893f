"""An account sends more than its queue holds, while something keeps the queue from moving."""

from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from counterfoil_runtime.parties import QUEUE_LENGTH
from tests.support.ledgers import holding
from tests.support.opera import export, row
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

AN_ACCOUNTS_SLOTS = 4
"""How many of one account's receipts are read at once."""


def post(user, path, key, **request):
    return user.http.post(path, headers={"Idempotency-Key": str(key)}, **request)


def until_refused(send):
    """The replies that were accepted, and the first that was not."""
    accepted = []
    while (reply := send(len(accepted))).is_success:
        accepted.append(reply.json())
        assert len(accepted) < 200, "nothing was refused"
    assert len(accepted) >= QUEUE_LENGTH
    return accepted, reply


def assert_asks_to_wait(reply):
    assert (reply.status_code, reply.json()["code"]) == (429, "too_many_requests")
    assert int(reply.headers["Retry-After"]) == reply.json()["retry_after"] > 0


def test_a_message_past_the_queue_is_refused_and_leaves_no_run(stack):
    user, other = stack.user(), stack.user()

    def send(key, sender=user):
        return post(sender, "/orchestrator/run?wait=0", key, json={"message": "Hello"})

    with stack.frozen("supervisor-router"):
        accepted, refused = until_refused(send)
        repeated, anothers = send(0), send(0, other)

    assert_asks_to_wait(refused)
    assert repeated.json()["run_id"] == accepted[0]["run_id"]
    assert anothers.status_code == 200
    assert len(user.http.get("/agent-runs?limit=200").json()["items"]) == len(accepted)
    last = user.http.get(f"/agent-runs/{accepted[-1]['run_id']}?wait=100").json()
    assert last["status"] == "blocked"


def test_an_export_past_the_queue_is_refused_and_leaves_no_job(stack, hotel):
    user = stack.user(f"revenue:{hotel}")

    def send(key):
        return post(user, "/arr/jobs", key, content=export([row()], hotel))

    with holding(stack, "arr-ingest", "LOCK attempts IN EXCLUSIVE MODE"):
        accepted, refused = until_refused(send)

    assert_asks_to_wait(refused)
    for job in accepted:
        assert user.http.get(f"/arr/jobs/{job['job_id']}?wait=100").json()["status"] == "completed"
    assert len(list(user.client.arr.jobs())) == len(accepted)


def test_a_receipt_past_the_queue_is_refused_and_leaves_no_file(stack):
    user = stack.user()

    def send(key):
        return post(user, "/receipts", key, files={"file": (f"{key}.txt", b"Taxi")})

    def files():
        return user.http.get("/artifacts?limit=200").json()["items"]

    first = send("first").json()
    with ThreadPoolExecutor(60) as pool, stack.frozen("orchestrator"):
        sent = [pool.submit(send, number) for number in range(AN_ACCOUNTS_SLOTS)]
        eventually(lambda: len(files()) == 1 + AN_ACCOUNTS_SLOTS)  # now the queue stands still
        sent += [pool.submit(send, number) for number in range(AN_ACCOUNTS_SLOTS, 50)]
        refused = next(as_completed(sent)).result()
        repeated = pool.submit(send, "first")
        assert_asks_to_wait(send("one more"))

    assert_asks_to_wait(refused)
    assert repeated.result().json()["attachment_id"] == first["attachment_id"]
    statuses = [reply.result().status_code for reply in sent]
    assert set(statuses) == {200, 429}
    assert statuses.count(200) >= QUEUE_LENGTH
    assert len(files()) == 1 + statuses.count(200)
