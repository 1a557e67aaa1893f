"""What `admin` may change of each kind of capability."""

from typing import Any

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.capabilities import AgentSecrets, Capability, Review
from counterfoil_contracts.orchestrator.runs import Level
from counterfoil_contracts.validation import invalid_field
from counterfoil_skills.tools import LEVELS
from orchestrator.registry.contents import Registry

_KINDS_WITH = {
    "approver": ("tool", "mcp_tool", "remote_agent"),
    "examples": ("skill", "mcp_server", "tool", "mcp_tool"),
    "description": ("mcp_server",),
    "secrets": ("remote_agent",),
    "url": ("remote_agent",),
}


def changes_of(review: Review, capability: Capability, registry: Registry) -> dict[str, Any]:
    """The columns to set. Raises `InvalidRequest` for a change that doesn't fit the capability."""
    changes = review.model_dump(include=set(Review.model_fields), exclude_none=True)
    has_no_card = capability.kind == "tool" and not capability.part_of
    for field, kinds in _KINDS_WITH.items():
        fits = capability.kind in kinds and not (field == "examples" and has_no_card)
        if field in changes and not fits:
            raise invalid_field(field, Text("{name} has no such setting", name=capability.name))
    if review.level:
        _check_level(review.level, _least_level(review, capability, registry), capability)
        changes.setdefault("reviewed", True)
    if changes.pop("url", capability.url) != capability.url:
        raise invalid_field("url", Text("the agent's URL is now {url}", url=capability.url or "–"))
    if (headers := changes.pop("secrets", None)) is not None:
        changes["definition"] = _agent_secrets(headers, capability)
    return changes | {field: None for field in ("role", "approver") if changes.get(field) == ""}


def _agent_secrets(headers: dict[str, str], agent: Capability) -> dict[str, Any]:
    if headers and not agent.url:
        cause = Text("no card gives {name} a URL at present", name=agent.name)
        raise invalid_field("secrets", cause)
    return AgentSecrets(url=agent.url, headers=headers).model_dump() if headers else {}


def _least_level(review: Review, capability: Capability, registry: Registry) -> Level:
    if capability.approver if review.approver is None else review.approver:
        return "approval_required"
    if capability.kind == "tool" and (tool := registry.declared(capability.name)):
        return tool.level
    return "draft_write" if capability.kind == "remote_agent" else "read"


def _check_level(level: Level, least: Level, capability: Capability) -> None:
    if capability.level is None:
        raise invalid_field(
            "level", Text("{name} has no level of its own. Its tools have", name=capability.name)
        )
    if LEVELS.index(level) < LEVELS.index(least):
        raise invalid_field(
            "level",
            Text("that of {name} can't be below {least}", name=capability.name, least=least),
        )
