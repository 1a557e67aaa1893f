from tests.support.providers.stand_in import StandIn, check_tool_use, output_format, require


class DeepSeek(StandIn):
    """DeepSeek in thinking mode, its default: https://api-docs.deepseek.com/guides/thinking_mode

    With tools, every earlier answer must carry `reasoning_content`. There is no `json_schema`,
    and `max_completion_tokens` is ignored.
    """

    provider, model = "deepseek", "deepseek-v4-pro"
    base_path = ""
    reasoning_field = "reasoning_content"

    def check(self, asked):
        check_tool_use(asked)
        require(output_format(asked) != "json_schema", "This response_format type is unavailable")
        if output_format(asked) == "json_object":
            require("json" in str(asked["messages"]).lower(), "The prompt must contain 'json'.")
        chosen_freely = asked.get("tool_choice", "auto") in ("auto", "none")
        require(chosen_freely, "Thinking mode does not support this tool_choice")
        if asked.get("tools"):
            answers = [message for message in asked["messages"] if message["role"] == "assistant"]
            require(all(map(self._has_reasoning, answers)), "reasoning_content must be passed back")

    def _has_reasoning(self, answer):
        given = answer.get("reasoning_content")
        calls = answer.get("tool_calls", ())
        return given is not None and all(self.thoughts.get(c["id"], given) == given for c in calls)
