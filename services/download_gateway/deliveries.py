"""Records each complete download: which account was sent which revision of a file."""

import asyncio
from datetime import datetime
from typing import get_args
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.artifact_store import Delivery, DeliveryOutcome, Fact, Receipt
from counterfoil_contracts.models import Model
from counterfoil_contracts.services import ARTIFACT_STORE, GATEWAY
from counterfoil_contracts.values import Page, Paging
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.metrics import OutcomeCounter
from counterfoil_runtime.retention import DAILY, delete_in_batches, history_cutoff
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.telemetry import trace_id
from download_gateway.tables import accounts, deliveries

feature = Feature()

_RECORDED = OutcomeCounter(
    "counterfoil.deliveries", "Files sent, or found damaged", get_args(DeliveryOutcome)
)


class _Times(Model):
    authorized_at: datetime
    at: datetime


class Deliveries:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._pending_writes: set[asyncio.Future[object]] = set()

    async def record(self, receipt: Receipt, actor: Actor, outcome: DeliveryOutcome) -> None:
        file, authorized = receipt.file, receipt.authorized
        row = {
            "id": new_id(),
            "artifact_id": file.artifact_id,
            "revision": file.revision,
            "sha256": file.sha256,
            "account_id": actor.id,
            "outcome": outcome,
            "authorized_at": authorized and authorized.at,
            "at": self._runtime.clock(),
            "trace_id": trace_id(),
        }
        write = asyncio.ensure_future(self._runtime.ledger.value(_RECORD, row))
        self._pending_writes.add(write)
        write.add_done_callback(self._pending_writes.discard)
        _RECORDED.count(outcome)
        await asyncio.shield(write)

    async def added_to(self, receipt: Receipt, actor: Actor) -> Receipt:
        """The receipt, with this account's latest delivery and the authorisation for it."""
        await self._flush()
        made = sa.select(deliveries.c.authorized_at, deliveries.c.at).filter_by(
            artifact_id=receipt.file.artifact_id,
            revision=receipt.file.revision,
            account_id=actor.id,
            outcome="delivered",
        )
        latest = made.order_by(deliveries.c.id.desc()).limit(1)
        if not (times := await self._runtime.ledger.first(_Times, latest)):
            return receipt
        authorized = Fact(attested_by=ARTIFACT_STORE, at=times.authorized_at)
        delivered = Fact(attested_by=GATEWAY, at=times.at)
        return receipt.model_copy(update={"authorized": authorized, "delivered": delivered})

    async def of(self, artifact_id: UUID, paging: Paging) -> Page[Delivery]:
        return await self._page(artifact_id, deliveries.c.outcome != "previewed", paging)

    async def previews_of(self, artifact_id: UUID, actor: Actor, paging: Paging) -> Page[Delivery]:
        """Others' only: the console previews a file whenever its owner opens its page."""
        by_others = (deliveries.c.outcome == "previewed") & (deliveries.c.account_id != actor.id)
        return await self._page(artifact_id, by_others, paging)

    async def _page(
        self, artifact_id: UUID, which: sa.ColumnElement[bool], paging: Paging
    ) -> Page[Delivery]:
        await self._flush()
        named = sa.select(deliveries, accounts.c.name.label("account_name")).join(accounts)
        every = named.where(deliveries.c.artifact_id == artifact_id, which)
        return await self._runtime.ledger.page(Delivery, every, deliveries.c.id, paging)

    async def _flush(self) -> None:
        """Waits for pending rows, since a client has the last byte before the row is written."""
        if self._pending_writes:
            await asyncio.wait(self._pending_writes)


_RECORD = deliveries.insert().returning(deliveries.c.id)


@feature.repeats(every=DAILY)
async def forget_old_deliveries(lease: Lease) -> None:
    await delete_in_batches(lease, deliveries, deliveries.c.at < history_cutoff(lease))
