"""Stores and reads what the resident patrol observed in a campaign's earlier sessions."""

from collections import Counter
from uuid import UUID

import sqlalchemy as sa

from counterfoil_runtime.ledger import Db
from exploration_patrol.explorer.scenario import Scenario
from exploration_patrol.explorer.tactics import Tried
from exploration_patrol.explorer.transcript import Observations
from exploration_patrol.planner import ActiveFinding
from exploration_patrol.tables import findings, sessions

_MAX_SESSIONS, _FAILURE_WINDOW = 1000, 12


async def save(
    db: Db, session_id: UUID, scenario: Scenario | None, observations: Observations
) -> None:
    this = sessions.update().where(sessions.c.id == session_id)
    await db.execute(this.values(scenario=scenario, observations=observations))


async def past_sessions(db: Db, campaign_id: UUID) -> list[Tried]:
    rows = await db.execute(_recent(campaign_id, sessions.c.scenario, sessions.c.observations))
    return [
        (Scenario.model_validate(s), Observations.model_validate(observed)) for s, observed in rows
    ]


async def observations(db: Db, campaign_id: UUID) -> list[Observations]:
    stored = await db.values(_recent(campaign_id, sessions.c.observations))
    return [Observations.model_validate(each) for each in stored]


async def failures_by_goal(db: Db, campaign_id: UUID) -> Counter[str]:
    """How many of the last few sessions were cut short, for each goal's text."""
    # Counted here because a goal may hold a NUL, on which PostgreSQL's JSON operators fail.
    latest = await db.execute(
        _recent(campaign_id, sessions.c.observations, sessions.c.goal, limit=_FAILURE_WINDOW)
    )
    return Counter(goal["text"] for observed, goal in latest if observed["cut_short"])


async def active_findings(db: Db, campaign_id: UUID) -> list[ActiveFinding]:
    live = findings.select().filter_by(campaign_id=campaign_id, dismissed_for=None)
    replayable = live.where(findings.c.scenario.is_not(None))
    return await db.all(ActiveFinding, replayable.order_by(findings.c.id))


def _recent(
    campaign_id: UUID, *columns: sa.ColumnElement[object], limit: int = _MAX_SESSIONS
) -> sa.Executable:
    ours = sa.select(*columns).where(sessions.c.campaign_id == campaign_id, columns[0].is_not(None))
    return ours.order_by(sessions.c.session_no.desc()).limit(limit)
