"""Suppliers' invoices: a clerk registers one, and someone in finance approves it."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field, StringConstraints
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_contracts.values import Name
from counterfoil_skills import (
    AgentTurn,
    Call,
    Db,
    Proposal,
    Reply,
    Routine,
    Skill,
    SkillContext,
    SkillEvent,
    Tables,
    column,
    new_metadata,
    tool,
)

metadata = new_metadata()
invoices = sa.Table(
    "vendor_invoices",
    metadata,
    column("invoice_no", sa.Text, primary_key=True),
    column("vendor", sa.Text),
    column("amount", sa.Numeric(14, 2)),
    column("currency", sa.Text),
    column("approved_by", sa.Text, nullable=True),
)
unapproved = invoices.select().filter_by(approved_by=None).order_by(invoices.c.invoice_no)


class InvoiceKey(Model):
    invoice_no: Annotated[Name, StringConstraints(to_upper=True)] = Field(title="Invoice number")


class Invoice(InvoiceKey):
    vendor: Name
    amount: Decimal = Field(gt=0, max_digits=14, decimal_places=2)
    currency: str = Field("CNY", pattern="^[A-Z]{3}$")


class InvoiceApproved(SkillEvent):
    event_type = "invoice.approved"
    role = "accounts_payable"

    invoice_no: str
    amount: Decimal
    currency: str


@tool(
    level="read",
    role="accounts_payable",
    examples=["Which vendor invoices are open?", "有哪些供应商发票还没审批"],
)
async def open_invoices(call: Call) -> list[Invoice]:
    """List the open vendor invoices."""
    return await call.reads.all(Invoice, unapproved)


@tool(
    level="draft_write",
    role="accounts_payable",
    examples=["Register a vendor invoice", "Record a supplier's bill", "登记一张供应商发票"],
)
async def register_invoice(invoice: Invoice, call: Call) -> Invoice:
    """Register a vendor invoice."""
    row = insert(invoices).values(dict(invoice)).on_conflict_do_nothing().returning(invoices)
    if registered := await call.db.first(Invoice, row):
        return registered
    raise InvalidRequest(Text("Invoice {no} is registered already.", no=invoice.invoice_no))


async def find_open(db: Db, key: InvoiceKey) -> Invoice:
    if invoice := await db.first(Invoice, unapproved.filter_by(**dict(key)).with_for_update()):
        return invoice
    raise NotFound(Text("There is no open invoice {no}.", no=key.invoice_no))


async def describe_approval(key: InvoiceKey, context: SkillContext) -> Proposal:
    invoice = dict(await find_open(context.reads, key))
    return Proposal(
        Text("Approve invoice {invoice_no} of {vendor}: {amount:number} {currency}", **invoice)
    )


@tool(
    level="approval_required",
    role="accounts_payable",
    approver="finance",
    propose=describe_approval,
    examples=["Approve vendor invoice INV-1001", "批准供应商发票 INV-1001"],
)
async def approve_invoice(key: InvoiceKey, call: Call) -> Invoice:
    """Approve a vendor invoice for payment."""
    assert call.approved_by
    invoice = await find_open(call.db, key)
    approval = invoices.update().filter_by(**dict(key)).values(approved_by=call.approved_by.name)
    await call.db.execute(approval)
    call.publish(InvoiceApproved.model_validate(dict(invoice)))
    return invoice


async def propose_approvals(turn: AgentTurn) -> Reply:
    numbers = [invoice.invoice_no for invoice in await turn.call(open_invoices)]
    outcomes = await turn.call_all([(approve_invoice, {"invoice_no": no}) for no in numbers])
    if approved := [each.invoice_no for each in outcomes if isinstance(each, Invoice)]:
        return Reply(answer=Text("Approved for payment: {numbers:and}.", numbers=approved))
    return Reply(answer=Text("No invoice was approved."), quiet=True)


skill = Skill(
    "vendor_invoices",
    description="Vendors' invoices, from registration to approval",
    roles=["accounts_payable"],
    tools=[open_invoices, register_invoice, approve_invoice],
    routines={"propose_invoice_approvals": Routine(propose_approvals, needs=approve_invoice)},
    events=[InvoiceApproved],
    tables=Tables(metadata, Path(__file__).parent / "migrations"),
)
