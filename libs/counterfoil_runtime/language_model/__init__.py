"""The optional language model. Its output is untrusted, and every caller has a fallback."""

from counterfoil_runtime.language_model.client import LanguageModel
from counterfoil_runtime.language_model.failures import ModelFailed
from counterfoil_runtime.language_model.messages import (
    Completion,
    Instructions,
    ModelMessage,
    ToolRequest,
    ToolResult,
    ToolSpec,
    UserMessage,
)
from counterfoil_runtime.language_model.settings import ModelSettings

__all__ = [
    "Completion",
    "Instructions",
    "LanguageModel",
    "ModelFailed",
    "ModelMessage",
    "ModelSettings",
    "ToolRequest",
    "ToolResult",
    "ToolSpec",
    "UserMessage",
]
