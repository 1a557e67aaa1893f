"""What the resident patrol knows of a campaign from its earlier sessions."""

from collections import Counter
from uuid import UUID

import sqlalchemy as sa

from counterfoil_runtime.ledger import Db
from exploration_patrol.explorer.tactics import Tried
from exploration_patrol.explorer.trail import Lessons, Scenario
from exploration_patrol.planning import Known
from exploration_patrol.tables import findings, sessions

_RECENT, _FEW = 1000, 12


async def remember(db: Db, session_id: UUID, scenario: Scenario | None, lessons: Lessons) -> None:
    this = sessions.update().where(sessions.c.id == session_id)
    await db.execute(this.values(scenario=scenario, lessons=lessons))


async def tried(db: Db, campaign_id: UUID) -> list[Tried]:
    rows = await db.execute(_recent(campaign_id, sessions.c.scenario, sessions.c.lessons))
    return [(Scenario.model_validate(s), Lessons.model_validate(taught)) for s, taught in rows]


async def lessons(db: Db, campaign_id: UUID) -> list[Lessons]:
    return [*map(Lessons.model_validate, await db.values(_recent(campaign_id, sessions.c.lessons)))]


async def failures(db: Db, campaign_id: UUID) -> Counter[str]:
    """By goal, how many of the last few sessions were cut short."""
    # PostgreSQL looks into no JSON that holds a NUL, as a goal may.
    latest = await db.execute(_recent(campaign_id, sessions.c.lessons, sessions.c.goal, limit=_FEW))
    return Counter(goal["text"] for taught, goal in latest if taught["cut_short"])


async def known(db: Db, campaign_id: UUID) -> list[Known]:
    live = findings.select().filter_by(campaign_id=campaign_id, dismissed_for=None)
    return await db.all(Known, live.order_by(findings.c.id))


def _recent(
    campaign_id: UUID, *columns: sa.ColumnElement[object], limit: int = _RECENT
) -> sa.Executable:
    ours = sa.select(*columns).where(sessions.c.campaign_id == campaign_id, columns[0].is_not(None))
    return ours.order_by(sessions.c.session_no.desc()).limit(limit)
