"""What goes to a model and comes from it, in a form that is the same for every provider."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from counterfoil_contracts.models import Model

JsonSchema = Mapping[str, Any]


@dataclass(frozen=True)
class Instructions:
    text: str


@dataclass(frozen=True)
class UserMessage:
    text: str


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: JsonSchema


@dataclass(frozen=True)
class ToolRequest:
    id: str
    name: str
    arguments: str
    """Meant to be JSON, but not validated."""


@dataclass(frozen=True)
class ToolResult:
    request: ToolRequest
    content: str


class Completion(Model):
    """A model's reply. With `text` alone, it stands for an earlier answer in a conversation."""

    text: str = ""
    """Without the model's thinking."""
    tool_requests: tuple[ToolRequest, ...] = ()
    tokens: int = 0
    """Of the request and the reply together. 0 if the server does not count them."""
    response: str | None = None
    """The whole reply as Pydantic AI serialises it. Providers want their reasoning sent back."""


ModelMessage = Instructions | UserMessage | Completion | ToolResult
