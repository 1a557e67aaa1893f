"""Loads the installed skills. One that fails is recorded, and the others are not affected."""

import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import EntryPoint
from pathlib import Path

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.i18n.catalogue import read_translations
from counterfoil_contracts.services import is_shipped, skill_entry_points
from counterfoil_runtime.feature import Feature
from counterfoil_skills.declarations import expect
from counterfoil_skills.skill import Skill

_CAUSE_CHARACTERS = 600


@dataclass(frozen=True)
class FailedSkill:
    name: str
    source: str
    """The package or the folder that it came from."""
    cause: Text

    @property
    def title(self) -> str:
        """With its source, since its own name may be the one that clashed."""
        return f"{self.name} ({self.source})"


class LoadedSkills:
    """The skills that work, and those that don't. Of two that claim a name, the first keeps it."""

    def __init__(self, reserved: Iterable[tuple[str, str]] = ()) -> None:
        """`reserved` are the orchestrator's own names, as `names_in` gives them."""
        self.skills: dict[str, Skill] = {}
        self.sources: dict[str, str] = {}
        self.failed: list[FailedSkill] = []
        self._owners = dict.fromkeys(reserved, "Counterfoil")

    def add(self, skill: Skill, source: str) -> None:
        names = list(names_in(skill))
        for kind, name in names:
            if owner := self._owners.get((kind, name)):
                cause = Text("{owner} already uses the name {name}.", owner=owner, name=name)
                self.fail(skill.name, source, cause)
                return
        self._owners |= dict.fromkeys(names, skill.name)
        self.skills[skill.name], self.sources[skill.name] = skill, source

    def fail(self, name: str, source: str, cause: Text) -> None:
        self.failed.append(FailedSkill(name, source, cause.shortened(_CAUSE_CHARACTERS)))

    def withdraw(self, name: str, cause: Text) -> None:
        """For a skill that was added, and has failed since."""
        del self.skills[name]
        self.fail(name, self.sources.pop(name), cause)


def names_in(skill: Skill) -> Iterator[tuple[str, str]]:
    """The names that no other skill may use, each with the kind of thing that it names."""
    yield "capability", skill.name.casefold()
    yield from (("capability", tool.name.casefold()) for tool in skill.tools)
    yield from (("routine", name) for name in skill.routines)
    yield from (("event", event.event_type) for event in skill.events)
    handlers = Feature(skill.features)
    yield from (("command", command.__name__) for command in handlers.commands)
    yield from (("task", name) for name in handlers.task_specs)
    if skill.tables:
        yield from (("table", name) for name in skill.tables.metadata.tables)


def load_skills(reserved: Iterable[tuple[str, str]] = ()) -> LoadedSkills:
    loaded = LoadedSkills(reserved)
    for entry in skill_entry_points():
        source = f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.value
        try:
            loaded.add(load_skill(entry), source)
        except (Exception, SystemExit) as error:
            loaded.fail(entry.name, source, Text.verbatim(describe_failure(error, entry)))
    return loaded


def installed_skills() -> dict[str, Skill]:
    return load_skills().skills


def load_skill(entry: EntryPoint) -> Skill:
    skill: Skill = entry.load()
    expect(entry.value, skill, Skill, "a Skill")
    if not is_shipped(entry):  # each of these is otherwise first made for all skills together
        skill.card()
        read_translations(entry.module, "zh")
        for tool in skill.tools:
            tool.input_schema()
            tool.output_schema()
    return skill


def describe_failure(error: BaseException, entry: EntryPoint) -> str:
    """With the last line of the skill's own code that led to it."""
    package = entry.module.partition(".")[0]
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if package in Path(f.filename).with_suffix("").parts]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}{place}"
