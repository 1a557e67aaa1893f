"""Warnings that come from comparing a day with its last version or with other days."""

from functools import cache
from typing import Any

import sqlalchemy as sa

from arr_ingest import moved_bookings
from arr_ingest.moved_bookings import IS_GUEST, has_moved
from arr_ingest.processor.notices import notice
from arr_ingest.tables import days, facts, versions
from counterfoil_contracts.arr_ingest.days import DaySummary, Notice
from counterfoil_contracts.i18n import Text
from counterfoil_runtime.ledger import Db

_MANY_ROOMS, _LARGE_SHARE = 5, 0.2


async def flags_against(db: Db, last_version_id: int | None, day: DaySummary) -> list[Notice]:
    """A version that loses many rooms is often an export that was filtered by mistake."""
    if last_version_id is None:
        return []
    last = (await db.execute(versions.select().filter_by(id=last_version_id))).one()
    before = sum(total.rooms for total in DaySummary.model_validate(last.summary).totals)
    lost = before - sum(total.rooms for total in day.totals)
    if lost < max(_MANY_ROOMS, before * _LARGE_SHARE):
        return []
    detail = Text(
        "This version has {lost} rooms fewer than version {number}, which had {before}. "
        "Check that the export was not filtered.",
        lost=lost,
        number=last.version_no,
        before=before,
    )
    return [Notice(code="rooms_lost", detail=detail, count=lost, values=(str(last.version_no),))]


async def flags_among_days(db: Db, version_id: int, property: str) -> list[Notice]:
    """A current version's warnings. They depend on other days, so they are never stored."""
    flags = await moved_bookings.warning_of(db, [version_id])
    for code, query in _doubtful_rooms().items():
        rows = await db.execute(query, {"version_id": version_id, "property": property})
        if found := sorted(f"{number} ({room})" for number, room in rows):
            flags.append(notice(code, found))
    return flags


@cache
def _doubtful_rooms() -> dict[str, sa.Select[*tuple[Any, ...]]]:
    """A query for each flag, by its code."""
    version_id = sa.bindparam("version_id", type_=sa.BigInteger)
    ours, other = facts.alias(), facts.alias()
    starred = sa.select(ours.c.confirmation_no, ours.c.room_no).where(
        ours.c.version_id == version_id, ours.c.starred, _in_a_room(ours)
    )
    same_room = sa.and_(
        days.c.property == sa.bindparam("property"),
        other.c.version_id == days.c.current_version_id,
        other.c.room_no == ours.c.room_no,
        _in_a_room(other),
    )
    # A companion adds no room, which is right only if another row covers all of their nights.
    overlaps = sa.exists().where(
        same_room,
        other.c.starred,
        other.c.version_id != version_id,
        ~_is_companion(ours) | (ours.c.arrival < other.c.arrival),
        ~_is_companion(other) | (other.c.arrival < ours.c.arrival),
        other.c.arrival < _end(ours),
        ours.c.arrival < _end(other),
    )
    has_its_room = sa.exists().where(
        same_room,
        days.c.business_date <= ours.c.arrival,
        ~_is_companion(other),
        _end(ours) <= _end(other),
    )
    return {
        "room_overlap": starred.where(overlaps),
        "room_not_found": starred.where(_is_companion(ours), ~has_its_room),
    }


def _in_a_room(rows: sa.FromClause) -> sa.ColumnElement[bool]:
    return sa.and_(rows.c.room_no != "", rows.c.outcome.in_(IS_GUEST), ~has_moved(rows))


def _is_companion(rows: sa.FromClause) -> sa.ColumnElement[bool]:
    return rows.c.reason == "accompanying"


def _end(rows: sa.FromClause) -> sa.ColumnElement[object]:
    """The morning after the last night. Day use takes a night."""
    return rows.c.arrival + rows.c.nights
