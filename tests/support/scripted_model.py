"""An OpenAI-compatible endpoint that says what a test tells it to."""

import json
from contextlib import asynccontextmanager
from uuid import uuid4

from counterfoil_runtime.language_model import LanguageModel, ModelSettings
from tests.support.loopback import Loopback


def says(text):
    return {"role": "assistant", "content": text}


def calls(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": uuid4().hex, "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def together(*messages):
    """One reply that asks for several calls."""
    return messages[0] | {"tool_calls": [c for message in messages for c in message["tool_calls"]]}


def cut_off(text):
    return says(text) | {"finish_reason": "length"}


class ScriptedModel(Loopback):
    """`script` gets each request's JSON, and gives `says(...)`, `calls(...)` or an HTTP status."""

    def __init__(self, script=lambda request: 503):
        super().__init__()
        self.script = script
        self.requests = []

    def respond(self, request, body):
        self.requests.append(asked := json.loads(body))
        if isinstance(message := self.script(asked), int):
            return message, {}, b""
        message = dict(message)
        finish_reason = message.pop("finish_reason", "stop")
        reply = {
            "id": uuid4().hex,
            "object": "chat.completion",
            "created": 0,
            "model": asked["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100},
        }
        return 200, {"Content-Type": "application/json"}, json.dumps(reply).encode()


@asynccontextmanager
async def language_model(**settings):
    """The client, with settings named as they are in the environment."""
    given = {name.lower(): value for name, value in settings.items()}
    model = LanguageModel(ModelSettings(**given))
    try:
        yield model
    finally:
        await model.close()
