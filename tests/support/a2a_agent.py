"""An A2A agent on the official SDK, served from a thread, whose work a test scripts."""

import socket
from threading import Thread

import uvicorn
from a2a.helpers import new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from counterfoil_contracts.supervisor_router.lobs import Card

REQUEST = "Check this contract"


class SdkAgent(AgentExecutor):
    """`work(message, updater)` ends each task. With a `key`, even the card needs that X-Key."""

    def __init__(self, work, key=None, card_path="/.well-known/agent-card.json", version="1.0"):
        self.work, self.key, self.messages, self.keys_seen = work, key, [], set()
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        rpc = AgentInterface(
            url=f"{self.url}/rpc", protocol_binding="JSONRPC", protocol_version=version
        )
        card = AgentCard(name="legal", supported_interfaces=[rpc], capabilities=AgentCapabilities())
        handler = DefaultRequestHandler(self, InMemoryTaskStore(), card)
        self._app = Starlette(
            routes=[
                *create_agent_card_routes(card, card_url=card_path),
                *create_jsonrpc_routes(handler, "/rpc", enable_v0_3_compat=version == "0.3"),
                Route("/files/terms.txt", lambda _: PlainTextResponse("Net 30")),
            ]
        )
        config = uvicorn.Config(self._serve, interface="asgi3", lifespan="off", log_config=None)
        self._server = uvicorn.Server(config)
        self._thread = Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def card(self, path=""):
        return Card(name="legal", url=self.url + path, examples=[REQUEST])

    async def _serve(self, scope, receive, send):
        self.keys_seen.add(key := dict(scope["headers"]).get(b"x-key", b"").decode())
        app = self._app if self.key in (None, key) else PlainTextResponse("", 401)
        await app(scope, receive, send)

    async def execute(self, context, event_queue):
        self.messages.append(context.message)
        task = context.current_task or new_task_from_user_message(context.message)
        await event_queue.enqueue_event(task)
        await self.work(context.message, TaskUpdater(event_queue, task.id, task.context_id))

    async def cancel(self, context, event_queue):
        raise NotImplementedError

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join(10)
