"""The source folder of a skill's package. It need not be installed."""

import sys
import tomllib
from dataclasses import dataclass
from importlib.metadata import EntryPoint
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from counterfoil_contracts.services import SKILL_ENTRY_POINTS
from counterfoil_skills import Skill
from counterfoil_skills.loading import describe_failure, load_skill


class AuthoringError(Exception):
    """Its message says what to do."""


@dataclass(frozen=True)
class SkillSource:
    entry: EntryPoint
    folder: Path
    """That of the entry point's module, where `locale` stands."""

    @classmethod
    def all_in(cls, project: Path) -> list[Self]:
        """Puts the project first on Python's path, so that an installed copy is never written."""
        project = project.resolve()
        entries = _entry_points(project / "pyproject.toml")
        sys.path[:0] = [str(project / "src"), str(project)]
        return [cls(entry, _folder_of(entry, project)) for entry in entries]

    def load(self) -> Skill:
        try:
            return load_skill(self.entry)
        except Exception as error:
            cause = describe_failure(error, self.entry)
            raise AuthoringError(f"{self.entry.name} did not load. {cause}") from None


def _entry_points(pyproject: Path) -> list[EntryPoint]:
    try:
        project = tomllib.loads(pyproject.read_text("utf-8")).get("project", {})
    except FileNotFoundError:
        raise AuthoringError(f"There is no {pyproject}. Run this in the skill's folder.") from None
    except ValueError as error:
        raise AuthoringError(f"{pyproject} can't be read: {error}") from None
    if not (named := project.get("entry-points", {}).get(SKILL_ENTRY_POINTS)):
        raise AuthoringError(f'{pyproject} has no [project.entry-points."{SKILL_ENTRY_POINTS}"].')
    return [EntryPoint(name, value, SKILL_ENTRY_POINTS) for name, value in named.items()]


def _folder_of(entry: EntryPoint, project: Path) -> Path:
    try:
        spec = find_spec(entry.module)
    except Exception as error:  # it imports the module's packages
        cause = describe_failure(error, entry)
        raise AuthoringError(f"{entry.name} did not load. {cause}") from None
    origin = Path(spec.origin) if spec and spec.origin else None
    if not (origin and origin.is_relative_to(project)) or "site-packages" in origin.parts:
        raise AuthoringError(f"The module {entry.module} is not in {project}, or in its src/.")
    return origin.parent
