"""Compares an installation's ledgers and buckets with its clients' journal."""

import hashlib
import time
from collections import Counter
from typing import NamedTuple

import httpx

from counterfoil_contracts.catalogue import catalogue
from counterfoil_contracts.messages import Event
from counterfoil_runtime.discovery import installed_services
from counterfoil_runtime.subjects import consumer_of
from tests.faults.journal import effect

_OWN_TRACE = "a" * 32  # tells the audit's downloads from the clients'

# By service and kind, a query for the effects of that kind, with the details that errands record.
EFFECTS = {
    "arr-ingest": {
        "job": "SELECT id FROM jobs",
        "version": """SELECT job_id, property, business_date, version_no,
            (SELECT count(*) FROM facts WHERE version_id = id) FROM versions""",
        "rule set": "SELECT property, text FROM rule_sets WHERE property <> 'default'",
    },
    "artifact-store": {
        "revision": """SELECT artifact_id, revision, sha256 FROM revisions
            WHERE producer = 'download-gateway'""",
        "workbook": """SELECT origins->0->'roles'->>0 FROM revisions
            WHERE producer = 'arr-ingest' AND origins->0->'roles'->>0 <> 'revenue'""",
        "report": """SELECT owner_id, file_name FROM revisions JOIN artifacts a
            ON a.id = artifact_id WHERE producer = 'orchestrator'""",
        "deletion": "SELECT artifact_id FROM revisions WHERE key IS NULL",
        "share": "SELECT id FROM shares",
        "revocation": "SELECT id FROM shares WHERE revoked_at IS NOT NULL",
    },
    "download-gateway": {
        "delivery": f"""SELECT DISTINCT account_id, artifact_id, revision FROM deliveries
            WHERE trace_id IS DISTINCT FROM '{_OWN_TRACE}'""",
        "key": "SELECT id FROM keys WHERE kind = 'agent'",
        "key revocation": "SELECT id FROM keys WHERE revoked_at IS NOT NULL",
    },
    "orchestrator": {
        "run": "SELECT id FROM runs WHERE conversation_id IS NOT NULL",
        "brief": """SELECT context->'event'->>'job_id' FROM runs
            WHERE source = 'event' AND status = 'succeeded'""",
        "approved call": "SELECT confirmation_id FROM tool_calls WHERE confirmation_id IS NOT NULL",
        "claim step": "SELECT run_id, action FROM expense_history",
        "receipt": "SELECT file->>'artifact_id' AS id, figures->>'total' FROM expense_receipts",
        "notice": """SELECT account_id, kind, link FROM notifications
            WHERE kind IN ('job_failed', 'claim_approved', 'claim_paid')""",
    },
    "supervisor-router": {
        "routing version": "SELECT lob, version_no, sop_hash FROM versions WHERE lob ^@ 'LOB-'",
        "decision": "SELECT decision_id FROM decisions WHERE lob ^@ 'LOB-'",
    },
    "exploration-patrol": {
        "campaign": "SELECT id, sessions_used FROM campaigns",
        "session": "SELECT id, turns_used FROM sessions",
        "turn": "SELECT session_id, content FROM turns",
    },
}

# Leaves out periodic jobs, whose key is their kind, and tasks that are due later.
_TASKS = """SELECT kind, id, error FROM tasks WHERE key IS DISTINCT FROM kind
    AND (tries > 0 OR due_at < now() + interval '1 minute')"""
UNFINISHED = [
    *((service, "task", _TASKS) for service in installed_services()),
    *(
        (service, "unpublished event", "SELECT subject, id FROM outbox WHERE published_at IS NULL")
        for service in installed_services()
    ),
    ("arr-ingest", "job", "SELECT id FROM jobs WHERE status NOT IN ('completed', 'failed')"),
    ("arr-ingest", "attempt", "SELECT job_id FROM attempts WHERE ended_at IS NULL"),
    ("arr-ingest", "workbook", "SELECT job_id FROM unpublished"),
    ("artifact-store", "attestation", "SELECT id FROM revisions WHERE tool_finished_at IS NULL"),
    ("orchestrator", "run", "SELECT id FROM runs WHERE status = 'running'"),
    ("orchestrator", "call", "SELECT tool_name, id FROM tool_calls WHERE status = 'running'"),
    (
        "exploration-patrol",
        "turn",
        "SELECT content FROM turns WHERE reply IS NULL AND error IS NULL",
    ),
]


class AuditFailure(NamedTuple):
    fault: str
    detail: str


def audit(stack, load, journal=None, *, seconds=180):
    """Returns every fault, after waiting up to `seconds` for unfinished work."""
    journal, deadline = journal or load.journal, time.monotonic() + seconds
    while (stuck := list(_unfinished(stack))) and time.monotonic() < deadline:
        time.sleep(0.5)
    found, promised = Counter(_effects(stack, load)), Counter(journal.promised)
    return [
        *(AuditFailure(*failure) for failure in journal.failures),
        *(AuditFailure("stuck", what) for what in stuck),
        *(AuditFailure("lost", " ".join(each)) for each in promised - found),
        *(
            AuditFailure("twice", " ".join(each))
            for each in found - promised - Counter(journal.allowed)
        ),
        *(AuditFailure("dead link", what) for what in _without_bytes(stack)),
        *_follow(stack, journal.links),
    ]


def _effects(stack, load):
    for service, queries in EFFECTS.items():
        with stack.connect(service) as ledger:
            for kind, query in queries.items():
                yield from (effect(kind, *row) for row in ledger.execute(query))
    yield from (effect("payment", paid["mark"]) for paid in load.till.paid)
    yield from (effect("message to a target", asked["message"]) for _, asked in load.bot.requests)


def _unfinished(stack):
    """Events first: one that is handled meanwhile then shows as the task that it has started."""
    for event in (message for message in catalogue() if issubclass(message, Event)):
        for listener in event.listeners:
            sent = stack.sql(
                event.owner, "SELECT id FROM outbox WHERE subject = %s", event.subject()
            )
            inbox = "SELECT id FROM inbox WHERE scope = %s"
            unheard = set(sent) - set(stack.sql(listener, inbox, consumer_of(listener, event)))
            yield from (f"{listener} has not heard {event.__name__} {id}" for (id,) in unheard)
    for service, what, query in UNFINISHED:
        yield from (f"{service}'s {what} {tuple(row)}" for row in stack.sql(service, query))


def _follow(stack, links):
    own = {"traceparent": f"00-{_OWN_TRACE}-{_OWN_TRACE[:16]}-01"}
    with httpx.Client(base_url=stack.url, headers=own, timeout=60, trust_env=False) as http:
        for link in links:
            response = http.get(link.url, headers={"X-API-Key": link.api_key})
            if link.sha256 is None:
                if response.status_code not in (404, 410):
                    yield AuditFailure("lost", f"the end of {link.url}")
            elif hashlib.sha256(response.content).hexdigest() != link.sha256:
                yield AuditFailure("dead link", f"{link.url} answers {response.status_code}")


def _without_bytes(stack):
    """A gateway may answer a link from its cache, so the buckets are read too."""
    for revision in stack.admin.client.files.verify():
        if revision.damage:
            yield f"{revision.artifact_id}, revision {revision.revision}: {revision.damage}"
    stored = {o.object_name for o in stack.s3("arr-ingest").list_objects("counterfoil-arr-ingest")}
    for (key,) in stack.sql("arr-ingest", "SELECT key FROM sources WHERE key IS NOT NULL"):
        if key not in stored:
            yield f"the export {key} is missing"
