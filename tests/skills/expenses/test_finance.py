"""What finance may see of another's claim, and do with its own."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from counterfoil_contracts.orchestrator.expenses import ClaimFilter, DuplicateReceipt
from counterfoil_contracts.orchestrator.tasks import TaskPlan
from counterfoil_contracts.refusals import Forbidden
from tests.support.expenses import Chat, claim_of, line, upload
from tests.support.ledgers import holding, waiting_for
from tests.support.runs import run_steps, step
from tests.support.waiting import eventually


@pytest.fixture
def finance(stack):
    return stack.user("finance")


@pytest.fixture
def clerk(stack):
    return stack.user()


@pytest.fixture
def receipt(clerk):
    return upload(clerk, f"unreadable {clerk.id}".encode(), "a.bin")


def opens(user, receipt):
    return user.get(receipt["file"]["download_url"]).is_success


def test_a_draft_is_its_owners_alone(stack, clerk, finance):
    draft = claim_of(clerk)

    for reader in (finance, stack.admin):
        assert reader.http.get(f"/expense-claims/{draft.claim_id}").status_code == 404
        assert list(reader.client.expenses.claims(ClaimFilter(claim_no=draft.claim_no))) == []
    assert Chat(finance).say(f"Show me {draft.claim_no}").result.draft_payload is None


def test_a_submitted_claims_flags_name_no_draft(clerk, finance):
    draft, submitted = claim_of(clerk), claim_of(clerk, submitted=True)

    assert draft.claim_no not in finance.http.get(f"/expense-claims/{submitted.claim_id}").text


def test_a_task_that_notifies_a_role_leaves_out_its_accounts_drafts(stack, finance):
    draft = claim_of(finance, line("501"))
    plan = {"routine": "expense_risk_check", "cron": "0 0 1 1 *", "notify_role": "finance"}
    task = stack.admin.client.tasks.create(TaskPlan(name="risks", account_id=finance.id, **plan))

    run = stack.admin.client.assistant.ask(source="schedule", task_id=task.id)

    stack.admin.client.tasks.delete(task.id)
    assert run.status == "succeeded"
    assert draft.claim_no not in run.result.answer


def test_a_conversation_goes_on_after_its_claim_is_withdrawn(clerk, finance):
    claim, chat = claim_of(clerk, submitted=True), Chat(finance)
    chat.say(f"Show me {claim.claim_no}")
    clerk.client.expenses.step(claim.claim_id, "withdraw")

    assert clerk.name not in chat.say("What is the status of the claim?").model_dump_json()
    chat.say("Lunch yesterday 48 yuan")
    assert (chat.claim().owner_id, chat.claim().total) == (finance.id, 48)


def test_a_receipt_opens_only_while_its_claim_is_with_finance(clerk, finance, receipt):
    claim, opened = claim_of(clerk, receipts=[receipt]), []

    for user, action in (
        *((clerk, "submit"), (finance, "return"), (clerk, "submit"), (clerk, "withdraw")),
        *((clerk, "submit"), (finance, "approve"), (finance, "pay")),
    ):
        user.client.expenses.step(claim.claim_id, action)
        opened.append(opens(finance, receipt))

    assert opened == [True, False, True, False, True, True, True]


def test_a_detached_receipt_stays_closed_when_its_claim_comes_back(clerk, finance, receipt):
    claim = claim_of(clerk, receipts=[receipt], submitted=True)
    finance.client.expenses.step(claim.claim_id, "return")

    clerk.client.expenses.detach(claim.claim_id, receipt["attachment_id"])
    clerk.client.expenses.step(claim.claim_id, "submit")

    assert not opens(finance, receipt)


def test_a_submission_that_loses_a_race_opens_nothing(stack, clerk, finance, receipt):
    claim, winner = claim_of(clerk, receipts=[receipt]), claim_of(stack.user())
    hold = ("INSERT INTO expense_holds VALUES (%s, %s)", f"file:{receipt['file']['sha256']}")

    with ThreadPoolExecutor() as pool, holding(stack, "orchestrator", *hold, winner.claim_id) as db:
        submitting = pool.submit(clerk.client.expenses.step, claim.claim_id, "submit")
        eventually(lambda: waiting_for(db))

    assert isinstance(submitting.exception(), DuplicateReceipt)
    assert not opens(finance, receipt)


def test_finance_cannot_keep_anothers_file_as_its_own_receipt(clerk, finance, receipt):
    claim_of(clerk, receipts=[receipt], submitted=True)

    keep = step("store_receipt", artifact_id=receipt["file"]["artifact_id"], revision=1)

    assert run_steps(finance, keep).status == "failed"


def test_nobody_records_the_payment_of_their_own_claim(stack, clerk, finance):
    ours, colleague = finance.client.expenses, stack.user("finance").client.expenses
    own, other = claim_of(finance, submitted=True), claim_of(clerk, submitted=True)
    for claim in (own, other):
        colleague.step(claim.claim_id, "approve")
    batch_no = ours.create_batch().batch_no

    with pytest.raises(Forbidden, match="own claim"):
        ours.step(own.claim_id, "pay")
    with pytest.raises(Forbidden, match=own.claim_no):
        ours.pay_batch(batch_no)
    for message in (f"Mark {own.claim_no} as paid", f"Mark batch {batch_no} as paid"):
        assert Chat(finance).say(message).permission_level == "forbidden"

    assert {ours.claim(claim.claim_id).status for claim in (own, other)} == {"approved"}
    colleague.step(own.claim_id, "pay")
    assert ours.pay_batch(batch_no).unpaid == 0
