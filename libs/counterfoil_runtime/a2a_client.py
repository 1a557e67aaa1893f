"""Reads A2A agents' cards and sends them messages, in protocol 1.0 or 0.3, with the official SDK.

The SDK takes 30 MB, so it is imported on first use.
"""

import asyncio
import importlib
import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import httpx2

from counterfoil_contracts.i18n import Text
from counterfoil_runtime.http_client import (
    BadResponse,
    ConnectionFailed,
    DeadlineExceeded,
    HostNotAllowed,
    HttpPolicy,
    OutboundError,
    http_client,
    parse_url,
    require_success,
    status_error,
)

if TYPE_CHECKING:
    from a2a.client import Client
    from a2a.types import AgentCard, SendMessageRequest, Task

logging.getLogger("a2a").setLevel(logging.CRITICAL)  # its records quote whole messages

_CARD_PATH = "/.well-known/agent-card.json"
_NO_CARD_STATUSES = (401, 403, 404, 405)
_LOCALHOST = ("localhost", "127.0.0.1", "::1")
_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class A2aMessage:
    id: str
    text: str
    context_id: str | None = None
    task_id: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class A2aReply:
    text: str
    context_id: str | None
    task_id: str | None = None
    """Set while the agent's task waits for the next message."""
    state: Literal["succeeded", "blocked", "failed"] = "succeeded"


class A2aFailed(Exception):
    def __init__(self, detail: Text, *, delivered: bool) -> None:
        super().__init__(detail)
        self.detail = detail
        self.delivered = delivered
        """Whether the agent may have acted on the message."""


async def read_card(
    url: str, policy: HttpPolicy, headers: Mapping[str, str] | None = None
) -> "AgentCard":
    """`url` is the card's own, or the agent's. Raises `OutboundError`."""
    await _import_sdk()
    from a2a.client.card_resolver import parse_agent_card

    async with http_client(policy, headers) as http:
        for location in _card_locations(parse_url(url)):
            response = await http.get(location)
            if response.status_code not in _NO_CARD_STATUSES:
                break
    require_success(response)
    try:
        card = parse_agent_card(response.json())
    except Exception:  # the SDK's parser raises errors of several libraries
        card = None
    if card is None or not (card.skills or card.supported_interfaces):
        raise BadResponse(Text("The server's answer is not an A2A card."))
    return card


async def send_message(
    url: str, message: A2aMessage, policy: HttpPolicy, headers: Mapping[str, str] | None = None
) -> A2aReply:
    """Waits until the agent has finished or needs input, for `policy.seconds` in all.

    The message goes to the URL that the agent's card names. That must pass `policy` too, and if
    the policy lists no hosts, it must be on the card's own host. Raises `A2aFailed`.
    """
    await _import_sdk()
    from a2a.helpers import get_message_text

    request, sent, accepted = _request(message), False, False
    try:
        async with asyncio.timeout(policy.seconds):
            card = await read_card(url, policy, headers)
            async with http_client(_endpoint_policy(url, policy), headers) as http:
                client = _client(card, http)
                sent = True
                [response] = [each async for each in client.send_message(request)]
                accepted = True
                if response.HasField("message"):
                    context_id = response.message.context_id or message.context_id
                    return A2aReply(get_message_text(response.message), context_id)
                return await _await_task(client, response.task)
    except Exception as error:  # the SDK checks little of a response's shape
        cause = error.__cause__ if isinstance(error.__cause__, OutboundError) else error
        if isinstance(cause, TimeoutError):
            cause = DeadlineExceeded(policy.seconds or 0)
        detail = _describe(cause)
        if sent and isinstance(cause, HostNotAllowed):
            detail = Text("The agent's card names a URL that is refused. {cause}", cause=detail)
        raise A2aFailed(detail, delivered=accepted or (sent and not _is_rejection(cause))) from None


async def _import_sdk() -> None:
    # The SDK's own spans are deprecated, and they quote an agent's errors.
    os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")
    await asyncio.to_thread(importlib.import_module, "a2a.client")


def _card_locations(url: httpx2.URL) -> list[httpx2.URL]:
    """An agent below a path has its card below that path, or else at its host's root."""
    path = url.raw_path.decode().partition("?")[0].rstrip("/")
    if path.endswith(".json") or "/.well-known/" in path:
        return [url]
    paths = dict.fromkeys([path + _CARD_PATH, _CARD_PATH])
    return [url.copy_with(raw_path=each.encode()) for each in paths]


def _endpoint_policy(card_url: str, policy: HttpPolicy) -> HttpPolicy:
    if policy.hosts is not None:
        return policy
    host = parse_url(card_url).host
    return replace(policy, hosts=_LOCALHOST if host in _LOCALHOST else [host])


def _request(message: A2aMessage) -> "SendMessageRequest":
    from a2a.types import Message, Part, Role, SendMessageRequest

    outgoing = Message(
        message_id=message.id,
        context_id=message.context_id,
        task_id=message.task_id,
        role=Role.ROLE_USER,
        parts=[Part(text=message.text)],
    )
    outgoing.metadata.update(message.metadata)
    return SendMessageRequest(message=outgoing)


def _client(card: "AgentCard", http: httpx2.AsyncClient) -> "Client":
    from a2a.client import ClientConfig, ClientFactory

    bindings = ["JSONRPC", "HTTP+JSON"]
    config = ClientConfig(streaming=False, httpx_client=http, supported_protocol_bindings=bindings)
    try:
        return ClientFactory(config).create(card)
    except ValueError:
        raise BadResponse(
            Text("The agent's card names no JSON-RPC interface, and no HTTP+JSON one.")
        ) from None


async def _await_task(client: "Client", task: "Task") -> A2aReply:
    from a2a.helpers import get_artifact_text, get_message_text
    from a2a.types import GetTaskRequest, TaskState

    while task.status.state in (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING):
        await asyncio.sleep(_POLL_SECONDS)
        task = await client.get_task(GetTaskRequest(id=task.id))
    parts = [*map(get_artifact_text, task.artifacts), get_message_text(task.status.message)]
    reply = A2aReply("\n".join(filter(None, parts)), task.context_id or None)
    match task.status.state:
        case TaskState.TASK_STATE_COMPLETED:
            return reply
        case TaskState.TASK_STATE_INPUT_REQUIRED | TaskState.TASK_STATE_AUTH_REQUIRED:
            return replace(reply, task_id=task.id, state="blocked")
    return replace(reply, state="failed")


def _is_rejection(error: Exception) -> bool:
    """Whether the error shows that the agent did nothing with the request."""
    from a2a.utils.errors import InvalidParamsError, TaskNotFoundError, UnsupportedOperationError

    by_agent = InvalidParamsError | TaskNotFoundError | UnsupportedOperationError
    return isinstance(error, HostNotAllowed | ConnectionFailed | by_agent)


def _describe(error: Exception) -> Text:
    """In our own words, since the SDK's errors quote the agent."""
    from a2a.utils.errors import JSON_RPC_ERROR_CODE_MAP

    if isinstance(error, OutboundError):
        return error.detail
    for kind, code in JSON_RPC_ERROR_CODE_MAP.items():
        if type(error) is kind:
            return Text("The agent answered with the JSON-RPC error {code}.", code=code)
    if isinstance(error.__cause__, httpx2.HTTPStatusError):
        return status_error(error.__cause__.response.status_code).detail
    return Text("The agent's answer is an error, or does not follow the A2A protocol.")
