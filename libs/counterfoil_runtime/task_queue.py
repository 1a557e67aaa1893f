"""Queries on the task queue. The rows that they read don't grow with its length."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY

from counterfoil_runtime.fair_share import BUSY_FOR_A_PARTY
from counterfoil_runtime.parties import QUEUE_LENGTH
from counterfoil_runtime.tables import tasks

LIVE = tasks.c.parked_at.is_(None)
DUE = sa.and_(LIVE, tasks.c.due_at <= sa.func.statement_timestamp())

_KINDS = (
    sa.func.unnest(sa.bindparam("kinds", type_=ARRAY(sa.Text)))
    .table_valued("kind")
    .render_derived()
)


def _least(column: sa.Column[object], *which: sa.ColumnElement[bool]) -> sa.ScalarSelect[object]:
    first = sa.select(column).where(LIVE, *which).order_by(column).limit(sa.literal_column("1"))
    return first.correlate_except(tasks).scalar_subquery()


def _parties() -> sa.CTE:
    """For each kind that has a task due, its parties: a loose index scan."""
    of_kind = tasks.c.kind == _KINDS.c.kind
    first = sa.select(_KINDS.c.kind, _least(tasks.c.party, of_kind).label("party"))
    found = first.where(_least(tasks.c.due_at, of_kind) <= sa.func.now()).cte(recursive=True)
    following = _least(tasks.c.party, tasks.c.kind == found.c.kind, tasks.c.party > found.c.party)
    return found.union_all(sa.select(found.c.kind, following).where(found.c.party.is_not(None)))


def _next_tasks() -> sa.CompoundSelect[*tuple[object, ...]]:
    parties = _parties()
    oldest = (
        sa.select(tasks.c.id, tasks.c.due_at)
        .where(DUE, tasks.c.kind == parties.c.kind, tasks.c.party == parties.c.party)
        .where(tasks.c.id != sa.all_(sa.bindparam("held", type_=ARRAY(sa.Uuid))))
        .order_by(tasks.c.due_at)
        .limit(sa.literal_column(str(BUSY_FOR_A_PARTY)))
        .lateral()
    )
    due = sa.select(parties, oldest.c.id, (oldest.c.due_at - sa.func.now()).label("wait"))
    later = _least(tasks.c.due_at, tasks.c.kind == _KINDS.c.kind, tasks.c.due_at > sa.func.now())
    soonest = sa.select(sa.null(), sa.null(), sa.null(), sa.func.min(later) - sa.func.now())
    return sa.union_all(
        due.join_from(parties, oldest, sa.true()), soonest.select_from(_KINDS)
    ).order_by("wait")


NEXT_TASKS = _next_tasks()
"""Each party's oldest due tasks of the `kinds`, and last a row with the wait for the next one."""

IS_FULL = (
    sa.select(sa.true())
    .where(DUE, tasks.c.kind == sa.bindparam("kind"), tasks.c.party == sa.bindparam("party"))
    .order_by(tasks.c.due_at)
    .offset(sa.literal_column(str(QUEUE_LENGTH - 1)))
    .limit(sa.literal_column("1"))
)
"""Returns a row if the party's queue of that kind is full."""
