"""Counterfoil's orchestrator as a target. The patrol uses an account marked for testing."""

from uuid import UUID

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.download_gateway import GetAccount
from counterfoil_contracts.exploration_patrol.targets import (
    SelfTarget,
    TargetFailed,
    TargetNotAllowed,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import GetRun, RunContext, StartRun
from counterfoil_contracts.refusals import NotFound, Refusal
from counterfoil_runtime.work import Context
from exploration_patrol.state import PatrolState
from exploration_patrol.targets.messages import TargetMessage, TargetReply


async def testing_actor(target: SelfTarget, context: Context[PatrolState]) -> Actor:
    try:
        account = await context.ask(GetAccount(account_id=target.account_id))
    except NotFound as missing:
        raise TargetNotAllowed(missing.detail) from None
    if not account.testing or account.disabled_at:
        raise TargetNotAllowed(
            Text(
                "The patrol speaks only as an enabled account that `admin` has marked for testing."
            )
        )
    return Actor(id=account.id, name=account.name, kind="relayed")


async def ask_self(
    target: SelfTarget, message: TargetMessage, context: Context[PatrolState]
) -> TargetReply:
    start = StartRun(
        message=message.content,
        conversation_id=UUID(message.conversation_id) if message.conversation_id else None,
        context_json=RunContext.model_validate(target.context),
    )
    seconds = context.state.settings.patrol_target_seconds
    try:
        actor = await testing_actor(target, context)
        started = await context.ask(start, actor=actor, id=message.id)
        run = await context.ask(GetRun(run_id=started.run_id, wait=seconds), actor=actor)
    except Refusal as refusal:
        raise TargetFailed(refusal.detail) from None
    if run.status == "running":
        raise TimeoutError
    return TargetReply(run.result.answer, str(run.conversation_id) if run.conversation_id else None)
