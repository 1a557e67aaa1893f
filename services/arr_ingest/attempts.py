"""A job's attempts. Each step is recorded before it begins."""

from typing import Literal
from uuid import UUID

import sqlalchemy as sa

from arr_ingest import job_rows
from arr_ingest.tables import attempts
from counterfoil_contracts.arr_ingest.jobs import Executor
from counterfoil_contracts.i18n import Text
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work

AttemptOutcome = Literal["committed", "failed", "interrupted", "expired"]


def open_attempt_of(job_id: UUID) -> sa.ColumnElement[bool]:
    return sa.and_(attempts.c.job_id == job_id, attempts.c.ended_at.is_(None))


async def begin(work: Work, job_id: UUID, executor: Executor, **steps: object) -> int:
    """Call it with the job locked, and no attempt open."""
    last = sa.select(sa.func.coalesce(sa.func.max(attempts.c.attempt_no), 0)).filter_by(
        job_id=job_id
    )
    row = attempts.insert().values(
        job_id=job_id,
        attempt_no=last.scalar_subquery() + 1,
        executor=executor,
        opened_at=work.now,
        **steps,
    )
    await job_rows.change(work, job_id, status="processing", error=None)
    return int(await work.db.value(row.returning(attempts.c.attempt_no)))


async def mark(work: Work, job_id: UUID, step: sa.Column[object]) -> None:
    """Records when a step first began."""
    untaken = attempts.update().where(open_attempt_of(job_id), step.is_(None))
    await work.db.execute(untaken.values({step: work.now}))


async def end(work: Work, job_id: UUID, outcome: AttemptOutcome, error: Text | None = None) -> None:
    ending = attempts.update().where(open_attempt_of(job_id))
    await work.db.execute(ending.values(ended_at=work.now, outcome=outcome, error=error))


async def is_open(db: Db, job_id: UUID, attempt_no: int) -> bool:
    """Locks an open attempt, so that it stays open until this transaction ends."""
    this = sa.select(sa.true()).where(open_attempt_of(job_id), attempts.c.attempt_no == attempt_no)
    return bool(await db.value(this.with_for_update(key_share=True)))
