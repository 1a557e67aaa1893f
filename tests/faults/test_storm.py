"""A short storm, and faults planted afterwards, which the audit must find."""

from contextlib import contextmanager
from io import BytesIO

import pytest

from tests.faults.audit import audit
from tests.faults.fleet import Fleet
from tests.faults.load import Load
from tests.faults.storm import Kill, run_storm

pytestmark = pytest.mark.long

KILLS = [
    Kill("arr-ingest"),
    Kill("postgres"),
    Kill("orchestrator.2"),
    Kill("nats", hang=0.5, lose_store=True),
    Kill("download-gateway"),
    Kill("s3"),
    Kill("artifact-store.2"),
]


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("fleet"), {"LEASE_SECONDS": 4, "SWEEP_SECONDS": 1}) as fleet:
        yield fleet


@pytest.fixture(scope="module")
def load(fleet):
    with Load(fleet, fleet.urls) as load:
        run_storm(fleet, load, KILLS, operations=120, desks=8)
        yield load


def faults(fleet, load):
    return {finding.fault for finding in audit(fleet, load, seconds=0)}


def test_nothing_is_lost_repeated_or_stuck_after_a_storm(fleet, load):
    assert audit(fleet, load) == []
    assert any(operation.retries for operation in load.journal.operations)


@contextmanager
def planted(fleet, service, table, change):
    """Applies the change, and restores the table after the block."""
    with fleet.connect(service) as ledger:
        ledger.execute(f"CREATE TEMPORARY TABLE kept AS TABLE {table}; {change}")
        try:
            yield
        finally:
            ledger.execute(f"DELETE FROM {table}; INSERT INTO {table} TABLE kept")


@pytest.mark.parametrize(
    ("fault", "service", "table", "change"),
    [
        ("lost", "download-gateway", "deliveries", "DELETE FROM deliveries"),
        (
            "twice",
            "orchestrator",
            "notifications",
            """INSERT INTO notifications (id, account_id, kind, title, body, link, created_at)
            SELECT gen_random_uuid(), account_id, kind, title, body, link, created_at
            FROM notifications WHERE kind = 'claim_paid' LIMIT 1""",
        ),
        (
            "stuck",
            "arr-ingest",
            "attempts",
            "UPDATE attempts SET ended_at = NULL WHERE attempt_no = 1",
        ),
    ],
    ids=["lost", "twice", "stuck"],
)
def test_the_audit_finds_a_fault_planted_in_a_ledger(fleet, load, fault, service, table, change):
    with planted(fleet, service, table, change):
        assert faults(fleet, load) == {fault}


def test_the_audit_finds_a_link_without_its_bytes(fleet, load):
    s3, bucket = fleet.s3("artifact-store"), "counterfoil-artifact-store"
    [(key,)] = fleet.sql("artifact-store", "SELECT max(key) FROM revisions")
    content = s3.get_object(bucket, key).data
    s3.remove_object(bucket, key)
    try:
        assert faults(fleet, load) == {"dead link"}
    finally:
        s3.put_object(bucket, key, BytesIO(content), len(content))
