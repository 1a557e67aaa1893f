"""Each committed fact is published once, however often it is asked for."""

import json

import pytest

from counterfoil_contracts.arr_ingest.jobs import JobAccepted, JobCompleted
from counterfoil_contracts.arr_ingest.rule_sets import InvalidRules, RuleSetActivated
from counterfoil_contracts.arr_ingest.versions import ErasureCompleted
from tests.support.opera import DAY, row


@pytest.fixture
def published(stack):
    def published(event, about):
        query = "SELECT envelope FROM outbox WHERE subject = %s AND envelope LIKE %s"
        found = stack.sql("arr-ingest", f"{query} ORDER BY id", event.subject(), f"%{about}%")
        return [event.model_validate(json.loads(envelope)["body"]) for (envelope,) in found]

    return published


def test_a_rule_set_going_live_is_published_once(arr, hotel, published):
    live = arr.put_rules(hotel, "default_channel: A")
    arr.put_rules(hotel, "default_channel: A")
    with pytest.raises(InvalidRules):
        arr.put_rules(hotel, "default_chanel: B")

    assert published(RuleSetActivated, hotel) == [RuleSetActivated(**dict(live))]


def test_a_jobs_acceptance_and_completion_are_published_once(send, hotel, published):
    job = send(rows := [row()])
    send(rows)

    job_id, version_id = job["job_id"], job["days"][0]["daily_version_id"]
    assert published(JobAccepted, job_id) == [JobAccepted(job_id=job_id, trigger="upload")]
    assert published(JobCompleted, job_id) == [
        JobCompleted(job_id=job_id, properties=[hotel], daily_version_ids=[version_id])
    ]


def test_a_failed_job_is_not_published_as_completed(send, published):
    job_id = send([row("x")])["job_id"]

    assert (len(published(JobAccepted, job_id)), published(JobCompleted, job_id)) == (1, [])


def test_a_completed_erasure_is_published_once(send, arr, hotel, published):
    send([row()])

    erasure = arr.erase(hotel, DAY)

    assert published(ErasureCompleted, hotel) == [
        ErasureCompleted(property=hotel, business_date=DAY, erasure_id=erasure.id)
    ]
