"""Compares two versions of a day, or the current one with a trial of other rules."""

import asyncio
from typing import Any

import sqlalchemy as sa

from arr_ingest import job_rows, rule_sets
from arr_ingest.days import VersionRow, find_version
from arr_ingest.job_workspace import open_workspace
from arr_ingest.reports.arrivals import processing
from arr_ingest.tables import facts, facts_in
from counterfoil_contracts.arr_ingest.days import Breakdown, Figures
from counterfoil_contracts.arr_ingest.rule_sets import DEFAULT_PROPERTY
from counterfoil_contracts.arr_ingest.versions import (
    MAX_ROW_CHANGES,
    CompareVersions,
    Comparison,
    FiguresChange,
    RowChange,
    RowState,
    Trial,
    TryRuleSet,
)
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db, fitting
from counterfoil_runtime.work import Work

feature = Feature()


_COMPARED = (*RowState.model_fields, "confirmation_no", "guest_name")
_UNKNOWN_IF_NULL = "market_code"  # older versions lack it, which is no change of the booking
_FIGURES = ("outcome", "channel", "rooms", "room_nights", "currency", "revenue", "opera_revenue")


@feature.handles(CompareVersions)
async def compare_versions(query: CompareVersions, work: Work) -> Comparison:
    before = await find_version(work, query.property, query.business_date, query.before)
    after = await find_version(work, query.property, query.business_date, query.after)
    return await _compare(work.db, before, after.summary, _rows_of(after))


@feature.handles(TryRuleSet)
async def try_rule_set(query: TryRuleSet, work: Work) -> Trial:
    version = await find_version(work, query.property, query.business_date)
    checked = await rule_sets.checked(query.text)
    rules = checked.rules
    job = await job_rows.get(work.db, version.job_id)
    trial = Trial(
        rule_set_sha256=rules.sha256(),
        against_version_no=version.version_no,
        warnings=checked.warnings,
    )
    with open_workspace(work) as workspace:
        await workspace.fetch(job.kept_source())
        prepared = await processing.process(workspace, job, {DEFAULT_PROPERTY: rules}, version)
        if prepared.error:
            return trial.model_copy(update={"error": prepared.error})
        [day] = prepared.days
        tried = await asyncio.to_thread(day.all_facts)
    changes = await _compare(work.db, version, day.summary, facts_in(tried))
    return trial.model_copy(update={"day": day.summary, "changes": changes})


def _rows_of(version: VersionRow) -> sa.Subquery:
    return facts.select().filter_by(version_id=version.id).subquery()


async def _compare(db: Db, before: VersionRow, after: Breakdown, rows: sa.Subquery) -> Comparison:
    changed = (await db.execute(_differing(_rows_of(before), rows))).all()
    return Comparison(
        figures=figure_changes(before.summary, after),
        rows=fitting([_change(id, values) for _, id, *values in changed]),
        row_count=changed[0][0] if changed else 0,
    )


def figure_changes(before: Breakdown, after: Breakdown) -> tuple[FiguresChange, ...]:
    was, now = _lines(before), _lines(after)
    return tuple(
        FiguresChange(channel=key[0], currency=key[1], before=was.get(key), after=now.get(key))
        for key in sorted({*was, *now}, key=lambda key: (key[0] is None, key[0] or "", key[1]))
        if was.get(key) != now.get(key)
    )


def _lines(day: Breakdown) -> dict[tuple[str | None, str], Figures]:
    lines = (*day.channels, *day.totals)
    return {(getattr(line, "channel", None), line.currency): line for line in lines}


def _differing(*sides: sa.Subquery) -> sa.Select[*tuple[Any, ...]]:
    """Selects the count of differing rows, and the first ones' id, old values and new values."""
    old, new = (rows.select().where(rows.c.outcome != "duplicate").subquery() for rows in sides)

    def differ(names: tuple[str, ...]) -> sa.ColumnElement[bool]:
        return sa.tuple_(*old.c[names]).is_distinct_from(sa.tuple_(*new.c[names]))

    known = tuple(name for name in _COMPARED if name != _UNKNOWN_IF_NULL)
    id = sa.func.coalesce(new.c.reservation_id, old.c.reservation_id)
    return (
        sa.select(sa.func.count().over(), id, *old.c[_COMPARED], *new.c[_COMPARED])
        .outerjoin_from(old, new, old.c.reservation_id == new.c.reservation_id, full=True)
        .where(differ(known) | (old.c[_UNKNOWN_IF_NULL] != new.c[_UNKNOWN_IF_NULL]))
        .order_by(differ(_FIGURES).desc(), id)
        .limit(MAX_ROW_CHANGES)
    )


def _change(reservation_id: str, values: list[Any]) -> RowChange:
    halves = values[: len(_COMPARED)], values[len(_COMPARED) :]
    old, new = (dict(zip(_COMPARED, half, strict=True)) for half in halves)
    before, after = (RowState(**row) if row["outcome"] else None for row in (old, new))
    unknown = (_UNKNOWN_IF_NULL,) if None in (old[_UNKNOWN_IF_NULL], new[_UNKNOWN_IF_NULL]) else ()
    compared = (name for name in _COMPARED if before and after and name not in unknown)
    return RowChange(
        reservation_id=reservation_id,
        confirmation_no=(new if after else old)["confirmation_no"],
        before=before,
        after=after,
        fields=tuple(name for name in compared if old[name] != new[name]),
    )
