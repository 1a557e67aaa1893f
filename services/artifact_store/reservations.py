"""Reservations, which let a file be shared before it is saved."""

from uuid import UUID

import sqlalchemy as sa

from artifact_store.tables import reservations, shares
from counterfoil_contracts.artifact_store import Reservation, ReservationUsed, ReserveFile
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()


@feature.handles(ReserveFile)
async def reserve_file(command: ReserveFile, work: Work) -> Reservation:
    id = new_id()
    row = reservations.insert().values(id=id, owner_id=work.actor.id, created_at=work.now)
    await work.db.execute(row.values(file_name=command.file_name))
    return Reservation(reservation_id=id, file_name=command.file_name)


async def lock(work: Work, reservation_id: UUID) -> UUID | None:
    """Locks the reservation against other saves and shares. Returns its revision, if any."""
    own = sa.select(reservations.c.revision_id).filter_by(id=reservation_id, owner_id=work.actor.id)
    if (reservation := (await work.db.execute(own.with_for_update())).first()) is None:
        raise NotFound(
            Text("You have no reservation {reservation_id}.", reservation_id=reservation_id)
        )
    revision_id: UUID | None = reservation.revision_id
    return revision_id


async def fulfil(work: Work, reservation_id: UUID, revision_id: UUID) -> None:
    """Binds the reservation and its shares to the revision, permanently."""
    if await lock(work, reservation_id):
        raise ReservationUsed(Text("A file was saved on this reservation already. Make a new one."))
    bound = {"revision_id": revision_id}
    await work.db.execute(reservations.update().filter_by(id=reservation_id).values(bound))
    await work.db.execute(shares.update().filter_by(reservation_id=reservation_id).values(bound))
