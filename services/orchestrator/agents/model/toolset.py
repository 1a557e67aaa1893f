"""Chooses the few tools that a model is offered for a message."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from counterfoil_runtime.language_model import ToolSpec
from counterfoil_skills import Skill, Tool
from orchestrator.agents.model.schemas import shortened, size_of, spec_of
from orchestrator.agents.tool_choice import rank_tools
from orchestrator.calls.turn import RecordedTurn

log = logging.getLogger(__name__)

MAX_CHARACTERS = 7400
"""Leaves room under 8,000 for what a provider's dialect adds."""

_LARGE = MAX_CHARACTERS // 2
_FOR_FILES = ("export_file", "run_python")
_GENERAL = ("run_python", "export_file", "start_child_run")


@dataclass(frozen=True)
class Toolset:
    specs: Sequence[ToolSpec]
    skills: Sequence[Skill]
    """Those whose instructions apply."""
    only: Sequence[str] | None
    """If set, other tools are refused. If not, the account's permissions alone decide."""

    @classmethod
    async def choose(
        cls, turn: RecordedTurn, skill: Skill | None, needed: Iterable[str], wants_file: bool
    ) -> Self:
        """What the parser found `needed` comes first, and the general tools get what is left."""
        only = skill.model_tools if skill else None
        permitted = {t.name: t for t in turn.offers.tools() if only is None or t.name in only}
        own = [tool.name for tool in skill.tools] if skill and only is None else []
        particular = [
            permitted[n] for n in own or permitted if n in permitted and n not in _GENERAL
        ]
        if sum(size_of(spec_of(tool)) for tool in particular) > _LARGE:
            particular = await rank_tools(turn, particular)
        first = (*needed, *(_FOR_FILES if wants_file else _GENERAL[:1]))
        names = dict.fromkeys((*first, *(tool.name for tool in particular), *_GENERAL))
        specs = fitting(permitted[name] for name in names if name in permitted)
        offered = {spec.name for spec in specs}
        skills = [
            each
            for each in turn.offers.skills.values()
            if (skill and each.name == skill.name) or offered & {tool.name for tool in each.tools}
        ]
        return cls(specs, skills, only)


def fitting(tools: Iterable[Tool[Any, Any]]) -> list[ToolSpec]:
    """A large tool is shortened, since it might not fit however well it is ranked."""
    specs, room = [], MAX_CHARACTERS
    for whole in map(spec_of, tools):
        spec = shortened(whole, room) if size_of(whole) > _LARGE else whole
        if (size := size_of(spec)) <= room:
            specs.append(spec)
            room -= size
        elif size > _LARGE:
            log.warning("%s is not offered: it needs %d characters of %d", spec.name, size, room)
    return specs
