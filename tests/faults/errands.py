"""Typical user tasks. Each records its effects in the journal once they are acknowledged."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from random import Random
from uuid import uuid4

from counterfoil_contracts.console import claim_page, job_page
from tests.faults.journal import Journal
from tests.faults.retrying_client import RetryingClient
from tests.support import opera, routing
from tests.support.invoices import Invoice
from tests.support.patrolling import RECORD
from tests.support.runs import Till, step
from tests.support.task_bots import BotServer


@dataclass
class Desk:
    """A clerk with a hotel of their own, who does one errand at a time."""

    clerk: RetryingClient
    approver: RetryingClient
    hotel: str
    random: Random
    journal: Journal
    till: Till
    bot: BotServer
    versions: Counter = field(default_factory=Counter)


def submit_export(desk, rate=100):
    """An accepted export must lead to a version, a workbook and a brief."""
    day, size = opera.DAY + timedelta(desk.random.randrange(10)), desk.random.randint(2, 200)
    export = opera.export([opera.row(str(rate), arrival=day) for _ in range(size)], desk.hotel)
    job = desk.clerk.post("/arr/jobs", content=export)
    desk.versions[day] += 1
    desk.journal.promise("job", job["job_id"])
    desk.journal.promise("version", job["job_id"], desk.hotel, day, desk.versions[day], size)
    desk.journal.promise("workbook", f"revenue:{desk.hotel}")
    desk.journal.promise("brief", job["job_id"])
    return job


def ingest(desk):
    clerk, rate = desk.clerk, desk.random.randint(100, 999)
    job = clerk.wait_for_job(submit_export(desk, rate))
    assert job["status"] == "completed", job["error"]
    [day] = job["days"]
    _fetch(clerk, day["report"])
    answer = clerk.say(f"ARR on {day['business_date']}")["result"]["answer"]
    assert f"{rate}.00" in answer, answer
    return day


def ingest_a_bad_export(desk):
    job = desk.clerk.post("/arr/jobs", content=f"<RES_DETAIL>{uuid4()}")
    desk.journal.promise("job", job["job_id"])
    desk.journal.promise("notice", desk.clerk.id, "job_failed", job_page(job["job_id"]))
    assert desk.clerk.wait_for_job(job)["status"] == "failed"


def have_a_report_made(desk):
    if not desk.versions:
        ingest(desk)
    [file] = desk.clerk.say("make me a report for March 2026")["result"]["files"]
    desk.journal.promise("report", desk.clerk.id, file["file_name"])
    _fetch(desk.clerk, file)


def share_a_file(desk):
    clerk, reader = desk.clerk, desk.approver
    content = desk.random.randbytes(desk.random.choice((100, 10_000, 2_000_000)))
    file = _saved(desk, content, files={"file": ("figures.bin", content)})
    _fetch(clerk, file)
    page = f"<p>{uuid4()}"
    body = {"html": page, "fileName": "page.html", "artifact_id": file["artifact_id"]}
    revised = _saved(desk, page.encode(), json=body)
    assert revised["revision"] == 2, revised
    clerk.expect_link(revised["download_url"], revised["sha256"])

    wanted = {"artifact_id": file["artifact_id"], "revision": 2, "account_id": reader.id}
    share = clerk.post("/shares", wanted)
    desk.journal.promise("share", share["id"])
    reader.download(revised, share["download_url"])
    if desk.random.random() < 0.5:
        reader.expect_link(share["download_url"], revised["sha256"])
    else:
        clerk.send("DELETE", f"/shares/{share['id']}")
        desk.journal.promise("revocation", share["id"])
        reader.send("GET", share["download_url"], expect=[404])
        reader.expect_link(share["download_url"], None)


def save_a_file_that_expires(desk):
    soon = datetime.now(UTC) + timedelta(seconds=5)
    body = {"html": "<p>For a moment", "fileName": "brief.html", "expires_at": soon.isoformat()}
    response = desk.clerk.send("POST", "/artifacts", json=body, expect=[200, 422])
    if response.is_success:  # 422 if an outage lasted past the expiry
        file = response.json()
        desk.journal.promise("revision", file["artifact_id"], 1, file["sha256"])
        desk.journal.promise("deletion", file["artifact_id"])
        desk.clerk.expect_link(file["download_url"], None)


def claim_expenses(desk):
    clerk, journal, total = desk.clerk, desk.journal, f"{desk.random.randint(20, 90)}.50"
    invoice = Invoice(total=total, day=datetime.now(UTC).date() - timedelta(2)).xml()
    receipt = clerk.post("/receipts", files={"file": ("发票.xml", invoice)})
    file = receipt["file"]
    journal.promise("revision", file["artifact_id"], 1, file["sha256"])
    journal.promise("receipt", file["artifact_id"], total)
    clerk.expect_link(file["download_url"], hashlib.sha256(invoice).hexdigest())

    drafted = clerk.say(f"前天打车花了{total}元")
    journal.promise("claim step", drafted["run_id"], "create")
    claim_id = drafted["result"]["draft_payload"]["claim_id"]
    path = f"/expense-claims/{claim_id}"
    claim = clerk.send("PUT", f"{path}/receipts/{receipt['attachment_id']}").json()
    journal.promise("claim step", claim["history"][-1]["run_id"], "attach")
    submitted = clerk.approve(clerk.say("提交", after=drafted))
    assert submitted["status"] == "succeeded", submitted["result"]["answer"]
    journal.promise("claim step", submitted["run_id"], "submit")
    for action, notice in (("approve", "claim_approved"), ("pay", "claim_paid")):
        claim = desk.approver.post(f"{path}/{action}", {})
        journal.promise("claim step", claim["history"][-1]["run_id"], action)
        journal.promise("notice", clerk.id, notice, claim_page(claim_id))
    assert (claim["status"], claim["total"]) == ("paid", total), claim


def change_the_rules(desk):
    text = f"default_channel: c{uuid4().hex}"
    asked = desk.clerk.say(steps=[step("put_rule_set", property=desk.hotel, text=text)])
    run = desk.clerk.approve(asked)
    assert run["status"] == "succeeded", run["result"]["answer"]
    desk.journal.promise("rule set", desk.hotel, text)


def pay_through_another_system(desk):
    """An outside write that is cut off is never repeated, so its outcome may stay unknown."""
    mark = uuid4().hex
    run = desk.clerk.approve(desk.clerk.say(steps=[step(desk.till.pay, mark=mark)]))
    if run["status"] == "succeeded":
        desk.journal.promise("payment", mark)
    else:
        [call] = desk.clerk.send("GET", f"/agent-runs/{run['run_id']}").json()["tool_calls"]
        assert call["status"] == "unknown", call
        desk.journal.allow("payment", mark)
        desk.journal.reported_failures.append("a payment's outcome was unknown")


def edit_the_routing(desk):
    clerk, lob = desk.clerk, f"LOB-{uuid4().hex[:8].upper()}"
    agents = [card.model_dump(exclude_defaults=True) for card in routing.CARDS]
    for version_no, agent in enumerate(("rail_agent", "limo_agent"), 1):
        body = {"agents": agents, "sop": routing.arranged_by(agent)}
        active = clerk.send("PUT", f"/router/lobs/{lob}", json=body).json()
        desk.journal.promise("routing version", lob, version_no, active["sop_hash"])
        decision = clerk.post("/router/route", {"lob": lob, "query": routing.SIMILAR})
        desk.journal.promise("decision", decision["decision_id"])
        assert (decision["agent"], decision["sop_hash"]) == (agent, active["sop_hash"]), decision


def explore_a_bot(desk):
    clerk, journal = desk.clerk, desk.journal
    plan = {"name": "Greetings", "target": {"kind": "http", "url": desk.bot.url}, "resident": False}
    plan["exploration_seeds"] = {"personas": ["polite"], "goals": ["Say hello"]}
    campaign_id = clerk.post("/api/campaigns", plan)["id"]
    opening = {"campaign_id": campaign_id, "persona": "polite", "goal": "Say hello"}
    opening["seed_ref"] = {"persona_seed": "polite", "goal_seed": "Say hello"}
    session_id = clerk.post("/api/exploration/sessions", opening | {"triggered_by": "a test"})["id"]
    path = f"/api/exploration/sessions/{session_id}"
    for content in (uuid4().hex, uuid4().hex):
        sent = clerk.send("POST", f"{path}/messages", json={"content": content}, expect=[200, 502])
        journal.promise("turn", session_id, content)
        if sent.is_success:
            journal.promise("message to a target", content)
        else:
            journal.allow("message to a target", content)
            journal.reported_failures.append("a patrol's message was cut off")
    clerk.post(f"{path}/close", RECORD)
    journal.promise("session", session_id, 2)
    clerk.post(f"/api/campaigns/{campaign_id}/end")
    journal.promise("campaign", campaign_id, 1)


def rotate_a_key(desk):
    key_id = desk.clerk.post("/keys", {"name": "rotated", "kind": "agent"})["id"]
    desk.journal.promise("key", key_id)
    desk.clerk.send("DELETE", f"/keys/{key_id}")
    desk.journal.promise("key revocation", key_id)


def _saved(desk, content, **request):
    file = desk.clerk.send("POST", "/artifacts", **request).json()
    sha256 = hashlib.sha256(content).hexdigest()
    desk.journal.promise("revision", file["artifact_id"], file["revision"], sha256)
    return file


def _fetch(clerk, file):
    clerk.expect_link(file["download_url"], file["sha256"])
    clerk.download(file)


INSIDE = (
    *(ingest, ingest_a_bad_export, have_a_report_made, share_a_file, save_a_file_that_expires),
    *(claim_expenses, change_the_rules, edit_the_routing, rotate_a_key),
)
"""The errands that have no effect outside the system."""
ALL = (*INSIDE, pay_through_another_system, explore_a_bot)
