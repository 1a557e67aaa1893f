from decimal import Decimal

import pytest

from tests.support.expenses import Chat, upload
from tests.support.invoices import Invoice
from tests.support.waiting import eventually


def changes(run):
    return {change.field: (change.before, change.after) for change in run.trace_summary.changes}


def notices(user, claim):
    return {
        notice.kind
        for notice in user.client.inbox.notifications()
        if claim.claim_no in notice.title
    }


@pytest.mark.long
def test_a_sentence_becomes_a_paid_claim(stack):
    clerk, approver = Chat(stack.user()), Chat(stack.user("finance"))

    drafted = clerk.say("上周三打车花了三百五十二块五")
    claim = clerk.claim()
    assert (drafted.status, drafted.permission_level) == ("succeeded", "draft_write")
    assert clerk.writes(drafted) == [("create_expense_claim_draft", "draft_write")]
    assert (
        changes(drafted).items()
        >= {
            "claim_id": (None, str(claim.claim_id)),
            "claim_no": (None, claim.claim_no),
            "status": (None, "draft"),
        }.items()
    )

    corrected = clerk.say("不对，是325.5")
    assert clerk.writes(corrected) == [("update_expense_claim_draft", "draft_write")]
    assert changes(corrected) == {"total": ("352.50", "325.50")}

    invoice = Invoice(total="325.50").xml()
    attached = clerk.say("这是发票", receipts=[upload(clerk.user, invoice)])
    assert ("attach_receipt", "draft_write") in clerk.writes(attached)

    asked = clerk.say("提交")
    assert (asked.status, asked.permission_level) == ("blocked", "approval_required")
    assert "325.50" in asked.confirmation.summary
    assert clerk.claim().status == "draft"
    submitted = clerk.confirm(asked)
    assert clerk.writes(submitted) == [("submit_expense_claim", "approval_required")]
    assert changes(submitted) == {"status": ("draft", "submitted")}

    eventually(lambda: "claim_submitted" in notices(approver.user, claim))
    (receipt,) = approver.user.client.expenses.claim(claim.claim_id).receipts
    assert approver.user.get(receipt.file.download_url).content == invoice
    approved = approver.confirm(approver.say(f"Approve {claim.claim_no}"))
    assert approver.writes(approved) == [("approve_expense_claim", "approval_required")]
    paid = approver.confirm(approver.say("Record the payment, ref: TX-1"))
    assert approver.writes(paid) == [("record_expense_payment", "approval_required")]
    assert changes(paid) == {"status": ("approved", "paid")}

    final = clerk.claim()
    assert (final.claim_id, final.status, final.total) == (
        claim.claim_id,
        "paid",
        Decimal("325.50"),
    )
    assert [(step.action, step.note) for step in final.history[-3:]] == [
        ("submit", ""),
        ("approve", ""),
        ("pay", "TX-1"),
    ]
    eventually(lambda: notices(clerk.user, claim) == {"claim_approved", "claim_paid"})
