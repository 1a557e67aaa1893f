"""One A2A exchange. This module is imported on first use, since the SDK is large."""

import asyncio
import logging

import httpx
from a2a.client import ClientConfig, ClientFactory
from a2a.helpers import get_artifact_text, get_message_text, new_text_message
from a2a.types import GetTaskRequest, Role, SendMessageRequest, Task, TaskState
from a2a.utils.errors import InvalidParamsError, TaskNotFoundError, UnsupportedOperationError

from counterfoil_contracts.orchestrator.calls import OutcomeUnknown, ToolFailed
from counterfoil_runtime.telemetry import carrier
from orchestrator.agents.remote import Handover, RemoteAnswer

logging.getLogger("a2a").setLevel(logging.CRITICAL)  # its records quote whole messages

_WORKING = (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
_ASKING = (TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_AUTH_REQUIRED)
_REFUSED = (InvalidParamsError, TaskNotFoundError, UnsupportedOperationError)
_TLS = httpx.create_ssl_context()


async def send(name: str, url: str, id: str, handover: Handover, seconds: float) -> RemoteAnswer:
    message = new_text_message(
        handover.message,
        context_id=handover.context_id,
        task_id=handover.task_id,
        role=Role.ROLE_USER,
    )
    message.message_id = id
    message.metadata.update(handover.metadata)
    sent = False
    try:
        async with (
            asyncio.timeout(seconds),
            httpx.AsyncClient(timeout=None, verify=_TLS, headers=carrier()) as http,
        ):
            config = ClientConfig(
                streaming=False,
                httpx_client=http,
                supported_protocol_bindings=["JSONRPC", "HTTP+JSON"],
            )
            base, found, card = url.partition("/.well-known/")
            client = await ClientFactory(config).create_from_url(
                base, relative_card_path=found + card or None
            )
            sent = True
            replies = [r async for r in client.send_message(SendMessageRequest(message=message))]
            if (reply := replies[-1]).HasField("message"):
                return RemoteAnswer(
                    text=get_message_text(reply.message),
                    context_id=reply.message.context_id or handover.context_id,
                    task_id=None,
                    state="succeeded",
                )
            task = reply.task
            while task.status.state in _WORKING:
                await asyncio.sleep(0.25)
                task = await client.get_task(GetTaskRequest(id=task.id))
            return _answer_of(task)
    except Exception as error:
        cause = "it was too slow" if isinstance(error, TimeoutError) else type(error).__name__
        if sent and not isinstance(error, _REFUSED):
            raise OutcomeUnknown(f"{name} got the message but gave no answer ({cause}).") from None
        raise ToolFailed(f"{name} did not take the message ({cause}). Try again later.") from None


def _answer_of(task: Task) -> RemoteAnswer:
    state, asking = task.status.state, task.status.state in _ASKING
    parts = [*map(get_artifact_text, task.artifacts), get_message_text(task.status.message)]
    done = state == TaskState.TASK_STATE_COMPLETED
    return RemoteAnswer(
        text="\n".join(filter(None, parts)) or TaskState.Name(state),
        context_id=task.context_id,
        task_id=task.id if asking else None,
        state="blocked" if asking else "succeeded" if done else "failed",
    )
