"""A booking that appears in the current versions of several days counts on only one of them."""

from collections import defaultdict
from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from arr_ingest import rule_sets
from arr_ingest.processor.child_process import RECORDS
from arr_ingest.processor.notices import notice
from arr_ingest.processor.outcomes import decide
from arr_ingest.processor.records import ARRIVED, SOURCE_TAGS, ReservationRecord
from arr_ingest.tables import days, facts, facts_in, jobs, moved_rows, versions
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_runtime.ledger import Db

IS_GUEST = ("sold", "zeroed", "sharer")

_counted_in = versions.alias()
COUNTS_ON = (
    sa.select(_counted_in.c.business_date)
    .where(_counted_in.c.id == moved_rows.c.to_version_id)
    .where(moved_rows.c.version_id == facts.c.version_id, moved_rows.c.row_no == facts.c.row_no)
    .label("counts_on")
)
"""The day on which a moved row of `facts` counts. Null for any other row."""


def has_moved(rows: sa.FromClause) -> sa.ColumnElement[bool]:
    """`rows` is `facts`, or an alias of it."""
    marked = moved_rows.alias()
    return sa.exists().where(
        marked.c.version_id == rows.c.version_id, marked.c.row_no == rows.c.row_no
    )


_VERSION_IDS = sa.bindparam("version_ids", type_=sa.BigInteger, expanding=True)
_MOVES = sa.select(facts.c.confirmation_no, facts.c.arrival, COUNTS_ON).where(
    sa.tuple_(*facts.c["version_id", "row_no"]).in_(
        sa.select(*moved_rows.c["version_id", "row_no"]).where(
            moved_rows.c.version_id.in_(_VERSION_IDS) | moved_rows.c.to_version_id.in_(_VERSION_IDS)
        )
    )
)
_gone, _its_row = moved_rows.alias(), facts.alias()
_IN_A_CHANGED_ROOM = facts.c.starred & sa.tuple_(*facts.c["version_id", "room_no"]).in_(
    sa.select(_its_row.c.version_id, _its_row.c.room_no).where(
        _gone.c.version_id.in_(_VERSION_IDS),
        _its_row.c.version_id == _gone.c.version_id,
        _its_row.c.row_no == _gone.c.row_no,
        _its_row.c.starred,
        _its_row.c.room_no != "",
    )
)
_STAYING = facts.select().where(facts.c.version_id.in_(_VERSION_IDS), ~has_moved(facts))
_STAYING_ROWS = _STAYING.subquery()
_SHARERS_LEFT = _STAYING.where(_IN_A_CHANGED_ROOM, facts.c.outcome.in_(IS_GUEST))


async def update_moved_rows(db: Db, property: str, old_id: int | None, new_id: int | None) -> None:
    """Updates `moved_rows` after a day's current version has changed."""
    if old_id:
        of_the_old = (moved_rows.c.version_id == old_id) | (moved_rows.c.to_version_id == old_id)
        await db.execute(moved_rows.delete().where(of_the_old))
    changed = facts.c.version_id.in_([id for id in (old_id, new_id) if id])
    bookings = sa.select(facts.c.reservation_id).where(changed).distinct().subquery()
    rows = _ranked(property, bookings.c.reservation_id)
    losers = (
        sa.select(*rows.c["version_id", "row_no", "to_version_id"])
        .join_from(bookings, rows, sa.true())
        .where(rows.c.version_id != rows.c.to_version_id, rows.c.outcome.in_(IS_GUEST))
    )
    mark = insert(moved_rows).from_select(list(moved_rows.c), losers)
    winner = mark.excluded.to_version_id
    await db.execute(
        mark.on_conflict_do_update(
            moved_rows.primary_key,
            set_={"to_version_id": winner},
            where=moved_rows.c.to_version_id != winner,
        )
    )


def _ranked(property: str, reservation_id: sa.ColumnElement[str]) -> sa.FromClause:
    """One booking's current rows, each with the version in which the booking counts.

    Lateral subqueries fix the plan. PostgreSQL has no statistics on a version that was just
    inserted, and might otherwise compare each of its rows with every other.
    """
    rows = facts.alias()
    day = (
        sa.select(days.c.business_date, jobs.c.first_sent_no)
        .select_from(days.join(versions).join(jobs))
        .where(days.c.current_version_id == rows.c.version_id, days.c.property == property)
        .limit(1)
        .lateral()
    )
    best_first = (
        sa.func.upper(rows.c.status).in_(ARRIVED).desc(),
        day.c.first_sent_no.desc(),
        rows.c.outcome.in_(IS_GUEST).desc(),
        day.c.business_date.desc(),
    )
    winner = sa.func.first_value(rows.c.version_id).over(order_by=best_first)
    return (
        sa.select(*rows.c["version_id", "row_no", "outcome"], winner.label("to_version_id"))
        .join_from(rows, day, sa.true())
        .where(rows.c.reservation_id == reservation_id, rows.c.outcome != "duplicate")
        .lateral()
    )


async def warning_of(db: Db, version_ids: Collection[int]) -> list[Notice]:
    """Names the bookings that have moved from these versions or to them."""
    moves = await db.execute(_MOVES, {"version_ids": version_ids})
    found = sorted(f"{number} ({was} → {now})" for number, was, now in moves)
    return [notice("on_two_days", found)] if found else []


async def counted_rows(db: Db, property: str, version_ids: Collection[int]) -> sa.Subquery:
    """The facts of current versions, as if each moved booking had never been in its old day.

    A query of them takes the parameter `version_ids`.
    """
    if not (records := await _decided_again(db, property, version_ids)):
        return _STAYING_ROWS
    rooms = facts_in(RECORDS.dump_json(records).decode()).select()
    return sa.union_all(_STAYING.where(~_IN_A_CHANGED_ROOM), rooms).subquery()


async def _decided_again(
    db: Db, property: str, version_ids: Collection[int]
) -> list[ReservationRecord]:
    """Applies each version's rules again to the guests who remain in a shared room."""
    by_version: defaultdict[int, list[ReservationRecord]] = defaultdict(list)
    for row in (await db.execute(_SHARERS_LEFT, {"version_ids": version_ids})).mappings():
        read = {name: row[name] for name in ("row_no", *SOURCE_TAGS) if name != "property"}
        read["companies"] = tuple(read["companies"])
        by_version[row["version_id"]].append(ReservationRecord(property=property, **read))
    for version_id, records in by_version.items():
        decide(records, await rule_sets.of_version(db, version_id))
    return [record for records in by_version.values() for record in records]
