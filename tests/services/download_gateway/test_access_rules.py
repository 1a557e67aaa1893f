"""Every access rule that the contracts declare holds on the HTTP API."""

from datetime import date
from pathlib import Path
from uuid import uuid4

import pytest

from counterfoil.client.http import Resource
from counterfoil_contracts.actors import ROLES
from counterfoil_contracts.arr_ingest.figures import FiguresQuery
from counterfoil_contracts.catalogue import catalogue
from counterfoil_contracts.messages import Command
from counterfoil_contracts.refusals import Forbidden, Problem

OPERATIONS = [m for m in catalogue() if issubclass(m, Command) and m.access.people]
ID, DAY = uuid4(), date(2026, 3, 5)
TARGET = {"kind": "self", "account_id": ID}
CASES = [{"query": "Hello", "agent": None}]
VALUES = {
    **dict.fromkeys(["name", "lob", "property", "file_name", "persona", "goal"], "A"),
    **dict.fromkeys(["as_of", "business_date", "first", "last"], DAY),
    **dict.fromkeys(["version_no", "before", "batch_no"], 1),
    "active": True,
    "agents": [{"name": "A"}],
    "currency": "CNY",
    "experience": {"goal_achieved": True, "emotion": "neutral"},
    "channel": "A",
    "month": "2026-03",
    "results": [{"capability": "A", "passed": True}],
    "seed_ref": {"persona_seed": "A", "goal_seed": "A"},
    "target": TARGET,
    "time_zone": "UTC",
}
OTHER_FIELDS = {
    "CreateCampaign": {"name": "A", "target": TARGET},
    "CreateRole": {"name": "a"},
    "CreateTask": {"name": "A", "cron": "0 0 * * *", "message": "Hello"},
    "EditCampaign": {"campaign_id": ID, "name": "A", "target": TARGET},
    "EditTask": {"task_id": ID, "active": True},
    "RegisterCapability": {"name": "A", "rule": {"property": "A", "text": ""}},
}
HAND_WRITTEN = {
    "AcceptExport": lambda c: c.arr.ingest(Path(__file__)),
    "Calibrate": lambda c: c.routing.calibrate("A", CASES),
    "ChangeAccount": lambda c: c.accounts.change(ID),
    "CorrectDecision": lambda c: c.routing.correct(ID, None),
    "CreateAccount": lambda c: c.accounts.create("A"),
    "CreateKey": lambda c: c.accounts.create_key("A"),
    "CreateShare": lambda c: c.files.share(ID, "A"),
    "CreateSignInLink": lambda c: c.accounts.sign_in_link(ID),
    "CreateWebhook": lambda c: c.webhooks.create(c.url, ["run.ended"]),
    "Decide": lambda c: c.assistant.decide(ID, "approve"),
    "EraseDay": lambda c: c.arr.erase("A", DAY),
    "EraseSnapshot": lambda c: c.snapshots.erase("A", DAY),
    "Evaluate": lambda c: c.routing.evaluate("A", CASES),
    "GetFigures": lambda c: c.hotels.figures(FiguresQuery(metrics=["adr"], first=DAY, last=DAY)),
    "ListParked": lambda c: list(c.system.parked("orchestrator")),
    "Look": lambda c: list(c.patrol.look()),
    "NoteObjects": lambda c: c._http.call(
        Problem, "POST", "/api/v1/arr/s3-events", json={"Event": "s3:TestEvent"}
    ),
    "PutBudget": lambda c: c.hotels.put_budget("A", b"a"),
    "PutRuleSet": lambda c: c.arr.put_rules("A", ""),
    "PutSop": lambda c: c.routing.put_sop("A", ""),
    "ReplayParked": lambda c: c.system.replay("orchestrator", ID),
    "ReprocessDay": lambda c: c.arr.reprocess("A", DAY),
    "RetryJob": lambda c: c.arr.retry(ID),
    "SaveUpload": lambda c: c.files.save_html("<p>", "a.html"),
    "SendMessage": lambda c: c.patrol.send(ID, "Hello"),
    "SetPassword": lambda c: c.accounts.set_password(ID, "long enough a password"),
    "SetPreferences": lambda c: c.inbox.choose({}),
    "StartBeat": lambda c: c.patrol.beat(),
    "TryRuleSet": lambda c: c.arr.try_rules("A", "", DAY),
    "TryRuleSetOnPeriod": lambda c: c.reprocessing.try_rules("A", "", DAY, DAY),
    "TrySop": lambda c: c.routing.dry_run("A", ""),
}
FOLLOW_UPS = {"AwaitReply", "CheckRules"}
"""Sent only after another operation with the same rule has succeeded."""


def send(operation, client):
    if not operation.endpoint:
        return HAND_WRITTEN[operation.__name__](client)
    required = [name for name, field in operation.model_fields.items() if field.is_required()]
    fields = OTHER_FIELDS.get(operation.__name__) or {n: VALUES.get(n, ID) for n in required}
    return Resource(client._http)._send(operation, **fields)


@pytest.fixture(scope="module")
def administrators_agent(stack):
    return stack.agent_of(stack.user("admin"))


@pytest.mark.parametrize(
    "operation", [m for m in OPERATIONS if m.access.roles and m.__name__ not in FOLLOW_UPS]
)
def test_an_account_with_every_other_role_is_refused(stack, operation):
    needed = {role.partition(":")[0] for role in operation.access.roles}
    user = stack.user(*set(ROLES) - needed - {"admin"})
    with pytest.raises(Forbidden, match="This needs the role"):
        send(operation, user.client)


@pytest.mark.parametrize("operation", [m for m in OPERATIONS if not m.access.agents])
def test_an_agents_key_is_refused_even_with_every_role(administrators_agent, operation):
    with pytest.raises(Forbidden, match="An agent's key can't"):
        send(operation, administrators_agent.client)
