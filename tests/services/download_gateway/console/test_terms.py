from typing import get_args

import pytest

from counterfoil_contracts.arr_ingest import days, facts, jobs
from counterfoil_contracts.exploration_patrol import beats, campaigns, findings, sessions, verdicts
from counterfoil_contracts.orchestrator import (
    capabilities,
    expense_batches,
    expense_receipts,
    expense_totals,
    expense_values,
    expenses,
    roles,
    runs,
    webhooks,
)
from counterfoil_contracts.supervisor_router import decisions, lobs
from counterfoil_skills.events import public_events
from download_gateway.console.sections import SECTIONS
from download_gateway.console.terms import TERMS

CODES = {
    "job": jobs.JobStatus,
    "trigger": jobs.Trigger,
    "executor": jobs.Executor,
    "outcome": days.Outcome,
    "reason": facts.Reason,
    "run": runs.RunStatus,
    "call": runs.CallStatus,
    "source": runs.Source,
    "level": runs.Level,
    "confirmation": runs.ConfirmationStatus,
    "claim": expenses.ClaimStatus,
    "history": expenses.Action,
    "stage": expenses.Stage,
    "approval": expenses.Stage,
    "waiver": expenses.Waiver,
    "rate_source": expenses.RateSource,
    "batch": expense_batches.BatchStatus,
    "grouping": expense_totals.Grouping,
    "receipt_kind": expense_receipts.ReceiptKind,
    "category": expense_values.Category,
    "review": expense_receipts.ReviewMark,
    "capability": capabilities.Kind,
    "delivery": webhooks.DeliveryStatus,
    "role_source": roles.RoleSource,
    "verdict": decisions.Outcome,
    "lob_origin": lobs.Origin,
    "threshold_origin": lobs.ThresholdOrigin,
    "campaign": campaigns.CampaignStatus,
    "session": sessions.SessionStatus,
    "session_verdict": verdicts.SessionVerdict,
    "case": findings.CaseState,
    "emotion": sessions.Emotion,
    "finding": findings.FindingKind,
    "beat": beats.Verdict,
}


@pytest.mark.parametrize("kind", CODES)
def test_every_code_has_a_name(kind):
    assert set(TERMS[kind]) >= set(get_args(CODES[kind]))


def test_every_section_has_a_name():
    assert set(TERMS["section"]) == set(SECTIONS)


def test_every_public_event_has_a_name():
    assert set(TERMS["event"]) == set(public_events([]))
