"""Expense claims, receipts and batches: the tools' arguments and outputs, queries and events."""

import datetime
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import AwareDatetime, ConfigDict, Field, StringConstraints

from counterfoil_contracts.access import ANY_ACCOUNT, Access
from counterfoil_contracts.actors import ActedBy, Actor, Party
from counterfoil_contracts.artifact_store import File, RevisionOf
from counterfoil_contracts.endpoints import EXPENSES
from counterfoil_contracts.messages import Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import RiskFlag
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.values import Currency, Money, Name, Ordinal, Page, Paging

MAX_RECEIPT_BYTES = 20 * 1024 * 1024
MAX_LINES, MAX_RECEIPTS = 50, 20


Amount = Annotated[Money, Field(gt=0, lt=10**12, decimal_places=2)]
Rate = Annotated[Money, Field(gt=0, lt=10**6, decimal_places=8)]
Remark = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[^\x00-\x1f\x7f]*$")
]
ClaimStatus = Literal["draft", "submitted", "approved", "returned", "paid"]
Category = Literal[
    "taxi",
    "train",
    "flight",
    "transit",
    "fuel",
    "parking",
    "lodging",
    "meals",
    "entertainment",
    "office",
    "equipment",
    "software",
    "phone",
    "postage",
    "training",
    "other",
]
Method = Literal["xml", "qr", "pdf", "ofd", "ocr"]
ReviewMark = Literal["unreadable", "date_either_way", "total_unsure", "before_tax", "credit_note"]


class Source(Model):
    """Where in its file a figure was found."""

    method: Method
    text: str


class ReceiptFigures(Model):
    """The figures read from a receipt. One that could not be read is null."""

    total: Money | None = None
    currency: str | None = None
    date: datetime.date | None = None
    merchant: str | None = None
    tax: Money | None = None
    invoice_no: str | None = None
    buyer: str | None = None
    buyer_tax_id: str | None = None
    category: Category | None = None
    sources: dict[str, Source] = Field({}, description="By field")
    review: tuple[ReviewMark, ...] = Field((), description="Why a person should look at it")


class ExpenseReceipt(ReceiptFigures):
    attachment_id: UUID
    file: File
    authenticity: Literal["not_verified"] = "not_verified"


class Line(Model):
    amount: Amount
    currency: Currency
    date: datetime.date
    category: Category
    merchant: Name | None = None
    reason: Remark | None = None
    rate: Rate | None = Field(None, description="The company's currency for one unit of this")


class Entry(Model):
    """A step in a claim's history."""

    action: Literal["create", "update", "attach", "submit", "withdraw", "approve", "return", "pay"]
    status: ClaimStatus = Field(description="After the step")
    actor_id: UUID
    actor_name: str
    acted_by: ActedBy = None
    note: str
    run_id: UUID
    at: AwareDatetime


class Spending(Model):
    currency: str
    total: Money


class ClaimSummary(Model):
    claim_id: UUID
    claim_no: str
    status: ClaimStatus
    version: int
    owner_id: UUID
    owner_name: str
    total: Money = Field(description="It leaves out what is `unrated`")
    currency: str
    unrated: tuple[Spending, ...] = Field((), description="Each line that still needs a rate")
    batch_no: int | None
    updated_at: AwareDatetime


class Claim(ClaimSummary):
    lines: tuple[Line, ...]
    receipts: tuple[ExpenseReceipt, ...]
    history: tuple[Entry, ...] = Field(description="The last 50 steps, oldest first")
    risk_flags: tuple[RiskFlag, ...] = ()


class Payee(Model):
    owner_id: UUID
    owner_name: str
    currency: str
    claims: int
    total: Money
    due: Money = Field(description="The total, less the claims whose payment is recorded")


class BatchSummary(Model):
    batch_no: int
    created_by: str
    acted_by: ActedBy = None
    created_at: AwareDatetime


class Batch(BatchSummary):
    payees: tuple[Payee, ...]
    unpaid: int = Field(description="How many of its claims have no recorded payment")


class ExportedBatch(Batch):
    file: File


class ExpenseArguments(Model):
    # A misspelt field is refused, so that it isn't taken for one that was left out.
    model_config = ConfigDict(extra="forbid")


Lines = Annotated[tuple[Line, ...], Field(min_length=1, max_length=MAX_LINES)]


class NewDraft(ExpenseArguments):
    lines: Lines


class Seen(ExpenseArguments):
    version: Ordinal | None = Field(None, description="Refuse if the claim has changed since")


class NewLines(Seen):
    lines: Lines = Field(description="All of them: they replace those that the draft has")


class Noted(Seen):
    note: Remark = Field("", description="A reason, or a payment's reference")


class WhichClaim(ExpenseArguments):
    claim_id: UUID


class DraftChange(NewLines, WhichClaim):
    pass


class ClaimAction(Noted, WhichClaim):
    pass


class WhichReceipt(ExpenseArguments):
    attachment_id: UUID


class ClaimReceipt(WhichClaim, WhichReceipt):
    pass


class StoredFile(RevisionOf):
    """A file of the caller's that is to be a receipt."""


class TracedReceipt(ExpenseReceipt):
    claims: tuple[ClaimSummary, ...]


class ClaimFilter(ExpenseArguments):
    everyone: bool = Field(False, description="For finance: others' claims too, but no drafts")
    status: ClaimStatus | None = None
    claim_no: Name | None = None
    owner_name: Name | None = None
    batch_no: Ordinal | None = None
    category: Category | None = None
    since: datetime.date | None = Field(None, description="With a line on or after this day")
    until: datetime.date | None = None


class ClaimList(Model):
    count: int
    spent: tuple[Spending, ...] = Field(description="By the lines that match")
    latest: tuple[ClaimSummary, ...]


class WhichBatch(ExpenseArguments):
    batch_no: Ordinal


class BatchPayment(WhichBatch):
    note: Remark = ""


class Limit(Model):
    model_config = ConfigDict(extra="forbid")

    category: Category | None = Field(None, description="Without it, all")
    per: Literal["line", "day", "claim"] = "line"
    amounts: dict[Currency, Amount] = Field(min_length=1)
    level: Literal["warn", "block"] = "warn"


class Policy(Model):
    model_config = ConfigDict(extra="forbid")

    currency: Currency = "CNY"
    company_names: tuple[Name, ...] = ()
    company_tax_ids: tuple[Name, ...] = ()
    limits: tuple[Limit, ...] = ()
    receipt_above: dict[Currency, Annotated[Money, Field(ge=Decimal(0))]] = {}
    claim_within_days: Ordinal | None = None
    decide_within_days: Ordinal = 7


class GetClaim(Query[Claim]):
    endpoint = EXPENSES.get("/expense-claims/{claim_id}")
    access = ANY_ACCOUNT

    claim_id: UUID


class ListClaims(Query[Page[ClaimSummary]]):
    """Your own, the newest first. `everyone` and `batch_no` need `finance`."""

    endpoint = EXPENSES.get("/expense-claims")
    access = ANY_ACCOUNT

    filter: ClaimFilter = ClaimFilter()
    paging: Paging = Paging()


class GetExpenseReceipt(Query[TracedReceipt]):
    endpoint = EXPENSES.get("/receipts/{attachment_id}")
    access = ANY_ACCOUNT

    attachment_id: UUID


class GetBatch(Query[Batch]):
    endpoint = EXPENSES.get("/expense-batches/{batch_no}")
    access = Access(role="finance")

    batch_no: Ordinal


class ListBatches(Query[Page[BatchSummary]]):
    endpoint = EXPENSES.get("/expense-batches")
    access = Access(role="finance")

    paging: Paging = Paging()


class GetExpensePolicy(Query[Policy]):
    endpoint = EXPENSES.get("/expense-policy", name="get_policy")
    access = ANY_ACCOUNT


class ClaimStep(Model):
    """The fields of a claim's events. They hold no note, merchant or file name."""

    claim_id: UUID
    claim_no: str
    version: int = Field(description="The claim's version after the step")
    owner_id: UUID
    total: Money
    currency: str
    actor: Party
    acted_by: ActedBy = None

    @classmethod
    def of(cls, claim: ClaimSummary, actor: Actor) -> Self:
        shared = {name: value for name, value in claim if name in cls.model_fields}
        return cls(**shared, actor=actor.party(), acted_by=actor.acted_by)


class _PublicClaimStep(ClaimStep, PublicEvent):
    public_fields = ("claim_id", "claim_no", "version", "owner_id", "total", "currency", "actor.id")
    role = "finance"
    account_fields = ("owner_id",)


class ClaimSubmitted(_PublicClaimStep):
    """The owner sent a claim to finance."""

    event_type = "claim.submitted"


class ClaimWithdrawn(_PublicClaimStep):
    """The owner made a submitted claim a draft again."""

    event_type = "claim.withdrawn"


class ClaimApproved(_PublicClaimStep):
    """Finance approved a claim."""

    event_type = "claim.approved"


class ClaimReturned(_PublicClaimStep):
    """Finance sent a claim back to its owner."""

    event_type = "claim.returned"


class ClaimPaid(_PublicClaimStep):
    """Finance recorded a claim's payment, by itself or with its batch."""

    event_type = "claim.paid"


ClaimEvent = ClaimSubmitted | ClaimWithdrawn | ClaimApproved | ClaimReturned | ClaimPaid


class BatchCreated(PublicEvent):
    """Finance gathered approved claims into a batch."""

    event_type = "batch.created"
    public_fields = ("batch_no", "claim_ids", "totals", "actor.id")
    role = "finance"

    batch_no: int
    claim_ids: tuple[UUID, ...]
    totals: dict[str, Money] = Field(description="By currency")
    actor: Party
    acted_by: ActedBy = None

    @classmethod
    def of(cls, batch_no: int, claims: Sequence[ClaimSummary], actor: Actor) -> Self:
        totals: dict[str, Decimal] = {}
        for claim in claims:
            totals[claim.currency] = totals.get(claim.currency, 0) + claim.total
        return cls(
            batch_no=batch_no,
            claim_ids=tuple(claim.claim_id for claim in claims),
            totals=totals,
            actor=actor.party(),
            acted_by=actor.acted_by,
        )


class WrongStatus(Refusal):
    status, code = 409, "claim_status"


class ClaimChanged(Refusal):
    status, code = 409, "claim_changed"


class DuplicateReceipt(Refusal):
    status, code = 409, "duplicate_receipt"


class PolicyBlocks(Refusal):
    """The member `risk_flags` lists the flags that block the claim."""

    status, code = 422, "policy_blocks"


class NothingToBatch(Refusal):
    status, code = 409, "nothing_to_batch"


class PolicyInvalid(Refusal):
    status, code = 503, "expense_policy_invalid"
