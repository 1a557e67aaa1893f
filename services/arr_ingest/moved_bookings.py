"""A booking that appears in the current versions of several days counts on only one of them."""

from collections import defaultdict
from collections.abc import Collection

import sqlalchemy as sa
from pydantic_core import to_json
from sqlalchemy.dialects.postgresql import insert

from arr_ingest import rule_sets
from arr_ingest.processor.child_process import RECORDS
from arr_ingest.processor.notices import notice
from arr_ingest.processor.outcomes import decide
from arr_ingest.processor.records import ARRIVED, ReservationRecord, record_of
from arr_ingest.tables import days, facts, facts_in, jobs, moved_rows, versions
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_runtime.ledger import Db, among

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
    ends = (among(end, version_ids) for end in moved_rows.c["version_id", "to_version_id"])
    marked = sa.select(*moved_rows.c["version_id", "row_no"]).where(sa.or_(*ends))
    moves = await db.execute(
        sa.select(facts.c.confirmation_no, facts.c.arrival, COUNTS_ON).where(
            sa.tuple_(*facts.c["version_id", "row_no"]).in_(marked)
        )
    )
    found = sorted(f"{number} ({was} → {now})" for number, was, now in moves)
    return [notice("on_two_days", found)] if found else []


async def counted_rows(db: Db, version_ids: Collection[int]) -> sa.Subquery:
    """The facts of current versions, as if each moved booking had never been in its old day."""
    staying = facts.select().where(among(facts.c.version_id, version_ids), ~has_moved(facts))
    gone = facts.alias()
    rooms_left = (
        sa.select(gone.c.version_id, gone.c.room_no)
        .join_from(moved_rows, gone, moved_rows.c.version_id == gone.c.version_id)
        .where(moved_rows.c.row_no == gone.c.row_no, gone.c.starred, gone.c.room_no != "")
        .where(among(moved_rows.c.version_id, version_ids))
    )
    in_a_changed_room = sa.and_(
        facts.c.starred,
        facts.c.outcome.in_(IS_GUEST),
        sa.tuple_(*facts.c["version_id", "room_no"]).in_(rooms_left),
    )
    sharers = facts.select().where(in_a_changed_room, ~has_moved(facts))
    if not (rows := await _decided_again(db, sharers)):
        return staying.subquery()
    rooms = facts_in(to_json(rows).decode()).select()
    return sa.union_all(staying.where(~in_a_changed_room), rooms).subquery()


async def _decided_again(db: Db, sharers: sa.Executable) -> list[dict[str, object]]:
    """Applies each version's rules again to the guests who remain in a shared room."""
    by_version: defaultdict[int, list[ReservationRecord]] = defaultdict(list)
    for fact in (await db.execute(sharers)).mappings():
        by_version[fact["version_id"]].append(record_of(fact))
    rows = []
    for version_id, records in by_version.items():
        decide(records, await rule_sets.of_version(db, version_id))
        rows += [
            row | {"version_id": version_id} for row in RECORDS.dump_python(records, mode="json")
        ]
    return rows
