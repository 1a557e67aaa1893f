from tests.support.providers.stand_in import StandIn, check_arguments


class Ollama(StandIn):
    """Ollama, after docs/api/openai-compatibility.mdx and openai/openai.go in its repository.

    It rejects little: a model that was not pulled, and arguments that are not a JSON object.
    It ignores the key, and fields that it does not know, such as `max_completion_tokens`.
    """

    provider, model = "ollama", "qwen3:8b"
    needs_key = False
    reasoning_field = "reasoning"

    def check(self, asked):
        check_arguments(asked)
