"""Finance can open a receipt's file while a claim that it is on is submitted, approved or paid."""

from functools import partial
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.artifact_store import File, SetGrant
from counterfoil_contracts.orchestrator.expenses import ClaimSummary
from counterfoil_skills import Call, Context, Feature, Lease, Task
from skills.expenses.claims.states import HOLDING
from skills.expenses.tables import attachments, claims, receipts

feature = Feature()


class UpdateReceiptAccess(Task):
    claim_id: UUID


class _WithFiles(ClaimSummary):
    files: tuple[File, ...] | None


def update_after(call: Call, claim_id: UUID) -> None:
    """Updates the grant after the commit and before the answer. The task covers a failure."""
    call.start(UpdateReceiptAccess(claim_id=claim_id))
    call.after_commit.append(partial(_update, claim_id=claim_id))


@feature.works(UpdateReceiptAccess)
async def update_receipt_access(task: UpdateReceiptAccess, lease: Lease) -> None:
    await _update(lease, task.claim_id)


async def _update(context: Context, claim_id: UUID) -> None:
    # One statement, so that the files are those of this version.
    files = sa.select(sa.func.json_agg(receipts.c.file)).join_from(receipts, attachments)
    files = files.where(attachments.c.claim_id == claim_id, claims.c.status.in_(HOLDING))
    wanted = sa.select(claims, files.label("files")).where(claims.c.claim_id == claim_id)
    claim = await context.reads.one(_WithFiles, wanted)
    grant = SetGrant(
        ground=f"claim:{claim_id}",
        version_no=claim.version,
        role="finance",
        revisions=claim.files or (),
    )
    await context.ask(grant, actor=Actor(id=claim.owner_id, name=claim.owner_name, kind="relayed"))
