"""Reads a month from the figures query, and the bookings behind it."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import date

import sqlalchemy as sa

from arr_ingest import rule_sets
from arr_ingest.figures.handler import compute_figures, counted_bookings
from arr_ingest.figures.stays import check_out
from arr_ingest.month_end import completeness
from arr_ingest.month_end.bookings import Booking
from arr_ingest.properties import find_property
from arr_ingest.tables import days, facts, versions
from counterfoil_contracts.arr_ingest.figures import (
    Basis,
    Compare,
    FiguresQuery,
    FiguresResult,
    SourceVersion,
)
from counterfoil_contracts.arr_ingest.month_end import (
    CHANNEL_METRICS,
    MAX_BOOKINGS,
    NIGHT_METRICS,
    HotelMonth,
    MonthEnd,
    SourceDay,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import TooLarge
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work
from counterfoil_text.calendar import month_end

_COMPARISONS: tuple[Compare, ...] = ("budget", "last_year")


def by_channel(wanted: HotelMonth, basis: Basis) -> FiguresQuery:
    first = date.fromisoformat(f"{wanted.month}-01")
    return FiguresQuery(
        properties=(wanted.property,),
        metrics=CHANNEL_METRICS,
        first=first,
        last=month_end(first),
        by=("channel",),
        basis=basis,
    )


async def read_month(work: Work, query: FiguresQuery, *, nights: bool = True) -> MonthEnd:
    """Without `nights`, it leaves out History and Forecast."""
    hotel = await find_property(work, query.properties[0])
    today = hotel.today(work.now) or work.now.date()
    figures = await compute_figures(work, query)
    source_days = await _source_days(work.db, hotel.property, figures.versions)
    warnings = tuple(completeness.arrival_warnings(figures, source_days, today))
    currencies = {row.currency for row in figures.rows}
    month = MonthEnd(
        property=hotel.property,
        names=hotel.names,
        first=query.first,
        last=query.last,
        basis=query.basis,
        today=today,
        channels=sorted(figures.rows, key=lambda row: (row.currency, -(row.revenue or 0))),
        totals=[total for total in figures.totals if total.currency in currencies],
        days=source_days,
        missing_days=completeness.missing_before(today, figures),
        complete=not any(warning.code in completeness.INCOMPLETE for warning in warnings),
        warnings=warnings,
    )
    return await _with_nights(work, month) if nights and hotel.last_night else month


async def _with_nights(work: Work, month: MonthEnd) -> MonthEnd:
    query = FiguresQuery(
        properties=(month.property,), metrics=NIGHT_METRICS, first=month.first, last=month.last
    )
    if not (own := await compute_figures(work, query)).versions:
        return month
    compared: dict[Compare, FiguresResult] = {}
    for compare in _COMPARISONS:
        figures = await compute_figures(work, query.model_copy(update={"compare": compare}))
        other_side = figures.totals[0].compared
        if other_side and any(value is not None for _, value in other_side):
            compared[compare] = figures
    snapshots = {each.id: each for result in (own, *compared.values()) for each in result.versions}
    return month.model_copy(
        update={
            "nights": own.totals[0],
            "comparisons": {compare: figures.totals[0] for compare, figures in compared.items()},
            "snapshots": tuple(sorted(snapshots.values(), key=lambda each: (each.day, each.id))),
            "warnings": (*month.warnings, *completeness.night_warnings(own, *compared.values())),
        }
    )


async def _source_days(db: Db, property: str, used: Sequence[SourceVersion]) -> list[SourceDay]:
    hashes = (versions.c.summary[name] for name in ("rule_set_sha256", "source_sha256"))
    wanted = versions.c.id.in_([version.id for version in used])
    rows = await db.execute(sa.select(versions.c.id, *hashes).where(wanted))
    names = await rule_sets.names_by_hash(db, property)
    in_force = (await rule_sets.live(db, property)).rule_set_sha256
    found = {
        id: {"rules": names[rules], "rules_in_force": rules == in_force, "source_sha256": source}
        for id, rules, source in rows
    }
    return [SourceDay(**dict(each) | found[each.id]) for each in used if each.id in found]


async def read_bookings(work: Work, query: FiguresQuery, channel: str | None = None) -> str:
    """As a JSON array of `Booking`, which only a child process parses."""
    rows = await counted_bookings(work, query)
    sums = {"rooms": rows.c.rooms} | {
        name: rows.c[f"counted_{name}"] for name in ("room_nights", "opera_revenue", "revenue")
    }
    own = [f.name for f in fields(Booking) if f.name not in (*sums, "check_out")]
    keys = (*rows.c["version_id", "row_no", *own], check_out(rows).label("check_out"))
    bookings = (
        sa.select(*keys, *(sa.func.sum(part).label(name) for name, part in sums.items()))
        .where(rows.c.channel == channel if channel else rows.c.channel.is_not(None))
        .group_by(*keys)
        .limit(MAX_BOOKINGS + 1)
        .subquery()
    )
    as_json = sa.cast(sa.func.json_agg(bookings.table_valued()), sa.Text)
    count, document = (await work.db.execute(sa.select(sa.func.count(), as_json))).one()
    if count > MAX_BOOKINGS:
        raise TooLarge(Text("A file can list at most {limit:number} bookings.", limit=MAX_BOOKINGS))
    return str(document or "[]")


async def known_channels(db: Db, property: str) -> list[str]:
    """Those of the rules in force, and any other that a current day has."""
    rules = await rule_sets.parsed((await rule_sets.live(db, property)).text)
    booked = (
        sa.select(facts.c.channel)
        .join_from(days, facts, facts.c.version_id == days.c.current_version_id)
        .where(days.c.property == property, facts.c.channel.is_not(None))
    )
    names = {rules.default_channel, *(channel.name for channel in rules.channels)}
    return sorted(names.union(await db.values(booked.distinct())))
