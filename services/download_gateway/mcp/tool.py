from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from counterfoil_contracts.models import Model


@dataclass(frozen=True)
class GatewayTool:
    name: str
    description: str
    input_schema: dict[str, Any]
    call: Callable[[dict[str, Any]], Awaitable[Model]]
    """Its reply is the tool's structured content, and its refusal the tool's error."""
