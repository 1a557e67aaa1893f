"""The drop folder and the watched bucket, with MinIO as the sender of real notifications."""

import json
import subprocess
from datetime import date
from io import BytesIO
from types import SimpleNamespace
from urllib.parse import quote_plus

import httpx
import pytest
from minio.notificationconfig import NotificationConfig, PrefixFilterRule, QueueConfig

from counterfoil.stack.ports import reserve
from counterfoil.stack.programs import from_conda_forge
from counterfoil_runtime.objects import s3_client
from tests.support import history_forecast
from tests.support.loopback import Loopback
from tests.support.opera import DAY, export, row
from tests.support.waiting import answers, eventually

pytestmark = pytest.mark.long

BUCKET = "opera-exports"
TOPIC = "arn:aws:sns:us-east-1:123456789012:exports"


@pytest.fixture(scope="module")
def watching(stack, tmp_path_factory):
    """MinIO, and the shared stack's arr-ingest started again with both triggers set."""
    folder, scheduler = tmp_path_factory.mktemp("triggers"), stack.user("upload")
    (folder / "drop").mkdir()
    address = f"127.0.0.1:{reserve(stack.home, 'minio')}"
    url = f"http://hotel:hotel-secret@{address}"
    environment = {
        "HOME": str(folder),
        "PATH": "/usr/bin:/bin",
        "MINIO_ROOT_USER": "hotel",
        "MINIO_ROOT_PASSWORD": "hotel-secret",
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        "MINIO_NOTIFY_WEBHOOK_ENABLE_CF": "on",
        "MINIO_NOTIFY_WEBHOOK_ENDPOINT_CF": f"{stack.url}/api/v1/arr/s3-events",
        "MINIO_NOTIFY_WEBHOOK_AUTH_TOKEN_CF": scheduler.key,
    }
    argv = [
        from_conda_forge("minio-server", 2025) / "minio",
        "server",
        "--quiet",
        "--address",
        address,
    ]
    settings = {
        "DROP_FOLDER": folder / "drop",
        "DROP_SETTLE_SECONDS": 0.4,
        "IMPORT_S3_URL": url,
        "IMPORT_BUCKET": BUCKET,
        "IMPORT_PREFIX": "opera/",
        "IMPORT_SCAN_SECONDS": 3600,
    }

    with subprocess.Popen([*argv, folder / "minio"], env=environment) as minio:
        try:
            eventually(lambda: answers(f"http://{address}/minio/health/cluster"))
            s3 = s3_client(url, "us-east-1")
            s3.make_bucket(BUCKET)
            queue = QueueConfig(
                events=["s3:ObjectCreated:*"],
                queue="arn:minio:sqs::CF:webhook",
                prefix_filter_rule=PrefixFilterRule("opera/told/"),
            )
            s3.set_bucket_notification(BUCKET, NotificationConfig(queue_config_list=[queue]))

            def put(key, content):
                s3.put_object(BUCKET, key, BytesIO(content), len(content))

            with stack.restarted_with("arr-ingest", **settings):
                yield SimpleNamespace(drop=folder / "drop", put=put, scheduler=scheduler)
        finally:
            minio.kill()


def scan(stack):
    """Brings the next scan forward, and waits for its end."""
    due = "UPDATE tasks SET due_at = now() WHERE kind = 'scan_bucket' AND tries = 0 RETURNING id"
    [(round_id,)] = eventually(lambda: stack.sql("arr-ingest", due))
    eventually(lambda: not stack.sql("arr-ingest", "SELECT 1 FROM tasks WHERE id = %s", round_id))


def job_named(manager, name):
    job = eventually(
        lambda: next((j for j in manager.client.arr.jobs() if j.file_name == name), None)
    )
    return manager.client.arr.job(job.job_id, wait=60)


def test_a_dropped_file_is_ingested_and_left_where_it_is(watching, manager, hotel):
    (file := watching.drop / f"{hotel}.XML").write_bytes(export([row()], hotel))

    job = job_named(manager, file.name)

    assert (job.trigger, job.status, job.days[0].property) == ("drop_folder", "completed", hotel)
    assert file.exists()


def test_a_real_notification_is_followed_whatever_the_key_holds(watching, manager, hotel):
    key = f"opera/told/三月 5+1%20{hotel}.xml"
    watching.put(key, export([row()], hotel))

    job = job_named(manager, key)

    assert (job.trigger, job.status) == ("s3_event", "completed")


def test_only_the_configured_bucket_and_prefix_are_taken(stack, watching):
    def notify(user, bucket, key, event="ObjectCreated:Put"):
        record = {"eventName": event, "s3": {"bucket": {"name": bucket}, "object": {"key": key}}}
        return user.http.post("/arr/s3-events", json={"Records": [record]}).json()

    scheduler = watching.scheduler
    assert (
        notify(scheduler, "counterfoil-arr-ingest", "opera/a.xml")["code"] == "bucket_not_watched"
    )
    assert notify(scheduler, BUCKET, "private/a.xml") == {"taken": 0}
    assert notify(scheduler, BUCKET, "opera/a.xml", "ObjectRemoved:Delete") == {"taken": 0}
    assert notify(stack.user(), BUCKET, "opera/a.xml")["code"] == "forbidden"
    assert scheduler.http.post("/arr/s3-events", json={"Event": "s3:TestEvent"}).is_success


def records(key):
    s3 = {"bucket": {"name": BUCKET}, "object": {"key": quote_plus(key, safe="/"), "size": 1}}
    return {"Records": [{"eventSource": "aws:s3", "eventName": "ObjectCreated:Put", "s3": s3}]}


def from_eventbridge(key, kind="Object Created"):
    detail = {"version": "0", "bucket": {"name": BUCKET}, "object": {"key": key, "size": 1}}
    return {"version": "0", "source": "aws.s3", "detail-type": kind, "detail": detail}


def from_sns(event):
    return {"Type": "Notification", "TopicArn": TOPIC, "Message": json.dumps(event)}


def post_as_sns(stack, key, event):
    """It sends JSON as text, and has no way to authenticate but a password in the URL."""
    headers, auth = {"Content-Type": "text/plain; charset=UTF-8"}, key and ("sns", key)
    url = f"{stack.url}/api/v1/arr/s3-events"
    return httpx.post(url, content=json.dumps(event), headers=headers, auth=auth, timeout=60)


ENVELOPES = {
    "EventBridge": from_eventbridge,
    "EventBridge, encoded": lambda key: from_eventbridge(quote_plus(key, safe="/")),
    "SNS": lambda key: from_sns(records(key)),
    "SNS of EventBridge": lambda key: from_sns(from_eventbridge(key)),
}


@pytest.mark.parametrize("envelope", ENVELOPES)
def test_an_event_is_read_from_its_envelope(watching, manager, hotel, envelope):
    key = f"opera/三月 5+1%20{hotel}.xml"
    watching.put(key, export([row()], hotel))

    accepted = watching.scheduler.http.post("/arr/s3-events", json=ENVELOPES[envelope](key))

    assert accepted.json() == {"taken": 1}
    job = job_named(manager, key)
    assert (job.trigger, job.status) == ("s3_event", "completed")


def test_sns_is_asked_for_a_password_which_opens_this_route_alone(stack, watching):
    key, event = watching.scheduler.key, from_sns(records("opera/gone.xml"))

    challenge = post_as_sns(stack, None, event)

    assert challenge.status_code == 401
    assert challenge.headers["www-authenticate"] == 'Basic realm="Counterfoil"'
    assert post_as_sns(stack, "wrong", event).status_code == 401
    assert post_as_sns(stack, key, event).json() == {"taken": 1}
    assert post_as_sns(stack, key, records("opera/gone.xml")).json() == {"taken": 1}
    assert httpx.get(f"{stack.url}/api/v1/accounts/me", auth=("sns", key)).status_code == 401


def test_a_subscription_is_left_to_the_operator_to_confirm(stack, watching):
    class Listener(Loopback):
        visits = 0

        def respond(self, request, body):
            self.visits += 1
            return 200, {}, b""

    def ask(user, token):
        asking = {"Type": "SubscriptionConfirmation", "TopicArn": TOPIC, "Token": token}
        return post_as_sns(stack, user.key, asking | {"SubscribeURL": named.url}).status_code

    with Listener() as named:
        answers = ask(watching.scheduler, "c0ffee"), ask(stack.user(), "decade")

    log = stack.home.log("download-gateway").read_text()
    assert (answers, named.visits) == ((200, 403), 0)
    assert f"aws sns confirm-subscription --topic-arn {TOPIC} --token c0ffee" in log
    assert "--token decade" not in log


def test_an_event_that_creates_nothing_is_acknowledged(watching):
    deleted = from_eventbridge("opera/a.xml", "Object Deleted")
    for event in (deleted, from_sns({"Service": "Amazon S3", "Event": "s3:TestEvent"})):
        assert watching.scheduler.http.post("/arr/s3-events", json=event).json() == {"taken": 0}


def test_a_body_that_is_no_known_event_is_refused(watching):
    unknown = [
        {},
        {"Records": []},
        {"records": records("opera/a.xml")["Records"]},
        {"Records": [{"EventSource": "aws:sns", "Sns": from_sns(records("opera/a.xml"))}]},
        from_eventbridge("opera/a.xml") | {"source": "aws.ec2"},
        from_sns("Hello"),
        {"Type": "SubscriptionConfirmation", "TopicArn": TOPIC, "Token": "a; b"},
    ]

    answers = [watching.scheduler.http.post("/arr/s3-events", json=body) for body in unknown]

    assert [answer.json().get("code") for answer in answers] == ["unknown_event"] * len(unknown)


def test_neither_a_scan_nor_new_rules_take_a_file_again_or_undo_an_erasure(
    stack, watching, manager, hotel
):
    arr, content = manager.client.arr, export([row()], hotel)
    watching.put(f"opera/{hotel}.xml", content)
    scan(stack)
    assert job_named(manager, f"opera/{hotel}.xml").trigger == "s3_scan"

    arr.erase(hotel, DAY)
    arr.put_rules(hotel, "default_channel: Changed")
    watching.put(f"opera/{hotel} copy.xml", content)
    watching.put(f"opera/{hotel} new.xml", export([row(), row(arrival=date(2026, 3, 6))], hotel))
    scan(stack)

    newer = job_named(manager, f"opera/{hotel} new.xml")
    assert [day.business_date for day in newer.days] == [date(2026, 3, 6)]
    assert newer.notices[0].code == "day_erased"
    assert f"opera/{hotel} copy.xml" not in {job.file_name for job in arr.jobs()}
    assert manager.http.get(f"/arr/days/{hotel}/{DAY}").status_code == 410


def test_each_hotels_folder_gives_its_snapshot_even_of_the_same_bytes(
    stack, watching, manager, hotel
):
    closed = history_forecast.export([history_forecast.night(DAY, 0, "0", 0, NOTE=hotel)])
    history_forecast.put_profile(manager, hotel)
    (watching.drop / hotel.lower()).mkdir()
    (watching.drop / hotel.lower() / "night.xml").write_bytes(closed)
    dropped = job_named(manager, f"{hotel.lower()}/night.xml")

    late = f"{hotel}2"
    watching.put(f"opera/{hotel}/copy.txt", closed)
    watching.put(f"opera/{late}/night.csv", closed)
    scan(stack)
    assert job_named(manager, f"opera/{late}/night.csv").error.code == "property_not_stated"
    by_hand = manager.http.post(f"/arr/jobs?property={late}&wait=60", content=closed)
    assert by_hand.json()["error"]["code"] == "no_profile"
    history_forecast.put_profile(manager, late)

    assert dropped.snapshot.property == hotel
    eventually(lambda: list(manager.client.snapshots.list(late)))
    assert len(list(manager.client.snapshots.list(hotel))) == 1


def test_a_hotels_folder_does_not_choose_among_arrivals(watching, manager, hotel):
    history_forecast.put_profile(manager, folder := f"{hotel}2")
    watching.put(key := f"opera/told/{folder}/arrivals.xml", export([row()], hotel))

    assert job_named(manager, key).days[0].property == hotel
