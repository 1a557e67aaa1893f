"""Sends messages to a campaign's target: the orchestrator, or an outside agent."""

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
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import RunContext
from counterfoil_contracts.validation import invalid, invalid_field
from counterfoil_runtime.a2a_errors import A2aFailed
from counterfoil_runtime.http_client import OutboundError
from counterfoil_runtime.ledger import outside_transaction
from counterfoil_runtime.telemetry import span
from counterfoil_runtime.work import Context
from exploration_patrol.state import PatrolState
from exploration_patrol.targets.a2a import ask_a2a
from exploration_patrol.targets.endpoint import TargetEndpoint, secret_headers
from exploration_patrol.targets.json_api import ask_http, ask_openai
from exploration_patrol.targets.messages import TargetMessage, TargetReply
from exploration_patrol.targets.self_target import ask_self, testing_actor


async def check(target: Target, context: Context[PatrolState]) -> None:
    """Refuses a target that no message could reach. Nothing is sent to it."""
    if isinstance(target, SelfTarget):
        try:
            RunContext.model_validate(target.context)
        except ValidationError as error:
            raise invalid(error.errors()) from None
        await testing_actor(target, context)
        return
    try:
        context.state.settings.target_policy.check(target.url)
    except OutboundError as error:
        raise TargetNotAllowed(error.detail) from None
    secret_headers(target, context.state.settings)
    if isinstance(target, HttpTarget):
        paths = target.model_dump(include={"reply_path", "conversation_id_path"}, exclude_none=True)
        for field, path in paths.items():
            try:
                jmespath.compile(path)
            except JMESPathError:
                cause = Text("`{path}` is not a JMESPath expression.", path=path)
                raise invalid_field(field, cause) from None


async def send(
    target: Target, message: TargetMessage, context: Context[PatrolState]
) -> TargetReply:
    """The target's reply, made safe to store. Raises `TargetFailed`."""
    outside_transaction("A message to a target")
    settings = context.state.settings
    names = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.conversation.id": str(message.session_id),
    }
    with span(f"invoke_agent {target.kind}", attributes=names):
        try:
            async with asyncio.timeout(settings.patrol_target_seconds):
                reply = await _ask(target, message, context)
        except TimeoutError:
            seconds = f"{settings.patrol_target_seconds:g}"
            raise TargetFailed(
                Text("The target did not answer within {seconds} seconds.", seconds=seconds)
            ) from None
        except (TargetNotAllowed, OutboundError, A2aFailed) as error:
            raise TargetFailed(error.detail) from None
    issued = reply.conversation_id and _storable(reply.conversation_id, context.state)
    return TargetReply(_storable(reply.text, context.state), issued)


async def _ask(
    target: Target, message: TargetMessage, context: Context[PatrolState]
) -> TargetReply:
    if isinstance(target, SelfTarget):
        return await ask_self(target, message, context)
    endpoint = TargetEndpoint.of(target, context.state.settings, message.session_id)
    if isinstance(target, HttpTarget):
        return await ask_http(target, message, endpoint)
    if isinstance(target, OpenAiTarget):
        return await ask_openai(target, message, endpoint)
    return await ask_a2a(target, message, endpoint)


def _storable(text: str, patrol: PatrolState) -> str:
    """A target may echo its key, and JSON can hold characters that PostgreSQL can't."""
    for secret in patrol.settings.patrol_secrets.values():
        for token in secret.get_secret_value().split()[-1:]:
            text = text.replace(token, "[secret]")
    return text[:MAX_REPLY_CHARACTERS].replace("\0", "").encode(errors="replace").decode()
