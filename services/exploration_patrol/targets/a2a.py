"""An A2A agent, by JSON-RPC: protocol 1.0, or 0.3 if its card says so."""

import json
from typing import Any

import jmespath

from counterfoil_contracts.exploration_patrol.targets import A2aTarget, TargetFailed
from exploration_patrol.targets.letter import Answer, Letter
from exploration_patrol.targets.wire import Wire

_CARD = "/.well-known/agent-card.json"
_INTERFACE = "supportedInterfaces[?protocolBinding=='JSONRPC'] | [0].[url, protocolVersion]"
_TEXTS = "[parts, artifacts[].parts[], status.message.parts][].text"
_AWAITS_INPUT = ("TASK_STATE_INPUT_REQUIRED", "input-required")


async def ask_a2a(target: A2aTarget, letter: Letter, wire: Wire) -> Answer:
    card_url = target.url if target.url.endswith(".json") else target.url.rstrip("/") + _CARD
    card = await wire.call(card_url)
    url, version = jmespath.search(f"([0].{_INTERFACE}) || [[0].url, '0.3']", card)
    if not isinstance(url, str):
        raise TargetFailed("The agent's card names no JSON-RPC interface.")
    old = str(version).startswith("0.")
    # The conversation's id holds the context's, and that of a task which waits for this message.
    message: dict[str, Any] = json.loads(letter.conversation_id or "{}")
    message |= {
        "messageId": str(letter.id),
        "role": "ROLE_USER",
        "parts": [{"text": letter.content}],
    }
    if old:
        parts = [{"kind": "text", "text": letter.content}]
        message |= {"kind": "message", "role": "user", "parts": parts}
    request = {
        "jsonrpc": "2.0",
        "id": str(letter.id),
        "method": "message/send" if old else "SendMessage",
        "params": {"message": message},
    }
    answer = await wire.call(url, request, **{"A2A-Version": "0.3" if old else "1.0"})
    result = jmespath.search("[-1].result | task || message || @", answer)
    if not isinstance(result, dict):
        code = jmespath.search("[-1].error.code", answer)
        raise TargetFailed(f"The agent answered with the JSON-RPC error {str(code)[:20]}.")
    waits = jmespath.search("status.state", result) in _AWAITS_INPUT
    ids = {"contextId": result.get("contextId"), "taskId": result.get("id") if waits else None}
    text = "\n".join(map(str, jmespath.search(_TEXTS, result)))
    return Answer(text, json.dumps({name: id for name, id in ids.items() if id}))
