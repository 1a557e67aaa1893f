"""Builds a beat's report from the outcomes of its visits."""

from collections.abc import Sequence
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.exploration_patrol.beats import (
    Beat,
    BeatCompleted,
    BeatReport,
    Verdict,
    Visit,
)
from counterfoil_runtime.ledger import Db
from exploration_patrol import tables

_MAX_LISTED = 50


async def visit_outcomes(db: Db, beat_id: UUID) -> list[Visit | None]:
    """None stands for a visit that is still under way."""
    visits = tables.visits
    stored = sa.select(visits.c.outcome).filter_by(beat_id=beat_id).order_by(visits.c.campaign_id)
    return [outcome and Visit.model_validate(outcome) for outcome in await db.values(stored)]


def completion_event(beat: Beat, visits: Sequence[Visit | None]) -> BeatCompleted:
    return BeatCompleted(beat_id=beat.id, **dict(report(beat, visits)))


def report(beat: Beat, visits: Sequence[Visit | None]) -> BeatReport:
    done = sorted(filter(None, visits), key=lambda visit: visit.session_id is None)
    problems = [problem for visit in done for problem in visit.problems]
    return BeatReport(
        **dict(beat),
        verdict=_verdict(done) if all(visits) else "running",
        campaigns_seen=len(visits),
        sessions_opened=sum(visit.session_id is not None for visit in done),
        sessions_completed=sum(visit.completed for visit in done),
        goals_reached=sum(visit.goal_achieved for visit in done),
        findings=len(problems),
        refusals=tuple(refusal for visit in done for refusal in visit.refusals)[: 4 * _MAX_LISTED],
        problems=tuple(sorted(problems, key=lambda problem: not problem.confirmed)[:_MAX_LISTED]),
        visits=tuple(done[:_MAX_LISTED]),
    )


def _verdict(visits: Sequence[Visit]) -> Verdict:
    due = [visit for visit in visits if visit.due]
    if any(visit.problems or visit.verdict == "failed" for visit in due):
        return "failed"
    if not all(visit.completed for visit in due):
        return "inconclusive"
    if not all(visit.goal_achieved for visit in due):
        return "unverified"
    return "passed" if due else "idle"
