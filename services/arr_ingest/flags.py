"""What looks wrong about a day only beside other versions and other days."""

import sqlalchemy as sa

from arr_ingest.tables import days, facts, versions
from counterfoil_contracts.arr_ingest.days import DaySummary, Notice
from counterfoil_runtime.ledger import Db

_MANY_ROOMS, _LARGE_SHARE = 5, 0.2
_SHOWN, _KEPT = 10, 50


async def flags_against(db: Db, last_version_id: int | None, day: DaySummary) -> list[Notice]:
    """A version that loses many rooms is often an export that was filtered by mistake."""
    if last_version_id is None:
        return []
    last = (await db.execute(versions.select().filter_by(id=last_version_id))).one()
    before = sum(total.rooms for total in DaySummary.model_validate(last.summary).totals)
    lost = before - sum(total.rooms for total in day.totals)
    if lost < max(_MANY_ROOMS, before * _LARGE_SHARE):
        return []
    detail = (
        f"This version has {lost} rooms fewer than version {last.version_no}, which had {before}. "
        "Check that the export was not filtered."
    )
    return [Notice(code="rooms_lost", detail=detail, count=lost, values=(str(last.version_no),))]


async def on_two_days(db: Db, version_id: int, property: str) -> list[Notice]:
    """A booking whose arrival was moved counts twice until its first day is exported again."""
    other = facts.alias()
    twice = (
        sa.select(facts.c.confirmation_no, days.c.business_date)
        .join_from(facts, other, other.c.reservation_id == facts.c.reservation_id)
        .join(days, days.c.current_version_id == other.c.version_id)
        .where(facts.c.version_id == version_id, other.c.version_id != version_id)
        .where(
            days.c.property == property, facts.c.channel.is_not(None), other.c.channel.is_not(None)
        )
    )
    found = sorted(f"{number} ({day})" for number, day in await db.execute(twice))
    if not found:
        return []
    detail = (
        f"{len(found)} reservation(s) also count on another day: {', '.join(found[:_SHOWN])}. "
        "Export the day that they no longer belong to again."
    )
    return [
        Notice(code="on_two_days", detail=detail, count=len(found), values=tuple(found[:_KEPT]))
    ]
