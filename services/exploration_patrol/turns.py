"""Delivers a session's messages to its target, in order and each at most once."""

from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.exploration_patrol.sessions import (
    AwaitReply,
    ListTurns,
    SendMessage,
    SessionNotRunning,
    Turn,
    TurnLimitReached,
)
from counterfoil_contracts.exploration_patrol.targets import TARGET_SECONDS, TargetFailed
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound, TimedOut
from counterfoil_contracts.values import Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Task, Work
from exploration_patrol import targets
from exploration_patrol.campaign_rows import load_campaign
from exploration_patrol.sessions import WHY_NOT_RUNNING, load_session, require_own
from exploration_patrol.state import PatrolState
from exploration_patrol.tables import sessions, turns
from exploration_patrol.targets.messages import TargetMessage

feature = Feature()

_PENDING = turns.c.reply.is_(None) & turns.c.error.is_(None)


class DeliverMessage(Task):
    session_id: UUID
    turn_no: int


@feature.handles(SendMessage)
async def send_message(command: SendMessage, work: Work) -> Turn:
    session = await load_session(work.db, command.session_id, lock=True)
    require_own(session, work.actor)
    if session.status != "running":
        raise SessionNotRunning(WHY_NOT_RUNNING[session.status])
    if session.turns_used >= session.max_turns:
        raise TurnLimitReached(
            Text("All {count} turns are used. Close the session.", count=session.max_turns)
        )
    turn = Turn(turn_no=session.turns_used + 1, content=command.content)
    if await _first_pending(work, session.id) is None:
        work.start(DeliverMessage(session_id=session.id, turn_no=turn.turn_no))
    used = sessions.update().values(turns_used=turn.turn_no, active_at=work.now)
    await work.db.execute(used.where(sessions.c.id == session.id))
    await work.db.execute(turns.insert().values(session_id=session.id, **turn.model_dump()))
    return turn


@feature.handles(AwaitReply)
async def await_reply(query: AwaitReply, work: Work) -> Turn:
    turn = await work.until(
        query.session_id,
        read=lambda: work.reads.first(Turn, turns.select().where(_same_turn(query))),
        ready=lambda turn: turn is None or turn.reply is not None or turn.error,
        seconds=TARGET_SECONDS + 20,
    )
    if turn is None:
        raise NotFound(
            Text(
                "The session {session_id} has no turn {turn_no}.",
                session_id=query.session_id,
                turn_no=query.turn_no,
            )
        )
    if turn.error:
        raise TargetFailed(turn.error)
    if turn.reply is None:
        raise TimedOut(
            Text("No reply has come yet. Repeat the request with the same Idempotency-Key.")
        )
    return turn


@feature.handles(ListTurns)
async def list_turns(query: ListTurns, work: Work) -> Page[Turn]:
    await load_session(work.db, query.session_id)
    wanted = turns.select().where(turns.c.session_id == query.session_id)
    return await work.db.page(Turn, wanted, turns.c.turn_no, query.paging, ascending=True)


async def answered_turns(db: Db, session_id: UUID) -> list[Turn]:
    answered = turns.select().where(turns.c.session_id == session_id, turns.c.reply.is_not(None))
    return await db.all(Turn, answered.order_by(turns.c.turn_no))


async def _give_up(task: DeliverMessage, _: str, work: Work) -> None:
    await _finish(work, task, error=Text("The patrol could not deliver the message."))


@feature.works(DeliverMessage, tries=5, at_once=64, on_parked=_give_up)
async def deliver_message(task: DeliverMessage, lease: Lease[PatrolState]) -> None:
    async with lease.step() as work:
        session = await load_session(work.db, task.session_id)
        campaign = await load_campaign(work.db, session.campaign_id)
        unsent = turns.update().where(_same_turn(task), turns.c.sent_at.is_(None))
        content = await work.db.value(unsent.values(sent_at=work.now).returning(turns.c.content))
        history = await answered_turns(work.db, session.id)
    try:
        if content is None:
            raise TargetFailed(Text("The patrol stopped while it waited for the target's reply."))
        if session.status != "running":
            raise TargetFailed(Text("The session ended before the message could be sent."))
        message = TargetMessage(
            lease.id_of("send"), session.id, content, history, session.conversation_id
        )
        answer = await targets.send(campaign.target, message, lease)
    except TargetFailed as failure:
        async with lease.step(last=True) as work:
            await _finish(work, task, error=failure.detail)
    else:
        async with lease.step(last=True) as work:
            await _finish(work, task, reply=answer.text, conversation_id=answer.conversation_id)


async def _finish(
    work: Work, task: DeliverMessage, conversation_id: str | None = None, **outcome: str
) -> None:
    # `send_message` also locks the session first, so exactly one of the two starts the next turn.
    issued = sa.func.coalesce(conversation_id, sessions.c.conversation_id)
    active = sessions.update().values(active_at=work.now, conversation_id=issued)
    await work.db.execute(active.where(sessions.c.id == task.session_id))
    await work.db.execute(turns.update().where(_same_turn(task), _PENDING).values(outcome))
    if turn_no := await _first_pending(work, task.session_id):
        work.start(DeliverMessage(session_id=task.session_id, turn_no=turn_no))
    work.wake(task.session_id)


async def _first_pending(work: Work, session_id: UUID) -> int | None:
    first = sa.select(sa.func.min(turns.c.turn_no)).where(
        turns.c.session_id == session_id, _PENDING
    )
    turn_no: int | None = await work.db.value(first)
    return turn_no


def _same_turn(turn: DeliverMessage | AwaitReply) -> sa.ColumnElement[bool]:
    return (turns.c.session_id == turn.session_id) & (turns.c.turn_no == turn.turn_no)
