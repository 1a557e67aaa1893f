"""Handlers that open sessions within the budget, and end each of them once."""

from datetime import timedelta
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.exploration_patrol.sessions import (
    AlreadySettled,
    Experience,
    GetSession,
    ListSessions,
    OpenSession,
    Session,
    SessionEnded,
    SessionStatus,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Forbidden, NotFound
from counterfoil_contracts.values import Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.telemetry import trace_id
from counterfoil_runtime.work import Work
from exploration_patrol import budget, seeds
from exploration_patrol.campaign_rows import load_campaign
from exploration_patrol.state import PatrolState
from exploration_patrol.tables import campaigns, sessions
from exploration_patrol.verdicts import Ruling

feature = Feature()

WHY_NOT_RUNNING: dict[SessionStatus, Text] = {
    "closed": Text("The session is closed already."),
    "timed_out": Text("The session has timed out."),
    "interrupted": Text("The session was interrupted."),
    "campaign_ended": Text("The session ended with its campaign."),
}


class SessionRow(Session):
    max_turns: int
    conversation_id: str | None


@feature.handles(OpenSession)
async def open_session(command: OpenSession, work: Work) -> Session:
    campaign = await load_campaign(work.db, command.campaign_id, lock=True)
    now, session_no = work.now, campaign.sessions_used + 1
    goal = seeds.goal_to_pursue(command, campaign.exploration_seeds)
    budget.require_session_available(campaign, now)
    spent = campaigns.update().values(sessions_used=session_no, last_session_at=now)
    await work.db.execute(spent.where(campaigns.c.id == campaign.id))
    opened = sessions.insert().values(
        **dict(command) | {"goal": goal},
        id=new_id(),
        session_no=session_no,
        command_id=work.id,
        status="running",
        max_turns=campaign.budget.max_turns,
        opened_by=work.actor.id,
        opened_at=now,
        active_at=now,
        trace_id=trace_id(),
    )
    return await work.db.one(Session, opened.returning(sessions))


@feature.handles(GetSession)
async def get_session(query: GetSession, work: Work) -> Session:
    return Session.model_validate(dict(await load_session(work.db, query.session_id)))


@feature.handles(ListSessions)
async def list_sessions(query: ListSessions, work: Work) -> Page[Session]:
    await load_campaign(work.db, query.campaign_id)
    wanted = sessions.select().where(sessions.c.campaign_id == query.campaign_id)
    return await work.db.page(Session, wanted, sessions.c.id, query.paging)


@feature.repeats(lambda patrol: patrol.sweep_seconds)
async def time_out_sessions(lease: Lease[PatrolState]) -> None:
    idle_since = lease.now - timedelta(seconds=lease.state.settings.patrol_idle_seconds)
    async with lease.step() as work:
        await cut_off(work, sessions.c.active_at < idle_since, "timed_out")


async def close(work: Work, session_id: UUID, ruling: Ruling, experience: Experience) -> Session:
    session = await load_session(work.db, session_id, lock=True)
    require_closable(session, work.actor)
    [closed] = await _end(work, sessions.c.id == session.id, "closed", ruling, experience)
    return closed


async def cut_off(work: Work, which: sa.ColumnElement[bool], status: SessionStatus) -> None:
    """Ends those of the sessions that are still running. Nobody saw them through to a result."""
    await _end(work, which, status, Ruling("incomplete", WHY_NOT_RUNNING[status]))


async def _end(
    work: Work,
    which: sa.ColumnElement[bool],
    status: SessionStatus,
    ruling: Ruling,
    experience: Experience | None = None,
) -> list[Session]:
    running = sessions.update().where(which, sessions.c.status == "running").returning(sessions)
    settled = running.values(
        status=status,
        settled_at=work.now,
        experience=experience,
        verdict=ruling.verdict,
        reason_code=ruling.code,
        reason=ruling.reason,
    )
    ended = await work.db.all(Session, settled)
    for session in ended:
        work.publish(SessionEnded(session_id=session.id, **dict(session)))
    return ended


async def load_session(db: Db, session_id: UUID, *, lock: bool = False) -> SessionRow:
    wanted = sessions.select().where(sessions.c.id == session_id)
    if found := await db.first(
        SessionRow, wanted.with_for_update(key_share=True) if lock else wanted
    ):
        return found
    raise NotFound(Text("There is no session {session_id}.", session_id=session_id))


def require_own(session: Session, actor: Actor) -> None:
    """Every tester may read a session, but only the account that opened it may change it."""
    if session.opened_by != actor.id:
        raise Forbidden(Text("Another account opened this session. Open one of your own."))


def require_closable(session: Session, actor: Actor) -> None:
    require_own(session, actor)
    if session.status != "running":
        raise AlreadySettled(WHY_NOT_RUNNING[session.status])
