"""Finds where a chat client's message belongs: after its last answer, and in one run only."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.i18n import Language
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.chats import (
    ChatTurn,
    EarlierTurn,
    StartChatTurn,
    digest_of,
)
from counterfoil_contracts.orchestrator.runs import Json, StartRun
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work
from orchestrator.handlers.runs import start_run
from orchestrator.records import history, origins
from orchestrator.state import Orchestrator
from orchestrator.tables import chat_turns, confirmations, conversations, runs, tool_calls

feature = Feature()

RETRY_WINDOW = timedelta(minutes=10)
"""For how long the words that opened a chat may be a retry, rather than a new chat."""

_TURNS = sa.select(chat_turns, runs.c.language).join(runs, runs.c.id == chat_turns.c.run_id)
_SUCCESSORS = chat_turns.alias("successors")
_IS_FOLLOWED = sa.exists().where(_SUCCESSORS.c.after_run_id == chat_turns.c.run_id)
_MAY_WRITE = sa.or_(
    runs.c.status == "running",
    sa.exists().where(
        tool_calls.c.run_id == runs.c.id,
        tool_calls.c.permission_level != "read",
        tool_calls.c.status != "failed",
    ),
    sa.exists().where(
        confirmations.c.run_id == runs.c.id,
        confirmations.c.status == "pending",
        confirmations.c.expires_at > sa.func.now(),
    ),
)


class _Turn(Model):
    run_id: UUID
    conversation_id: UUID
    after_run_id: UUID | None
    message_sha256: str
    memories: dict[str, Json]
    language: Language


@feature.handles(StartChatTurn)
async def start_chat_turn(command: StartChatTurn, work: Work[Orchestrator]) -> ChatTurn:
    await work.db.lock("chat", work.actor.id)  # a retry may overtake its first try
    last = await _last_turn(work, command.earlier)
    repeated = await _repeated(work, command, last)
    turn = repeated or await _start(work, command, last)
    return ChatTurn(**dict(turn), follows=last is not None, repeated=repeated is not None)


async def _last_turn(work: Work, earlier: Sequence[EarlierTurn]) -> _Turn | None:
    """None unless the history is what was said here. A client may leave out its beginning."""
    named = chat_turns.c.run_id.in_([each.run_id for each in earlier])
    own = await work.db.all(_Turn, _TURNS.where(named, chat_turns.c.account_id == work.actor.id))
    turns = {turn.run_id: turn for turn in own}
    last = turn = turns.get(earlier[-1].run_id) if earlier else None
    for said in reversed(earlier):
        if not turn or (turn.run_id, turn.message_sha256) != (said.run_id, said.message_sha256):
            return None
        if turn.after_run_id is None:
            break
        turn = turns.get(turn.after_run_id)
    return last


async def _repeated(work: Work, command: StartChatTurn, last: _Turn | None) -> _Turn | None:
    """The same words at the same point, unless they changed nothing and so can run again."""
    same = _TURNS.where(
        chat_turns.c.account_id == work.actor.id,
        chat_turns.c.message_sha256 == digest_of(command.message),
        chat_turns.c.after_run_id == (last and last.run_id),
        _MAY_WRITE,
    )
    if last is None:
        if command.first_try:
            return None
        same = same.where(runs.c.started_at > work.now - RETRY_WINDOW, ~_IS_FOLLOWED)
    return await work.db.first(_Turn, same.order_by(chat_turns.c.run_id.desc()).limit(1))


async def _start(work: Work[Orchestrator], command: StartChatTurn, last: _Turn | None) -> _Turn:
    conversation_id = await _conversation_after(work.db, last) if last else None
    started = await start_run(StartRun(**dict(command), conversation_id=conversation_id), work)
    if last and last.conversation_id != conversation_id:
        await origins.inherit(work.db, started.run_id, last.conversation_id)
    remembered = sa.select(conversations.c.state).filter_by(id=started.conversation_id)
    await work.db.execute(
        chat_turns.insert().values(
            **dict(started),
            account_id=work.actor.id,
            after_run_id=last and last.run_id,
            message_sha256=digest_of(command.message),
            memories=remembered.scalar_subquery(),
        )
    )
    return await work.db.one(_Turn, _TURNS.where(chat_turns.c.run_id == started.run_id))


async def _conversation_after(db: Db, last: _Turn) -> UUID:
    """Its own, or a branch if that has gone on: the person has edited or regenerated a turn."""
    following = _TURNS.where(
        chat_turns.c.after_run_id == last.run_id,
        chat_turns.c.conversation_id == last.conversation_id,
    )
    if (successor := await db.first(_Turn, following)) is None:
        return last.conversation_id
    id, shared = new_id(), await history.run_ids_before(db, last.conversation_id, successor.run_id)
    trunk = await db.execute(conversations.select().filter_by(id=last.conversation_id))
    branch = {"id": id, "state": successor.memories, "earlier_run_ids": shared}
    await db.execute(conversations.insert(), trunk.one()._asdict() | branch)
    return id
