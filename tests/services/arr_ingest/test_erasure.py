from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest
from minio.error import S3Error

from counterfoil_contracts.arr_ingest.agents import NotForAnAgent
from counterfoil_contracts.arr_ingest.days import DayWasErased
from counterfoil_contracts.arr_ingest.versions import SourceErased
from tests.support.ledgers import holding
from tests.support.opera import DAY, export, flattened, row
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

NEXT_DAY = date(2026, 3, 6)
BUCKET = "counterfoil-arr-ingest"


@pytest.fixture
def guest(hotel):
    """A name that only this test's erased rows have."""
    return f"Erased-{hotel}"


@pytest.fixture
def is_stored(stack, guest):
    """Whether any object that has come into the bucket during this test holds the guest's name."""
    s3 = stack.s3("arr-ingest")
    before = {found.object_name for found in s3.list_objects(BUCKET)}

    def holds(key):
        try:
            with s3.get_object(BUCKET, key) as response:
                return guest.encode() in response.read()
        except S3Error:  # deleted since the listing
            return False

    return lambda: any(
        map(holds, {found.object_name for found in s3.list_objects(BUCKET)} - before)
    )


def test_erasing_a_day_removes_its_rows_and_its_files(
    stack, send, manager, arr, hotel, guest, is_stored
):
    both = [row(FULL_NAME=guest), row(arrival=NEXT_DAY)]
    erased, kept = (day["report"]["download_url"] for day in send(both)["days"])
    exceptions = send([row("x", FULL_NAME=guest)])["exception_report"]["download_url"]
    assert (manager.get(erased).status_code, is_stored()) == (200, True)

    assert arr.erase(hotel, DAY).withdrawn_at

    assert not is_stored()
    assert [manager.get(link).status_code for link in (erased, exceptions, kept)] == [410, 410, 200]
    assert not stack.sql("arr-ingest", "SELECT 1 FROM facts WHERE guest_name = %s", guest)
    with pytest.raises(DayWasErased):
        arr.day(hotel, DAY)
    with pytest.raises(DayWasErased):
        arr.reprocess(hotel, DAY, version_no=1)
    assert arr.period(hotel, DAY, NEXT_DAY).missing_days == (DAY,)


def test_delimited_text_loses_an_erased_day_and_keeps_the_others(
    send, arr, hotel, guest, is_stored
):
    erased = row(FULL_NAME=guest, G_COMMENT=[{"RES_COMMENT": f"Ask for\n{guest}"}] * 2)
    send(flattened(export([erased, row("200", arrival=NEXT_DAY)], hotel)))
    commission = "prices: [{commission: 0.1}]"
    assert (arr.try_rules(hotel, commission, DAY).day.totals[0].revenue, is_stored()) == (90, True)

    arr.erase(hotel, DAY)

    assert not is_stored()
    arr.put_rules(hotel, commission)
    assert arr.reprocess(hotel, NEXT_DAY).status == "completed"
    assert arr.day(hotel, NEXT_DAY).totals[0].revenue == 180


def test_the_files_other_days_and_hotels_can_still_be_tried_and_processed(send, arr, hotel):
    other = f"{hotel}X"
    job = send([row(), row("200", RESORT=other), row("200", arrival=NEXT_DAY)])

    arr.erase(hotel, DAY)

    for property, day in ((hotel, NEXT_DAY), (other, DAY)):
        before = arr.day(property, day)
        assert arr.try_rules(property, arr.rules(property).text, day).changes.row_count == 0
        arr.put_rules(property, "prices: [{commission: 0.1}]")
        assert arr.reprocess(property, day).status == "completed"
        after = arr.day(property, day)
        assert (after.totals[0].revenue, after.source_sha256) == (180, job["source_sha256"])
        assert (after.tie_out, after.warnings) == (before.tie_out, ())


def test_no_way_of_sending_the_file_again_stores_the_erased_rows(
    send, manager, arr, hotel, guest, is_stored
):
    content = export([row(FULL_NAME=guest), row(arrival=NEXT_DAY)], hotel)
    send(content)
    arr.erase(hotel, DAY)

    send(content)
    eventually(lambda: not is_stored())
    assert (send(content, business_date=NEXT_DAY)["status"], is_stored()) == ("completed", False)
    arr.put_rules(hotel, "channels: [{name: A, origins: WEB, require_price: true}]")
    assert (send(content)["status"], is_stored()) == ("failed", False)
    arr.put_rules(hotel, "default_channel: Changed")
    assert (send(content)["status"], is_stored()) == ("completed", False)
    for_an_agent = {"executor": "agent", "business_date": NEXT_DAY}
    refused = manager.http.post("/arr/jobs", params=for_an_agent, content=content)
    assert refused.json()["code"] == NotForAnAgent.code
    eventually(lambda: not is_stored())


@pytest.mark.parametrize(
    "spoilt", ["breaks off", "breaks before the day", "has too many days", "has no dates"]
)
def test_a_file_whose_days_are_not_all_known_loses_the_rows_too(
    send, arr, hotel, guest, is_stored, spoilt
):
    rows = [row("7", arrival=NEXT_DAY), row(FULL_NAME=guest), row()]
    content = {
        "breaks off": export(rows, hotel)[:-200],
        "breaks before the day": export(rows, hotel).replace(b">7<", b">&<"),
        "has no dates": export([row(FULL_NAME=guest, TRUNC_BEGIN=str(DAY))], hotel),
        "has too many days": export(
            rows + [row(arrival=NEXT_DAY + timedelta(n)) for n in range(400)], hotel
        ),
    }
    send([row()])
    assert send(content[spoilt])["status"] == "failed"

    arr.erase(hotel, DAY)

    assert not is_stored()


def test_naming_the_day_brings_it_back_but_not_its_old_link(send, manager, arr, hotel):
    rows = [row()]
    before = send(rows, business_date=DAY)["days"][0]
    arr.erase(hotel, DAY)
    assert send(rows)["error"]["code"] == "day_erased"

    after = send(rows, business_date=DAY)["days"][0]

    assert (after["version_no"], after["current"]) == (2, True)
    assert manager.get(after["report"]["download_url"]).status_code == 200
    assert manager.get(before["report"]["download_url"]).status_code == 410
    assert arr.try_rules(hotel, "{}", DAY).day.record_count == 1


def test_a_new_file_brings_the_day_back_but_not_the_old_files_rows(
    send, arr, hotel, guest, is_stored
):
    send(old := [row(FULL_NAME=guest), row(arrival=NEXT_DAY)])
    arr.erase(hotel, DAY)
    assert send([row("300")])["days"][0]["current"]
    arr.put_rules(hotel, "default_channel: Changed")

    send(old)

    assert (arr.day(hotel, DAY).totals[0].revenue, is_stored()) == (300, False)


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
    with holding(stack, "arr-ingest", "LOCK TABLE attempts IN SHARE MODE"):
        job_id = send([row("200")], wait=0)["job_id"]
        manager.client.arr.erase(hotel, DAY)

    job = manager.client.arr.job(job_id, wait=60)

    assert job.error.code == "day_erased"
    assert manager.http.get(f"/arr/days/{hotel}/{DAY}").status_code == 410
    source = "SELECT key FROM sources WHERE sha256 = %s"
    assert stack.sql("arr-ingest", source, job.source_sha256) == [(None,)]


def test_a_day_that_never_was_cannot_be_erased(manager, hotel):
    assert manager.http.delete(f"/arr/days/{hotel}/{DAY}").status_code == 404


def test_a_file_that_waits_for_an_agent_is_left_to_the_service_once_a_day_of_it_is_erased(
    send, arr, hotel, guest, is_stored
):
    both = [row(FULL_NAME=guest), row(arrival=NEXT_DAY)]
    job = send(both, executor="agent", business_date=str(NEXT_DAY), wait=0)

    arr.erase(hotel, DAY)

    assert not is_stored()
    with pytest.raises(SourceErased):
        arr.retry(job["job_id"], executor="agent")
    assert arr.retry(job["job_id"]).status == "completed"
