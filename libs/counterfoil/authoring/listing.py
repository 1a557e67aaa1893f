"""The skills in this Python environment, beside what the running installation has loaded."""

from collections.abc import Iterator, Mapping
from typing import Literal

from counterfoil import Client
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.capabilities import Capability
from counterfoil_contracts.refusals import Refusal
from counterfoil_skills.loading import load_skills


class ListedSkill(Model):
    name: str
    source: str
    state: Literal["running", "installed", "off", "failed"]
    """`installed`: it imports, but no running installation has it."""
    detail: str = ""
    roles: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()


def list_skills() -> Iterator[ListedSkill]:
    loaded, reported = load_skills(), _reported()
    others = dict(reported or {})
    for name, skill in loaded.skills.items():
        source = loaded.sources[name]
        listed = ListedSkill(
            name=name,
            source=source,
            state="installed",
            detail="Restart Counterfoil to load it." if reported else "",
            roles=tuple(skill.roles),
            tools=tuple(tool.name for tool in skill.tools),
        )
        found = others.pop(f"{name} ({source})", None) or others.pop(name, None)
        yield listed.model_copy(update=_state_of(found)) if found else listed
    for failed in loaded.failed:
        others.pop(failed.title, None)
        yield ListedSkill(
            name=failed.name, source=failed.source, state="failed", detail=failed.cause
        )
    for name, other in others.items():
        yield ListedSkill.model_validate({"name": name, "source": other.form} | _state_of(other))


def _reported() -> Mapping[str, Capability] | None:
    """None unless an installation answers, and to `admin`."""
    try:
        with Client.from_environment(retries=0) as client:
            return {each.name: each for each in client.capabilities.all() if each.form}
    except Refusal:
        return None


def _state_of(skill: Capability) -> dict[str, object]:
    off = skill.unavailable or not skill.active
    state = "failed" if skill.failed else "off" if off else "running"
    return {"state": state, "detail": skill.unavailable or ""}
