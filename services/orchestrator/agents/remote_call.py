"""One call of an A2A agent: sends the message, follows the task, and keeps what comes back."""

import io
import mimetypes
from contextlib import aclosing
from typing import Literal

import sqlalchemy as sa
from pydantic import Field, JsonValue
from pydantic_core import to_json

from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.calls import (
    CapabilityOff,
    ConfirmationVoid,
    OutcomeUnknown,
    ToolFailed,
)
from counterfoil_contracts.orchestrator.capabilities import AgentSecrets
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_contracts.refusals import TooLarge
from counterfoil_runtime.a2a_client import A2aAgent
from counterfoil_runtime.a2a_errors import A2aFailed
from counterfoil_runtime.a2a_messages import A2aMessage, A2aReply
from counterfoil_runtime.file_parts import FilePart, LinkPart
from counterfoil_runtime.telemetry import carrier
from counterfoil_skills import Call
from orchestrator.calls.call import RecordedCall
from orchestrator.outside_content import (
    MAX_FILES,
    MAX_TEXT_CHARACTERS,
    OutsideContent,
    escaped,
    keep,
)
from orchestrator.tables import capabilities, tool_calls

MAX_SENT_BYTES = 16 * 2**20


class Handover(Model):
    # What is empty is left out, so that a call which an earlier release recorded is the same call.
    message: str
    context_id: str | None = None
    task_id: str | None = None
    metadata: Json = {}
    question: str | None = Field(None, exclude_if=lambda digest: not digest)
    """The digest of the question that the message answers."""
    data: tuple[JsonValue, ...] = Field((), exclude_if=lambda data: not data)
    files: tuple[File, ...] = Field((), exclude_if=lambda files: not files)
    url: str | None = Field(None, exclude_if=lambda url: not url)
    """That of the agent's card when the message was proposed or sent."""


class RemoteAnswer(OutsideContent):
    text: str
    context_id: str | None
    task_id: str | None
    """Set while the agent's task waits for the next message."""
    question: str | None = None
    state: Literal["succeeded", "blocked", "failed"]
    data: tuple[JsonValue, ...] = ()
    has_task: bool = True

    def memory(self) -> Json:
        return {"context_id": self.context_id, "task_id": self.task_id, "question": self.question}


async def send(name: str, url: str | None, handover: Handover, call: Call) -> RemoteAnswer:
    call = RecordedCall.of(call)
    if handover.url not in (None, url):
        moved = Text("The URL of {name} has changed since this was asked for.", name=name)
        raise _no_answer(name, moved) if call.row.remote_task_id else ConfirmationVoid(moved)
    async with aclosing(await _agent(name, url, call)) as agent:
        try:
            reply = await _exchange(agent, handover, call)
        except A2aFailed as error:
            if error.delivered:
                raise _no_answer(name, error.detail) from None
            raise ToolFailed(
                Text("{name} did not take the message. {cause}", name=name, cause=error.detail)
            ) from None
        if reply.state == "working":
            seconds = f"{call.state.settings.remote_task_seconds:g}"
            cause = Text(
                "Its task {id} was still at work after {seconds} s. Check there how it ended.",
                id=(reply.task_id or "")[:100],
                seconds=seconds,
            )
            raise _no_answer(name, cause)
        parts = [
            await agent.downloaded(part) if isinstance(part, LinkPart) and n < MAX_FILES else part
            for n, part in enumerate(reply.files)
        ]
    data = tuple(map(escaped, reply.data))
    if len(content := to_json(reply.data)) > MAX_TEXT_CHARACTERS:
        data, parts = (), [FilePart("data.json", "application/json", content), *parts]
    return RemoteAnswer(
        **dict(await keep(call, parts)),
        text=reply.text,
        context_id=reply.context_id,
        task_id=reply.task_id,
        question=reply.question,
        state=reply.state,
        data=data,
        has_task=reply.has_task,
    )


async def _agent(name: str, url: str | None, call: RecordedCall) -> A2aAgent:
    """The role `routing` can change a card's URL, so the secrets don't follow it."""
    stored = await call.reads.value(sa.select(capabilities.c.definition).filter_by(name=name))
    secrets, settings = AgentSecrets.model_validate(stored or {}), call.state.settings
    if url is None:
        cause = Text("The card of {name} has no url, so no message can reach it.", name=name)
    elif secrets.headers and secrets.url != url:
        cause = Text(
            "The URL of {name} has changed since it was given its secret. "
            "Ask an administrator to give it again.",
            name=name,
        )
    else:
        return A2aAgent(
            url, settings.agent_policy, carrier(), settings.secrets_for(secrets.headers)
        )
    raise _no_answer(name, cause) if call.row.remote_task_id else CapabilityOff(cause)


async def _exchange(agent: A2aAgent, handover: Handover, call: RecordedCall) -> A2aReply:
    """The task is recorded, so that after a restart it is polled and nothing is sent again."""
    answered = handover.question if handover.task_id else None
    if (task_id := call.row.remote_task_id) is None:
        reply = await agent.send(await _message(handover, call))
        pending = reply.state == "working" or (answered and reply.question == answered)
        if not (pending and (task_id := reply.task_id)):
            return reply
        async with call.lease.step() as work:
            recorded = tool_calls.update().filter_by(id=call.id).values(remote_task_id=task_id)
            await work.db.execute(recorded)
    spent = (call.now - call.row.started_at).total_seconds()
    return await agent.wait(task_id, call.state.settings.remote_task_seconds - spent, answered)


async def _message(handover: Handover, call: RecordedCall) -> A2aMessage:
    if sum(file.size for file in handover.files) > MAX_SENT_BYTES:
        raise TooLarge(
            Text(
                "A message to an agent may carry {limit:number} bytes of files.",
                limit=MAX_SENT_BYTES,
            )
        )
    files = []
    for file in handover.files:
        await call.read_file(file, sink := io.BytesIO())
        media_type = mimetypes.guess_type(file.file_name)[0] or "application/octet-stream"
        files.append(FilePart(file.file_name, media_type, sink.getvalue()))
    return A2aMessage(
        str(call.id),
        handover.message,
        handover.context_id,
        handover.task_id,
        handover.metadata,
        handover.data,
        tuple(files),
    )


def _no_answer(name: str, cause: Text) -> OutcomeUnknown:
    return OutcomeUnknown(
        Text("{name} got the message but gave no answer. {cause}", name=name, cause=cause)
    )
