"""A target that is an A2A agent."""

import json

from counterfoil_contracts.exploration_patrol.targets import A2aTarget
from counterfoil_runtime.a2a_client import send_message
from counterfoil_runtime.a2a_messages import A2aMessage
from exploration_patrol.targets.endpoint import TargetEndpoint
from exploration_patrol.targets.messages import TargetMessage, TargetReply


async def ask_a2a(
    target: A2aTarget, message: TargetMessage, endpoint: TargetEndpoint
) -> TargetReply:
    """The conversation id is JSON with two ids: the context's, and that of a waiting task."""
    ids = json.loads(message.conversation_id or "{}")
    outgoing = A2aMessage(str(message.id), message.content, ids.get("contextId"), ids.get("taskId"))
    reply = await send_message(target.url, outgoing, endpoint.policy, endpoint.headers)
    ids = {"contextId": reply.context_id, "taskId": reply.task_id}
    return TargetReply(reply.text, json.dumps({name: id for name, id in ids.items() if id}))
