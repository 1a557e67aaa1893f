import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from tests.support.ledgers import holding
from tests.support.opera import DAY, export, row
from tests.support.waiting import eventually

NEEDS_A_PRICE = "channels: [{name: Crew, rate_codes: CREW, require_price: true}]"


def test_an_export_becomes_a_day_and_a_workbook(send, manager, hotel):
    job = send([row("100"), row("200.5", nights=2), row(arrival=date(2026, 3, 6))])

    assert (job["status"], job["error"]) == ("completed", None)
    assert [(d["business_date"], d["version_no"], d["record_count"]) for d in job["days"]] == [
        ("2026-03-05", 1, 2),
        ("2026-03-06", 1, 1),
    ]
    [attempt] = job["attempts"]
    assert attempt["fetch_started_at"] < attempt["process_started_at"] < attempt["ended_at"]
    day = manager.http.get(f"/arr/days/{hotel.lower()}/{DAY}").json()
    figures = {"currency": "CNY", "rooms": 2, "rooms_sold": 2, "room_nights": 3}
    assert day["totals"] == [figures | {"revenue": "501.00", "arr": "167.00"}]
    workbook = manager.get(day["report"]["download_url"])
    assert hashlib.sha256(workbook.content).hexdigest() == job["days"][0]["report"]["sha256"]
    assert f"{hotel}-2026-3.5.xlsx" in workbook.headers["content-disposition"]


@pytest.mark.parametrize(
    ("spoil", "code", "expected"),
    [
        (lambda xml: xml[:-200], "broken_xml", "truncated"),
        (lambda xml: xml.replace(b"RES_DETAIL", b"GIBYROOM"), "wrong_report", "GIBYROOM"),
        (lambda xml: xml.replace(b">BAR<", b">CREW<", 1), "unpriced_row", "Crew requires a price"),
    ],
)
def test_a_bad_file_fails_with_its_cause_and_leaves_every_day_as_it_was(
    send, manager, hotel, spoil, code, expected
):
    manager.client.arr.put_rules(hotel, NEEDS_A_PRICE)
    send([row()])
    before = manager.client.arr.day(hotel, DAY)

    job = send(spoil(export([row(arrival=date(2026, 3, 6)), row("999")], hotel)))

    assert (job["status"], job["error"]["code"], job["days"]) == ("failed", code, [])
    assert expected in job["error"]["detail"]
    assert len(job["attempts"]) == 1
    assert manager.get(job["exception_report"]["download_url"]).content.startswith(b"PK")
    assert manager.client.arr.day(hotel, DAY) == before
    assert manager.http.post(f"/arr/jobs/{job['job_id']}/attempts").json()["code"] == "job_settled"


def test_twenty_simultaneous_uploads_make_one_version(send, manager, hotel):
    rows = [row()]
    with ThreadPoolExecutor(20) as pool:
        jobs = list(pool.map(send, [rows] * 20))

    assert len({(job["job_id"], job["status"]) for job in jobs}) == 1
    assert len(list(manager.client.arr.versions(hotel, DAY))) == 1


def test_the_same_file_again_changes_nothing_and_says_how_to_restore_it(send, manager, hotel):
    earlier, later = [row("100")], [row("200")]
    first = send(earlier)
    send(later)
    manager.client.arr.put_rules(f"{hotel}X", "default_channel: Another hotel's")

    again = send(earlier)

    assert (again["job_id"], again["days"][0]["current"]) == (first["job_id"], False)
    assert [notice["detail"] for notice in again["notices"]] == [
        f"Kept, but not current: {hotel} {DAY} v1. Restore a version to use its figures."
    ]
    assert manager.client.arr.day(hotel, DAY).version_no == 2
    assert manager.get(first["days"][0]["report"]["download_url"]).status_code == 200


def test_the_same_file_under_new_rules_is_a_new_job_but_a_comment_is_no_new_rule(
    send, manager, hotel
):
    rows = [row()]
    manager.client.arr.put_rules(hotel, "default_channel: A")
    first = send(rows)
    manager.client.arr.put_rules(hotel, "# a note\ndefault_channel: A")
    assert send(rows)["job_id"] == first["job_id"]
    manager.client.arr.put_rules(hotel, "default_channel: B")
    assert send(rows)["days"][0]["version_no"] == 2


def test_an_idempotency_key_covers_the_file_not_where_it_was_staged(manager, hotel):
    def post(content):
        return manager.http.post("/arr/jobs", content=content, headers={"Idempotency-Key": hotel})

    xml = export([row()], hotel)
    assert post(xml).json()["job_id"] == post(xml).json()["job_id"]
    assert post(xml + b"\n").json()["code"] == "idempotency_key_reused"


def test_the_job_accepted_last_is_current_whichever_finishes_last(stack, send, manager, hotel):
    """The first job is held up, so that the second overtakes it."""
    with stack.connect("arr-ingest") as ledger:
        ledger.execute(
            """CREATE FUNCTION hold_up() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                 PERFORM pg_advisory_xact_lock(7) FROM jobs
                 WHERE id = NEW.job_id AND file_name = 'slow';
                 RETURN NEW; END $$;
               CREATE TRIGGER hold_up BEFORE UPDATE ON attempts
                 FOR EACH ROW EXECUTE FUNCTION hold_up();
               SELECT pg_advisory_lock(7)"""
        )
        slow = manager.http.post("/arr/jobs", files={"file": ("slow", export([row("100")], hotel))})
        fast = send([row("200")])
        ledger.execute("SELECT pg_advisory_unlock(7)")
        overtaken = manager.client.arr.job(slow.json()["job_id"], wait=60)
        ledger.execute("DROP FUNCTION hold_up CASCADE")

    assert (fast["days"][0]["version_no"], overtaken.days[0].version_no) == (1, 2)
    assert manager.client.arr.day(hotel, DAY).totals[0].revenue == 200


def test_a_crash_opens_a_new_attempt(stack, send, manager, hotel):
    with holding(stack, "arr-ingest", "LOCK TABLE versions IN SHARE MODE"):
        job_id = send([row()], wait=0)["job_id"]
        eventually(
            lambda: [a for a in manager.client.arr.job(job_id).attempts if a.process_started_at]
        )
        stack.kill("arr-ingest")

    job = manager.client.arr.job(job_id, wait=60)

    assert [attempt.outcome for attempt in job.attempts] == ["interrupted", "committed"]
    assert (job.status, job.days[0].version_no) == ("completed", 1)


def test_attempts_are_bounded_and_then_an_operator_opens_the_next(stack, send, manager, hotel):
    stack.sql("arr-ingest", f"ALTER TABLE days ADD CONSTRAINT outage CHECK (property <> '{hotel}')")
    job_id = send([row()], wait=0)["job_id"]
    nearly_spent = (
        "UPDATE tasks SET tries = 7 WHERE body->>'job_id' = %s AND error IS NOT NULL RETURNING 1"
    )
    eventually(lambda: stack.sql("arr-ingest", nearly_spent, job_id))
    failed = manager.client.arr.job(job_id, wait=60)
    stack.sql("arr-ingest", "ALTER TABLE days DROP CONSTRAINT outage")

    assert failed.error.code == "attempts_exhausted"
    assert {attempt.outcome for attempt in failed.attempts} == {"interrupted"}
    assert manager.client.arr.retry(job_id).status == "completed"

    [parked] = [
        p for p in stack.admin.client.system.parked("arr-ingest") if p.trace_id == failed.trace_id
    ]
    stack.run("parked", "replay", "arr-ingest", parked.id)
    eventually(lambda: not stack.sql("arr-ingest", "SELECT 1 FROM tasks WHERE id = %s", parked.id))
    assert len(list(manager.client.arr.versions(hotel, DAY))) == 1


def test_facts_are_in_while_the_workbook_waits_for_artifact_store(stack, send, manager, hotel):
    with stack.frozen("artifact-store"):
        job_id = send([row()], wait=0)["job_id"]
        eventually(lambda: manager.client.arr.job(job_id).status == "committed")
        assert manager.client.arr.day(hotel, DAY).report is None
    assert manager.client.arr.job(job_id, wait=60).days[0].report


def test_an_empty_file_takes_its_day_from_the_form(manager, hotel):
    form = {"property": hotel, "business_date": str(DAY)}
    job = manager.http.post("/arr/jobs?wait=60", files={"file": export([])}, data=form).json()
    assert [(day["property"], day["record_count"]) for day in job["days"]] == [(hotel, 0)]


def test_choosing_one_day_says_which_were_left(send):
    job = send([row(), row(arrival=date(2026, 3, 6))], business_date=DAY)
    assert len(job["days"]) == 1
    assert "2026-03-06" in job["notices"][0]["detail"]


def test_jobs_too_large_for_one_message_are_listed_over_several_pages(stack, send, hotel):
    clerk = stack.user(f"revenue:{hotel}")
    sent = [send([row()], clerk)["job_id"] for _ in range(3)]
    # As large as the job of a year's export, which would take too long to make.
    notices = json.dumps(
        [{"code": "other_days", "detail": "x" * 150_000, "count": 1, "values": []}]
    )
    enlarge = "UPDATE jobs SET notices = %s WHERE id = ANY(%s::uuid[])"
    stack.sql("arr-ingest", enlarge, notices, sent[:2])

    assert [str(job.job_id) for job in clerk.client.arr.jobs()] == sent[::-1]


def test_an_unknown_executor_in_a_form_is_refused(manager, hotel):
    form = {"files": {"file": export([row()], hotel)}, "data": {"executor": "agnet"}}

    assert "executor" in manager.http.post("/arr/jobs", **form).json()["detail"]
