"""The handlers that every service has: parked work, inbox lookups and deleting old messages."""

import sqlalchemy as sa

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.operations import (
    Handled,
    ListParked,
    Parked,
    ReplayParked,
    WasHandled,
)
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Done, Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.inbox import INBOX_AGE
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.outbox import OUTBOX_AGE
from counterfoil_runtime.retention import delete_in_batches
from counterfoil_runtime.tables import inbox, outbox, tasks
from counterfoil_runtime.work import Work

feature = Feature()

_PARKED = tasks.c.parked_at.is_not(None)


@feature.handles(WasHandled)
async def was_handled(query: WasHandled, work: Work) -> Handled:
    row = sa.select(inbox.c.id).filter_by(scope=str(work.actor.id), id=query.command_id)
    return Handled(handled=bool(await work.db.value(row)))


@feature.handles(ListParked)
async def list_parked(query: ListParked, work: Work) -> Page[Parked]:
    trace_id = sa.func.split_part(tasks.c.trace["traceparent"].astext, "-", 2).label("trace_id")
    parked = sa.select(tasks, trace_id).where(_PARKED)
    return await work.db.page(Parked, parked, tasks.c.id, query.paging)


@feature.handles(ReplayParked)
async def replay_parked(command: ReplayParked, work: Work) -> Done:
    revive = tasks.update().where(tasks.c.id == command.parked_id, _PARKED).returning(tasks.c.id)
    if not await work.db.value(revive.values(parked_at=None, tries=0, due_at=sa.func.now())):
        raise NotFound(
            Text(
                "{service} has nothing parked under {id}.",
                service=command.service,
                id=command.parked_id,
            )
        )
    return Done()


@feature.repeats(every=3600)
async def forget_old_messages(lease: Lease) -> None:
    """The inbox outlives the stream, so an event that is sent again is known as a repeat."""
    await delete_in_batches(lease, outbox, outbox.c.published_at < sa.func.now() - OUTBOX_AGE)
    await delete_in_batches(lease, inbox, inbox.c.handled_at < sa.func.now() - INBOX_AGE)
