"""The drop folder and the watched bucket, with MinIO as the sender of real notifications."""

import subprocess
from datetime import date
from io import BytesIO
from types import SimpleNamespace

import pytest
from minio.notificationconfig import NotificationConfig, PrefixFilterRule, QueueConfig

from counterfoil.stack.ports import reserve
from counterfoil.stack.programs import from_conda_forge
from counterfoil_runtime.objects import s3_client
from tests.support.opera import DAY, export, row
from tests.support.waiting import answers, eventually

BUCKET = "opera-exports"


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
            told = QueueConfig(
                events=["s3:ObjectCreated:*"],
                queue="arn:minio:sqs::CF:webhook",
                prefix_filter_rule=PrefixFilterRule("opera/told/"),
            )
            s3.set_bucket_notification(BUCKET, NotificationConfig(queue_config_list=[told]))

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
