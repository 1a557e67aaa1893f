"""Helpers for expense tests: a chat on a fixed day, uploads, lines and claims."""

import re
from datetime import UTC, datetime, timedelta
from uuid import UUID

from counterfoil_contracts.orchestrator.expenses import Line

TODAY = "2026-03-12"  # a Thursday


class Chat:
    def __init__(self, user):
        self.user, self.conversation_id, self.claim_id = user, None, None

    def say(self, message="", *, receipts=(), action=None, form=None, **context):
        context |= {"today": TODAY, "attachment_ids": [r["attachment_id"] for r in receipts]}
        run = self.user.client.assistant.ask(
            message,
            conversation_id=self.conversation_id,
            context=context,
            review_action=action,
            review_form_values=form,
        )
        self.conversation_id = run.conversation_id
        if run.result.draft_payload:
            self.claim_id = UUID(run.result.draft_payload["claim_id"])
        return run

    def confirm(self, run):
        assert run.requires_confirmation, run.result.answer
        return self.user.client.assistant.decide(run.confirmation.id, "approve")

    def claim(self):
        return self.user.client.expenses.claim(self.claim_id)

    def writes(self, run):
        calls = self.user.client.assistant.run(run.run_id).tool_calls
        return [(c.tool_name, c.permission_level) for c in calls if c.permission_level != "read"]


def upload(user, content, name="发票"):
    response = user.http.post("/receipts", files={"file": (name, content)})
    assert response.is_success, response.text
    return response.json()


def line(amount="35.00", **fields):
    """Dated yesterday, since routes check against the real date."""
    usual = {"currency": "CNY", "date": datetime.now(UTC).date() - timedelta(1), "category": "taxi"}
    return Line(amount=amount, **usual | fields)


def claim_of(user, *lines, receipts=(), submitted=False):
    expenses = user.client.expenses
    claim = expenses.create(lines or [line()])
    for receipt in receipts:
        claim = expenses.attach(claim.claim_id, receipt["attachment_id"])
    return expenses.step(claim.claim_id, "submit") if submitted else claim


def flags(claim):
    return {flag.code for flag in claim.risk_flags}


def english_in(text):
    """Runs of two English words, and unworded messages. Codes and names are single words."""
    return re.findall(r"\b[A-Za-z][a-z']+ [a-z]+\b|\$msgid", text)
