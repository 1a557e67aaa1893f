"""Reads, lists and deletes a person's conversations."""

import sqlalchemy as sa

from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.orchestrator.conversations import (
    Conversation,
    ConversationSummary,
    DeleteConversations,
    Exchange,
    GetConversation,
    ListConversations,
    MessagesDeleted,
)
from counterfoil_contracts.orchestrator.runs import Effect, Json
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Done, Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import fitting
from counterfoil_runtime.work import Work
from orchestrator.handlers.run_queries import worded_result
from orchestrator.records import checkpoints, effects
from orchestrator.tables import conversations, notifications, runs

feature = Feature()

_IDS_IN_AN_EVENT = 2000
_DECISION_ID = runs.c.route["router"]["decision_id"].as_string()


class _Head(ConversationSummary):
    state: Json


class _ExchangeRow(Exchange):
    language: Language

    def worded(self, made: tuple[Effect, ...]) -> Exchange:
        result = self.result.model_copy(update={"effects": made})
        return Exchange(**dict(self) | {"result": worded_result(result, self.language)})


def _own(work: Work) -> sa.Select[*tuple[object, ...]]:
    listed = sa.select(conversations, conversations.c.id.label("conversation_id"))
    return listed.where(conversations.c.account_id == work.actor.id)


@feature.handles(GetConversation)
async def get_conversation(query: GetConversation, work: Work) -> Conversation:
    wanted = _own(work).order_by(conversations.c.last_run_id.desc()).limit(1)
    if query.conversation_id:
        wanted = wanted.where(conversations.c.id == query.conversation_id)
    if (head := await work.db.first(_Head, wanted)) is None:
        raise NotFound(Text("You have no such conversation. Any message begins one."))
    held = sa.select(
        runs.c.id.label("run_id"),
        *runs.c["message", "status", "result", "started_at", "acted_by", "language"],
    )
    held = held.where(runs.c.conversation_id == head.conversation_id)
    page = await work.db.page(_ExchangeRow, held, runs.c.id, query.paging)
    made = await effects.of_runs(work.db, [row.run_id for row in page.items])
    shown = fitting([row.worded(made.get(row.run_id, ())) for row in page.items])
    earlier = str(shown[-1].run_id) if len(shown) < len(page.items) else page.next
    return Conversation(**dict(head), exchanges=shown[::-1], earlier=earlier)


@feature.handles(ListConversations)
async def list_conversations(query: ListConversations, work: Work) -> Page[ConversationSummary]:
    by_activity = conversations.c.last_run_id
    return await work.db.page(ConversationSummary, _own(work), by_activity, query.paging)


@feature.handles(DeleteConversations)
async def delete_conversations(command: DeleteConversations, work: Work) -> Done:
    chosen = [conversations.c.account_id == work.actor.id]
    if command.conversation_id:
        chosen.append(conversations.c.id == command.conversation_id)
    held = sa.select(runs.c.id).join(conversations).where(*chosen)
    await checkpoints.erase(work.db, held)
    answers = notifications.delete().filter_by(account_id=work.actor.id, kind="decision")
    await work.db.execute(answers.where(notifications.c.run_id.in_(held)))
    theirs = runs.update().where(runs.c.conversation_id == conversations.c.id, *chosen)
    blanked = theirs.values(message="", context={}, review_form_values=None, parse=None, result={})
    routed = tuple(filter(None, await work.db.values(blanked.returning(_DECISION_ID))))
    for start in range(0, len(routed), _IDS_IN_AN_EVENT):
        work.publish(MessagesDeleted(decision_ids=routed[start : start + _IDS_IN_AN_EVENT]))
    deleted = await work.db.execute(conversations.delete().where(*chosen))
    if command.conversation_id and not deleted.rowcount:
        raise NotFound(Text("You have no conversation {id}.", id=command.conversation_id))
    return Done()
