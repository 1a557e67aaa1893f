"""Talks to a campaign's target, of whichever kind."""

import asyncio

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import ValidationError

from counterfoil_contracts.exploration_patrol.targets import (
    MAX_REPLY_CHARACTERS,
    HttpTarget,
    OpenAiTarget,
    SelfTarget,
    Target,
    TargetFailed,
    TargetNotAllowed,
)
from counterfoil_contracts.orchestrator.runs import RunContext
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.validation import invalid
from counterfoil_runtime.ledger import outside_transaction
from counterfoil_runtime.telemetry import span
from counterfoil_runtime.work import Context
from exploration_patrol.state import Patrol
from exploration_patrol.targets.a2a import ask_a2a
from exploration_patrol.targets.hosts import require_allowed
from exploration_patrol.targets.json_api import ask_http, ask_openai
from exploration_patrol.targets.letter import Answer, Letter
from exploration_patrol.targets.own import ask_self, testing_actor
from exploration_patrol.targets.wire import Wire, secrets_of


async def check(target: Target, context: Context[Patrol]) -> None:
    """Refuses a target that no message could reach. Nothing is sent to it."""
    if isinstance(target, SelfTarget):
        try:
            RunContext.model_validate(target.context)
        except ValidationError as error:
            raise invalid(error.errors()) from None
        await testing_actor(target, context)
        return
    require_allowed(target.url, context.state.settings.patrol_hosts)
    secrets_of(target, context.state.settings)
    if isinstance(target, HttpTarget):
        for path in filter(None, (target.reply_path, target.conversation_id_path)):
            try:
                jmespath.compile(path)
            except JMESPathError:
                raise InvalidRequest(f"`{path}` is not a JMESPath expression.") from None


async def send(target: Target, letter: Letter, context: Context[Patrol]) -> Answer:
    """The target's answer, fit to be stored, or `TargetFailed`."""
    outside_transaction("A message to a target")
    settings = context.state.settings
    names = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.conversation.id": str(letter.session_id),
    }
    with span(f"invoke_agent {target.kind}", attributes=names):
        try:
            async with asyncio.timeout(settings.patrol_target_seconds):
                answer = await _ask(target, letter, context)
        except TimeoutError:
            seconds = settings.patrol_target_seconds
            raise TargetFailed(f"The target did not answer within {seconds:g} seconds.") from None
        except (TargetNotAllowed, JMESPathError) as error:
            raise TargetFailed(str(error)[:300]) from None
    issued = answer.conversation_id and _storable(answer.conversation_id, context.state)
    return Answer(_storable(answer.text, context.state), issued)


async def _ask(target: Target, letter: Letter, context: Context[Patrol]) -> Answer:
    if isinstance(target, SelfTarget):
        return await ask_self(target, letter, context)
    wire = Wire(context.state.http, context.state.settings, target, letter.session_id)
    if isinstance(target, HttpTarget):
        return await ask_http(target, letter, wire)
    if isinstance(target, OpenAiTarget):
        return await ask_openai(target, letter, wire)
    return await ask_a2a(target, letter, wire)


def _storable(text: str, patrol: Patrol) -> str:
    """A target may echo its key, and JSON can hold characters that PostgreSQL can't."""
    for secret in patrol.settings.patrol_secrets.values():
        for token in secret.get_secret_value().split()[-1:]:
            text = text.replace(token, "[secret]")
    return text[:MAX_REPLY_CHARACTERS].replace("\0", "").encode(errors="replace").decode()
