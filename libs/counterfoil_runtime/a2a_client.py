"""Sends messages to an A2A agent and follows its tasks, with the official SDK."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import httpx2

from counterfoil_contracts.i18n import Text
from counterfoil_runtime.a2a_cards import BINDINGS, import_sdk, names_of, read_card
from counterfoil_runtime.a2a_errors import A2aFailed, A2aRefused, failure_of
from counterfoil_runtime.a2a_messages import (
    A2aMessage,
    A2aReply,
    reply_of_parts,
    reply_of_task,
    to_sdk,
)
from counterfoil_runtime.file_parts import FilePart, LinkPart
from counterfoil_runtime.http_client import (
    BadResponse,
    DeadlineExceeded,
    HostNotAllowed,
    HttpPolicy,
    OutboundError,
    http_client,
    parse_url,
    require_success,
)

if TYPE_CHECKING:
    from a2a.client import Client

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 2


class A2aAgent:
    """The agent whose card is at `url`. Its methods raise `A2aFailed`.

    Messages go to the URL that the card names. That must pass `policy` too, and be on the card's
    own host if the policy lists no hosts or there are `secrets`. No redirect is followed.
    """

    def __init__(
        self,
        url: str,
        policy: HttpPolicy,
        headers: Mapping[str, str] | None = None,
        secrets: Mapping[str, str] | None = None,
    ) -> None:
        self._url = url
        self._policy = replace(policy, follow_redirects=False)
        self._headers = {**(headers or {}), **(secrets or {})}
        self._has_secrets = bool(secrets)
        self._http: httpx2.AsyncClient | None = None
        self._client: Client | None = None
        self._endpoint: httpx2.URL | None = None

    async def aclose(self) -> None:
        if self._http:
            await self._http.aclose()

    async def send(self, message: A2aMessage, *, blocking: bool = False) -> A2aReply:
        """Unless it is `blocking`, the agent is asked to answer as soon as it has a task."""
        async with self._request() as client:
            from a2a.types import SendMessageConfiguration, SendMessageRequest

            how = SendMessageConfiguration(return_immediately=not blocking, history_length=0)
            request = SendMessageRequest(message=to_sdk(message), configuration=how)
            [response] = [each async for each in client.send_message(request)]
            if response.HasField("task"):
                return reply_of_task(response.task)
            context_id = response.message.context_id or message.context_id
            return reply_of_parts(response.message.parts, context_id)

    async def wait(self, task_id: str, seconds: float, answered: str | None = None) -> A2aReply:
        """Polls a task until it ends or asks. After `seconds` the reply is still `working`.

        For as long as one request may take, it bears with an agent that is out of reach, and with
        one that still shows the question that was just `answered`.
        """
        started = heard = time.monotonic()
        pause, patience = _FIRST_PAUSE_SECONDS, self._policy.seconds or 0
        while True:
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE_SECONDS)
            try:
                reply = await self._task(task_id)
            except A2aFailed as error:
                silent = time.monotonic() - heard >= min(patience, seconds)
                if silent or isinstance(error, A2aRefused):
                    raise A2aFailed(error.detail, delivered=True) from None
                continue
            heard = time.monotonic()
            stale = answered and reply.question == answered and heard - started < patience
            if not (reply.state == "working" or stale) or heard - started >= seconds:
                return reply

    async def downloaded(self, link: LinkPart) -> FilePart | LinkPart:
        """The file, if the agent serves it itself. Any other URL stays a link."""
        with suppress(OutboundError):
            url = parse_url(link.url)
            if self._http and self._endpoint and _origin(url) == _origin(self._endpoint):
                got = require_success(await self._http.get(url))
                media_type = got.headers.get("Content-Type", "")
                return FilePart(link.name or url.path, media_type, got.content)
        return link

    async def _task(self, task_id: str) -> A2aReply:
        async with self._request() as client:
            from a2a.types import GetTaskRequest

            task = await client.get_task(GetTaskRequest(id=task_id, history_length=0))
            return reply_of_task(task)

    @asynccontextmanager
    async def _request(self) -> AsyncIterator["Client"]:
        await import_sdk()
        sent = False
        try:
            self._client = self._client or await self._connect()
            sent = True
            yield self._client
        except Exception as error:  # the SDK checks little of a response's shape
            raise failure_of(error, sent=sent) from None

    async def _connect(self) -> "Client":
        from a2a.client import ClientConfig, ClientFactory

        card = await read_card(self._url, self._policy, self._headers)
        hosts = names_of(parse_url(self._url).host)
        policy = replace(self._policy, hosts=self._policy.hosts or hosts)
        self._http = self._http or http_client(policy, self._headers)
        self._http.event_hooks = {"request": [self._check_destination]}
        config = ClientConfig(
            streaming=False,
            httpx_client=self._http,
            supported_protocol_bindings=[*BINDINGS],
        )
        try:
            return ClientFactory(config).create(card)
        except ValueError:
            raise BadResponse(
                Text("The agent's card names no JSON-RPC interface, and no HTTP+JSON one.")
            ) from None

    async def _check_destination(self, request: httpx2.Request) -> None:
        own, url = parse_url(self._url), request.url
        is_own = url.host in names_of(own.host) and url.scheme in (own.scheme, "https")
        if self._has_secrets and not is_own:
            origin = f"{own.scheme}://{own.host}"
            raise HostNotAllowed(Text("The agent's secret goes only to {origin}.", origin=origin))
        self._endpoint = self._endpoint or url


async def send_message(
    url: str, message: A2aMessage, policy: HttpPolicy, headers: Mapping[str, str] | None = None
) -> A2aReply:
    """Waits until the agent has finished or needs input, for `policy.seconds` in all."""
    await import_sdk()
    try:
        async with (
            asyncio.timeout(policy.seconds),
            aclosing(A2aAgent(url, policy, headers)) as agent,
        ):
            reply = await agent.send(message, blocking=True)
            if reply.state == "working" and reply.task_id:
                return await agent.wait(reply.task_id, math.inf)
            return reply
    except TimeoutError:
        raise A2aFailed(DeadlineExceeded(policy.seconds or 0).detail, delivered=True) from None


def _origin(url: httpx2.URL) -> tuple[object, ...]:
    return url.scheme, names_of(url.host), url.port
