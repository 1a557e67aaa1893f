import hashlib
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from counterfoil_contracts.arr_ingest.days import DayWasErased
from counterfoil_contracts.arr_ingest.versions import SourceErased
from tests.support.opera import DAY, export, row
from tests.support.waiting import eventually

NEXT_DAY = date(2026, 3, 6)


def test_erasing_a_day_removes_its_rows_its_sources_and_its_files(stack, send, manager, hotel):
    arr = manager.client.arr
    both = export([row(FULL_NAME=hotel), row(arrival=NEXT_DAY)], hotel)
    erased, kept = (day["report"]["download_url"] for day in send(both)["days"])
    exceptions = send([row("x")])["exception_report"]["download_url"]
    assert manager.get(erased).status_code == 200
    source = "SELECT key FROM sources WHERE sha256 = %s"
    [(key,)] = stack.sql("arr-ingest", source, hashlib.sha256(both).hexdigest())

    assert arr.erase(hotel, DAY).withdrawn_at

    assert [manager.get(link).status_code for link in (erased, exceptions, kept)] == [410, 410, 200]
    assert not stack.sql("arr-ingest", "SELECT 1 FROM facts WHERE guest_name = %s", hotel)
    eventually(lambda: not list(stack.s3("arr-ingest").list_objects("counterfoil-arr-ingest", key)))
    with pytest.raises(DayWasErased):
        arr.day(hotel, DAY)
    assert arr.period(hotel, DAY, NEXT_DAY).missing_days == (DAY,)

    arr.put_rules(hotel, "default_channel: Changed")
    with pytest.raises(SourceErased):
        arr.reprocess(hotel, NEXT_DAY)
    with pytest.raises(DayWasErased):
        arr.reprocess(hotel, DAY, version_no=1)


def test_a_truncated_copy_goes_with_its_day(stack, send, manager, hotel):
    whole = export([row(), row()], hotel)
    truncated = whole[:-200]
    assert send(truncated)["error"]["code"] == "broken_xml"
    send(whole)
    source = "SELECT key FROM sources WHERE sha256 = %s"
    [(key,)] = stack.sql("arr-ingest", source, hashlib.sha256(truncated).hexdigest())

    manager.client.arr.erase(hotel, DAY)

    eventually(lambda: not list(stack.s3("arr-ingest").list_objects("counterfoil-arr-ingest", key)))


def test_an_explicit_upload_brings_the_day_back_but_not_its_old_link(send, manager, hotel):
    rows = [row()]
    before = send(rows)["days"][0]
    manager.client.arr.erase(hotel, DAY)

    after = send(rows)["days"][0]

    assert (after["version_no"], after["current"]) == (2, True)
    assert manager.get(after["report"]["download_url"]).status_code == 200
    assert manager.get(before["report"]["download_url"]).status_code == 410


def test_an_erasure_answers_only_after_the_withdrawal_is_committed(stack, send, manager, hotel):
    link = send([row()])["days"][0]["report"]["download_url"]

    with ThreadPoolExecutor() as pool:
        with stack.frozen("artifact-store"):
            erasing = pool.submit(manager.client.arr.erase, hotel, DAY)
            eventually(lambda: manager.http.get(f"/arr/days/{hotel}/{DAY}").status_code == 410)
            assert not erasing.done()
        erasing.result()

    assert manager.get(link).status_code == 410


def test_a_job_under_way_does_not_bring_the_day_back(stack, send, manager, hotel):
    send([row()])
    with stack.connect("arr-ingest") as ledger, ledger.transaction():
        ledger.execute("LOCK TABLE attempts IN SHARE MODE")
        job_id = send([row("200")], wait=0)["job_id"]
        manager.client.arr.erase(hotel, DAY)

    job = manager.client.arr.job(job_id, wait=60)

    assert job.error.code == "day_erased"
    assert manager.http.get(f"/arr/days/{hotel}/{DAY}").status_code == 410
    source = "SELECT key FROM sources WHERE sha256 = %s"
    assert stack.sql("arr-ingest", source, job.source_sha256) == [(None,)]


def test_a_day_that_never_was_cannot_be_erased(manager, hotel):
    assert manager.http.delete(f"/arr/days/{hotel}/{DAY}").status_code == 404


def test_a_file_that_waits_for_an_agent_goes_with_any_day_in_it(stack, send, manager, hotel):
    send([row()])
    both = export([row(), row(arrival=NEXT_DAY)], hotel)
    job = send(both, executor="agent", business_date=str(NEXT_DAY), wait=0)

    manager.client.arr.erase(hotel, DAY)

    with pytest.raises(SourceErased):
        manager.client.arr.retry(job["job_id"])
