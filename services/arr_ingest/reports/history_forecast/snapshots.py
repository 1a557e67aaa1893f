"""Lists and reads a hotel's snapshots, and restores a version."""

from datetime import date

import sqlalchemy as sa

from arr_ingest import access, commit
from arr_ingest.reports.history_forecast.nights import totals_by_block, with_ratios
from arr_ingest.tables import decisions, nights, profiles, snapshots
from counterfoil_contracts.arr_ingest.snapshots import (
    GetSnapshot,
    ListSnapshots,
    Night,
    RestoreSnapshot,
    Snapshot,
    SnapshotFigures,
    SnapshotRestored,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()

_rival = nights.alias()
_IS_REPLACED = sa.exists().where(
    _rival.c.property == nights.c.property,
    _rival.c.night == nights.c.night,
    _rival.c.history.in_((False, True)),  # so that the key's later columns narrow the index scan
    _rival.c.as_of == nights.c.as_of,
    sa.tuple_(*_rival.c["history", "decision_no"]) > sa.tuple_(*nights.c["history", "decision_no"]),
)
_ITS_NIGHTS = nights.c.snapshot_id == snapshots.c.id
SNAPSHOTS = sa.select(
    snapshots,
    snapshots.c.id.label("snapshot_id"),
    sa.exists().where(_ITS_NIGHTS, ~_IS_REPLACED).label("current"),
)
"""A `Snapshot` in each row."""
_DECISION_NO = sa.select(nights.c.decision_no).where(_ITS_NIGHTS).limit(1).scalar_subquery()
_PAGE_KEY = sa.func.concat(
    sa.func.to_char(snapshots.c.as_of, "YYYYMMDD"),
    sa.func.to_char(snapshots.c.version_no, "FM000000"),
)


@feature.handles(ListSnapshots)
async def list_snapshots(query: ListSnapshots, work: Work) -> Page[Snapshot]:
    access.require_reader(work.actor, query.property)
    wanted = SNAPSHOTS.where(snapshots.c.property == query.property)
    if query.as_of:
        wanted = wanted.where(snapshots.c.as_of == query.as_of)
    return await work.db.page(Snapshot, wanted, _PAGE_KEY, query.paging)


@feature.handles(GetSnapshot)
async def get_snapshot(query: GetSnapshot, work: Work) -> SnapshotFigures:
    snapshot = await _find(work, query.property, query.as_of, query.version_no)
    in_order = nights.select().filter_by(snapshot_id=snapshot.snapshot_id).order_by(nights.c.night)
    rows = await work.db.all(Night, in_order)
    currency = await work.db.value(
        sa.select(profiles.c.currency).filter_by(property=query.property)
    )
    totals = totals_by_block(rows, currency)
    each = [with_ratios(night, currency) for night in rows]
    return SnapshotFigures(**dict(snapshot) | totals, currency=currency, nights=each)


@feature.handles(RestoreSnapshot)
async def restore_snapshot(command: RestoreSnapshot, work: Work) -> Snapshot:
    await commit.lock_days(work.db)
    snapshot = await _find(work, command.property, command.as_of, command.version_no)
    now = await work.db.value(sa.select(decisions.next_value()))
    its_nights = nights.update().filter_by(snapshot_id=snapshot.snapshot_id)
    await work.db.execute(its_nights.values(decision_no=now))
    work.publish(SnapshotRestored(**dict(snapshot)))
    return await _find(work, command.property, command.as_of, command.version_no)


async def _find(work: Work, property: str, as_of: date, version_no: int | None) -> Snapshot:
    access.require_reader(work.actor, property)
    wanted = SNAPSHOTS.where(versions_of(property, as_of, version_no))
    if snapshot := await work.db.first(Snapshot, wanted.order_by(_DECISION_NO.desc()).limit(1)):
        return snapshot
    raise no_snapshot(property, as_of, version_no)


def versions_of(property: str, as_of: date, only: int | None = None) -> sa.ColumnElement[bool]:
    version = snapshots.c.version_no == only if only else sa.true()
    return sa.and_(snapshots.c.property == property, snapshots.c.as_of == as_of, version)


def no_snapshot(property: str, as_of: date, version_no: int | None) -> NotFound:
    if version_no:
        return NotFound(
            Text(
                "{property} has no version {number} of {day}.",
                property=property,
                number=version_no,
                day=as_of,
            )
        )
    return NotFound(Text("{property} has no snapshot as of {day}.", property=property, day=as_of))
