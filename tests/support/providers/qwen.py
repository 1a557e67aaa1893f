from tests.support.providers.stand_in import (
    StandIn,
    check_arguments,
    check_tool_use,
    output_format,
    require,
)


class Qwen(StandIn):
    """A Qwen model that thinks by default, in DashScope's compatible mode.

    It thinks only in a stream: https://www.alibabacloud.com/help/en/model-studio/error-code
    It has JSON mode only while it does not think, and then the prompt must say "JSON":
    https://www.alibabacloud.com/help/en/model-studio/json-mode
    """

    provider, model = "alibaba", "qwen3-32b"
    base_path = "/compatible-mode/v1"
    reasoning_field = "reasoning_content"

    def check(self, asked):
        check_tool_use(asked)
        check_arguments(asked)
        require(output_format(asked) != "json_schema", "This model has no JSON Schema mode.")
        if output_format(asked) == "json_object":
            require("json" in str(asked["messages"]).lower(), "'messages' must contain 'json'.")
        if asked.get("enable_thinking", True):
            require(asked.get("stream"), "enable_thinking must be false for non-streaming calls")
            require(output_format(asked) == "text", "JSON mode does not work with enable_thinking")
            chosen_freely = asked.get("tool_choice", "auto") in ("auto", "none")
            require(chosen_freely, "tool_choice can't force a call in thinking mode")
