"""An A2A agent that takes wake-up calls, and asks for what a message leaves out.

    python examples/wake_up_agent.py 9100
    counterfoil lob put DESK --agents examples/desk.yaml
    counterfoil ask --lob DESK "I need a wake-up call"
    counterfoil ask --continue "room 412"
    counterfoil ask --continue "at 6:30"

It rings nobody. It shows what an agent needs: a card, an executor, and a task that waits for input.
"""

import re
import sys

import uvicorn
from a2a.helpers import new_task_from_user_message, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface
from starlette.applications import Starlette

SLOTS = {
    "room": (re.compile(r"(?<![\d:])\d{3,4}(?![\d:])"), "For which room?"),
    "time": (re.compile(r"\d\d?:\d\d"), "At what time? For example: 6:30."),
}


class WakeUpCalls(AgentExecutor):
    def __init__(self) -> None:
        self._said: dict[str, dict[str, str]] = {}

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        if (task := context.current_task) is None:
            await event_queue.enqueue_event(task := new_task_from_user_message(context.message))
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        said = self._said.setdefault(task.id, {})
        for slot, (pattern, _) in SLOTS.items():
            if found := pattern.search(context.get_user_input()):
                said[slot] = found[0]
        if questions := [question for slot, (_, question) in SLOTS.items() if slot not in said]:
            await updater.requires_input(updater.new_agent_message([new_text_part(questions[0])]))
        else:
            noted = "Noted: wake room {room} at {time}.".format(**self._said.pop(task.id))
            await updater.complete(updater.new_agent_message([new_text_part(noted)]))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        task = context.current_task
        assert task
        self._said.pop(task.id, None)
        await TaskUpdater(event_queue, task.id, task.context_id).cancel()


def application(url: str) -> Starlette:
    card = AgentCard(
        name="wake_up",
        description="Takes wake-up calls.",
        version="1",
        supported_interfaces=[
            AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version="1.0")
        ],
        capabilities=AgentCapabilities(),
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
    )
    handler = DefaultRequestHandler(WakeUpCalls(), InMemoryTaskStore(), card)
    return Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")])


if __name__ == "__main__":
    port = int(sys.argv[1]) if sys.argv[1:] else 9100
    uvicorn.run(application(f"http://127.0.0.1:{port}/"), host="127.0.0.1", port=port)
