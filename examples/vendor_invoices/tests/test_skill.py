from decimal import Decimal

import pytest
from vendor_invoices.skill import InvoiceApproved, propose_approvals, skill

from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_skills import AwaitsConfirmation
from counterfoil_skills.testing import SkillHarness

PAPER = {"invoice_no": "INV-1001", "vendor": "Paper mill", "amount": "1280.50"}


@pytest.fixture
async def clerk(database_url):
    async with SkillHarness(skill, roles=["accounts_payable"], database_url=database_url) as clerk:
        await clerk.call("register_invoice", PAPER)
        yield clerk


async def test_an_invoice_number_is_registered_once(clerk):
    with pytest.raises(InvalidRequest) as refused:
        await clerk.call("register_invoice", PAPER | {"invoice_no": "inv-1001", "amount": "9"})

    assert refused.value.detail.render("zh") == "发票 INV-1001 已经登记过了。"
    assert [each.amount for each in await clerk.call("open_invoices")] == [Decimal("1280.50")]


async def test_the_routine_proposes_an_open_invoice_and_its_approval_closes_it(clerk):
    with pytest.raises(AwaitsConfirmation):
        await propose_approvals(clerk)
    [waiting] = clerk.pending
    assert waiting.proposal.summary == "Approve invoice INV-1001 of Paper mill: 1,280.50 CNY"

    await clerk.confirm()

    assert clerk.events == [InvoiceApproved(**PAPER, currency="CNY")]
    with pytest.raises(NotFound, match="no open invoice INV-1001"):
        await clerk.call("approve_invoice", {"invoice_no": "INV-1001"})
