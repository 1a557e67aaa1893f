"""What the providers' stand-ins share: the key, the paths and the rules of Chat Completions."""

import json
import re
from uuid import uuid4

from jsonschema import Draft202012Validator, SchemaError

from tests.support.loopback import Loopback

KEY = "sk-0123456789abcdef"
USAGE = {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100}


class Rejected(Exception):
    def __init__(self, message, status=400):
        self.message, self.status = message, status


def require(rule_holds, message, status=400):
    if not rule_holds:
        raise Rejected(message, status)


class StandIn(Loopback):
    """Rejects what its provider does, and otherwise answers as a `ScriptedModel` would.

    The rules are the provider's; the wording of most errors is not.
    """

    provider: str
    model: str
    base_path = "/v1"
    needs_key = True
    reasoning_field = None
    roles = ("system", "user", "assistant", "tool")

    def __init__(self, script):
        super().__init__()
        self.script, self.requests, self.rejections = script, [], []
        self.thoughts = {}
        """The reasoning behind each tool call that was made, by the call's id."""

    @property
    def settings(self):
        return {
            "LLM_PROVIDER": self.provider,
            "LLM_URL": self.url + self.base_path,
            "LLM_MODEL": self.model,
            "LLM_API_KEY": KEY,
        }

    def respond(self, request, body):
        self.requests.append(asked := json.loads(body))
        try:
            known = request.headers["Authorization"] == f"Bearer {KEY}"
            require(known or not self.needs_key, "Incorrect API key provided.", 401)
            require(asked["model"] == self.model, f"model '{asked['model']}' not found", 404)
            reply = self.answer(request.path.removeprefix(self.base_path), asked)
        except Rejected as rejection:
            self.rejections.append(rejection.message)
            error = {"message": rejection.message, "type": "invalid_request_error"}
            return rejection.status, *_as_json({"error": error})
        return 200, *(_as_events(reply) if asked.get("stream") else _as_json(reply))

    def answer(self, path, asked):
        require(path == "/chat/completions", f"There is nothing at {path}.", 404)
        for message in asked["messages"]:
            require(message["role"] in self.roles, f"Unknown role: {message['role']}")
        self.check(asked)
        message = self.script(asked)
        thought = self.think(message)
        if self.reasoning_field:
            message = message | {self.reasoning_field: thought}
        reason = "tool_calls" if message.get("tool_calls") else "stop"
        return {
            "id": uuid4().hex,
            "object": "chat.completion",
            "created": 1,
            "model": self.model,
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": USAGE,
        }

    def check(self, asked):
        raise NotImplementedError

    def think(self, message):
        thought = f"Let me think. {uuid4().hex}"
        self.thoughts |= {call["id"]: thought for call in message.get("tool_calls", ())}
        return thought


def check_functions(functions):
    for function in functions:
        name, parameters = function["name"], function["parameters"]
        require(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name), f"Invalid function name: {name}")
        require(parameters.get("type") == "object", f"The schema of {name} is not an object's.")
        try:
            Draft202012Validator.check_schema(parameters)
        except SchemaError as error:
            raise Rejected(f"Invalid schema for {name}: {error.message}") from None


def check_tool_use(asked):
    """Each call is answered, straight after the message that makes it."""
    check_functions(tool["function"] for tool in asked.get("tools", ()))
    unanswered = set()
    for message in asked["messages"]:
        if message["role"] == "tool":
            require(message["tool_call_id"] in unanswered, "A tool message follows no tool call.")
            unanswered.remove(message["tool_call_id"])
        else:
            require(not unanswered, "A tool call has no tool message.")
            unanswered = {call["id"] for call in message.get("tool_calls", ())}
    require(not unanswered, "A tool call has no tool message.")


def check_arguments(asked):
    for call in (call for message in asked["messages"] for call in message.get("tool_calls", ())):
        try:
            arguments = json.loads(call["function"]["arguments"])
        except ValueError:
            arguments = None
        require(isinstance(arguments, dict), "invalid tool call arguments")


def output_format(asked):
    return asked.get("response_format", {}).get("type", "text")


def _as_json(body):
    return {"Content-Type": "application/json"}, json.dumps(body).encode()


def _as_events(reply):
    [choice] = reply["choices"]
    choices = [{"index": 0, "delta": delta} for delta in _deltas(choice["message"])]
    choices.append({"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]})
    head = reply | {"object": "chat.completion.chunk", "choices": []}
    chunks = [*(head | {"choices": [one], "usage": None} for one in choices), head]
    events = "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])
    return {"Content-Type": "text/event-stream"}, events.encode()


def _deltas(message):
    yield {"role": "assistant"}
    for field in ("reasoning_content", "content"):
        yield from ({field: piece} for piece in _pieces(message.get(field) or ""))
    for index, call in enumerate(message.get("tool_calls", ())):
        function = call["function"]
        yield {"tool_calls": [call | {"index": index, "function": function | {"arguments": ""}}]}
        for piece in _pieces(function["arguments"]):
            yield {"tool_calls": [{"index": index, "id": "", "function": {"arguments": piece}}]}


def _pieces(text):
    return [text[start : start + 16] for start in range(0, len(text), 16)]
