"""Cancellations and no-shows. An export has them only if it was asked to include them."""

from collections.abc import Iterable

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from arr_ingest import rule_sets
from arr_ingest.processor.records import record_of
from arr_ingest.processor.rules import channel_of
from arr_ingest.tables import days, facts, versions
from counterfoil_contracts.arr_ingest.figures import Metric
from counterfoil_contracts.arr_ingest.rules import RuleSet
from counterfoil_runtime.ledger import Db

STATUSES: dict[Metric, str] = {"cancellations": "CXL", "no_shows": "NOSH"}


def counts_as(rows: sa.FromClause, metric: Metric) -> sa.ColumnElement[bool]:
    return (sa.func.upper(rows.c.status) == STATUSES[metric]) & (rows.c.outcome != "duplicate")


async def hotels_that_export(db: Db, metric: Metric, properties: Iterable[str]) -> set[str]:
    """Those with such a row on any day. For any other hotel, finding none proves nothing."""
    any_row = (
        sa.select(days.c.property)
        .join_from(days, facts, facts.c.version_id == days.c.current_version_id)
        .where(days.c.property == sa.bindparam("property"), counts_as(facts, metric))
        .limit(1)
    )
    return {property for property in properties if await db.value(any_row, {"property": property})}


async def with_channels(db: Db, rows: sa.Subquery) -> sa.Subquery:
    """Gives each of these bookings the channel that its day's rules would have given its room."""
    made_under = versions.c.summary["rule_set_sha256"].as_string().label("made_under")
    without = (
        sa.select(rows, made_under)
        .join_from(rows, versions, versions.c.id == rows.c.version_id)
        .where(rows.c.channel.is_(None), sa.or_(*(counts_as(rows, name) for name in STATUSES)))
    )
    rules: dict[str, RuleSet] = {}
    channels = {}
    for fact in (await db.execute(without)).mappings():
        if fact.made_under not in rules:
            rules[fact.made_under] = await rule_sets.of_version(db, fact.version_id)
        rule_set = rules[fact.made_under]
        rule = channel_of(record_of(fact), rule_set)
        channels[f"{fact.version_id}:{fact.row_no}"] = (
            rule.name if rule else rule_set.default_channel
        )
    key = sa.func.concat(rows.c.version_id, ":", rows.c.row_no)
    found = sa.func.jsonb_extract_path_text(sa.literal(channels, JSONB), key)
    channel = sa.func.coalesce(rows.c.channel, found).label("channel")
    return sa.select(*(c for c in rows.c if c.name != "channel"), channel).subquery()
