"""Records a run, and leases it out."""

from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor, Party
from counterfoil_contracts.download_gateway import GetAccount
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.orchestrator.runs import RunRequest, RunStarted, StartRun
from counterfoil_contracts.refusals import Forbidden, InvalidRequest, NotFound
from counterfoil_contracts.services import PATROL
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Task, Work
from counterfoil_text.language import language_of
from orchestrator.runs import origins, rows
from orchestrator.runs.rows import RunRow
from orchestrator.state import Orchestrator
from orchestrator.tables import conversations, runs, standing_tasks

feature = Feature()


class ConductRun(Task):
    run_id: UUID


@feature.handles(StartRun)
async def start_run(command: StartRun, work: Work[Orchestrator]) -> RunStarted:
    context = command.context_json
    given = (command.task_id, command.review_action, context.attachment_ids, context.steps)
    if not command.message.strip() and not any(given):
        raise InvalidRequest("message: say what you need.")
    account_id = await _account_for(command, work)
    acted_by = acting_for(account_id, work)
    run_id, language = new_id(), work.state.settings.language
    conversation_id = None
    if command.source == "user_message":
        conversation_id, language = await _join_conversation(
            command, work, account_id, acted_by, run_id
        )
    run = rows.new_run(
        work,
        run_id,
        account_id,
        acted_by=acted_by,
        conversation_id=conversation_id,
        language=spoken(command.message, language),
        context=context,
        **command.model_dump(
            include={"source", "message", "task_id", "review_action", "review_form_values"}
        ),
    )
    await launch(work, run)
    if conversation_id and command.conversation_id:
        await origins.inherit(work.db, run_id, conversation_id)
    return RunStarted(run_id=run_id, conversation_id=conversation_id)


async def launch(work: Work, run: RunRow) -> None:
    await rows.record(work.db, run)
    work.start(ConductRun(run_id=run.id))


def spoken(message: str, otherwise: Language) -> Language:
    """By the first line, since what is pasted below it may be in any language."""
    return language_of(message.strip().partition("\n")[0], language_of(message, otherwise))


def acting_for(account_id: UUID, work: Work) -> Party | None:
    """Who is to be named beside the account, unless it acts for itself."""
    if work.sender == PATROL:
        return Actor.service(PATROL).party()
    if account_id == work.actor.id:
        return None
    work.actor.refuse_agent("act for another account")
    return work.actor.party()


async def _account_for(request: RunRequest, work: Work) -> UUID:
    actor = work.actor
    another = request.user_id not in (None, actor.id)
    if (another or request.source != "user_message" or request.task_id) and not actor.holds(
        "admin"
    ):
        raise Forbidden(
            "Only admin may name another user_id or a task_id, or send a source other than "
            "user_message."
        )
    if request.task_id and request.source == "user_message":
        raise InvalidRequest("task_id: a task's source is schedule or event.")
    account_id = request.user_id or actor.id
    if another or work.sender == PATROL:
        account = await work.ask(GetAccount(account_id=account_id))
        if work.sender == PATROL and not account.testing:
            raise Forbidden("The patrol acts only as an account that is marked for testing.")
    if request.task_id:
        runs_as = standing_tasks.select().with_only_columns(standing_tasks.c.account_id)
        if not (own := await work.db.value(runs_as.filter_by(id=request.task_id))):
            raise NotFound(f"There is no task {request.task_id}.")
        return request.user_id or own
    return account_id


async def _join_conversation(
    request: RunRequest,
    work: Work[Orchestrator],
    account_id: UUID,
    acted_by: Party | None,
    run_id: UUID,
) -> tuple[UUID, Language]:
    """The conversation, and the language that it was in."""
    latest = {"last_run_id": run_id, "updated_at": work.now}
    if request.conversation_id is None:
        id, language = new_id(), spoken(request.message, work.state.settings.language)
        first = {"id": id, "account_id": account_id, "title": request.message.strip()[:80]}
        await work.db.execute(conversations.insert(), first | latest | {"language": language})
        return id, language
    own = conversations.update().filter_by(id=request.conversation_id, account_id=account_id)
    if acted_by:  # what the account itself has said and been told is private
        by_others = runs.c.acted_by["id"].as_string().is_distinct_from(str(acted_by.id))
        own = own.where(~sa.exists().where(runs.c.conversation_id == conversations.c.id, by_others))
    if before := await work.db.value(own.values(latest).returning(conversations.c.language)):
        return request.conversation_id, before
    raise NotFound(
        f"You have no conversation {request.conversation_id}. Leave it out to begin one."
    )
