from uuid import uuid4

from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

from tests.support.providers.stand_in import StandIn, check_functions, check_tool_use, require

_RESPONSE_FIELDS = ResponseCreateParamsNonStreaming.__annotations__.keys()


class OpenAI(StandIn):
    """One of OpenAI's reasoning models, after the API reference in the `openai` package.

    Chat Completions takes no `max_tokens`, and no tools while the model reasons. In the Responses
    API a call comes with its reasoning, which is sent back encrypted if nothing is stored:
    https://cookbook.openai.com/examples/responses_api/reasoning_items
    """

    provider, model = "openai", "gpt-5.6"
    roles = (*StandIn.roles, "developer")

    def check(self, asked):
        check_tool_use(asked)
        require("max_tokens" not in asked, "Use max_completion_tokens instead of max_tokens.")
        reasons = asked.get("reasoning_effort") != "none"
        require(not (reasons and asked.get("tools")), "To use function tools, use /v1/responses.")
        _check_strict(asked.get("response_format", {}).get("json_schema", {}))

    def answer(self, path, asked):
        if path != "/responses":
            return super().answer(path, asked)
        self._check_response_request(asked)
        message = self.script(_as_chat(asked))
        reasoning = {"type": "reasoning", "id": f"rs_{uuid4().hex}", "summary": []}
        if "reasoning.encrypted_content" in asked.get("include", ()):
            reasoning["encrypted_content"] = self.think(message)
        return {
            "id": f"resp_{uuid4().hex}",
            "object": "response",
            "created_at": 1,
            "model": self.model,
            "status": "completed",
            "output": [reasoning, *_as_items(message)],
            "usage": {"input_tokens": 90, "output_tokens": 10, "total_tokens": 100},
        }

    def _check_response_request(self, asked):
        require(not (unknown := asked.keys() - _RESPONSE_FIELDS), f"Unknown parameter: {unknown}")
        require(not asked.keys() & {"temperature", "top_p"}, "This model has no sampling options.")
        check_functions(asked.get("tools", ()))
        for described in (*asked.get("tools", ()), asked.get("text", {}).get("format", {})):
            _check_strict(described)
        thought, unanswered = None, set()
        for item in asked["input"]:
            if item.get("type") == "reasoning":
                thought = item.get("encrypted_content")
                require(thought or asked.get("store", True), "The item was not stored.", 404)
            elif item.get("type") == "function_call":
                reasoned = self.thoughts.get(item["call_id"], thought) == thought
                require(reasoned, "A function_call was provided without its reasoning item.")
                unanswered.add(item["call_id"])
            elif item.get("type") == "function_call_output":
                require(item["call_id"] in unanswered, "No tool call found for an output.")
                unanswered.remove(item["call_id"])
        require(not unanswered, "No tool output found for a function call.")


def _check_strict(described):
    if described.get("strict"):
        schema = described.get("schema") or described["parameters"]
        require(schema.get("additionalProperties") is False, "additionalProperties must be false")
        complete = set(schema.get("required", ())) == set(schema["properties"])
        require(complete, "'required' must include every key in properties")


def _as_chat(asked):
    """As much of the request as a script looks at."""
    messages = [
        item if "role" in item else {"role": "tool", "content": item["output"]}
        for item in asked["input"]
        if "role" in item or "output" in item
    ]
    return {"messages": messages, "tools": [{"function": tool} for tool in asked.get("tools", ())]}


def _as_items(message):
    done = {"status": "completed"}
    if text := message["content"]:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        said = {"type": "message", "role": "assistant", "content": content}
        yield said | done | {"id": f"msg_{uuid4().hex}"}
    for call in message.get("tool_calls", ()):
        ids = {"id": f"fc_{uuid4().hex}", "call_id": call["id"]}
        yield {"type": "function_call"} | done | ids | call["function"]
