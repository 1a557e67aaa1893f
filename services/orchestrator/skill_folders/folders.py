"""The skills below one folder, which are read again when a SKILL.md changes."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import ToolFailed
from counterfoil_contracts.refusals import InvalidRequest, Refusal
from counterfoil_skills import Skill
from orchestrator.skill_folders.files import copy_files, is_file_within
from orchestrator.skill_folders.skill_file import read_skill

log = logging.getLogger(__name__)


class SkillFolders:
    def __init__(self, root: Path, taken: Collection[str]) -> None:
        """`taken` are the names of the installed skills and tools."""
        self.root = root
        self.skills: Mapping[str, Skill] = {}
        self.failures: Mapping[str, Text] = {}
        """By the folder's name, why it is no skill."""
        self._taken = {name.casefold() for name in taken}
        self._seen: dict[Path, object] = {}

    def refresh(self) -> bool:
        """Whether anything has changed. It reads the disk, so call it in a thread."""
        found = (file for file in self.root.glob("[!.]*/*") if file.name.lower() == "skill.md")
        seen = {file: _stamp(file) for file in sorted(found)}
        if seen == self._seen:
            return False
        skills: dict[str, Skill] = {}
        failures: dict[str, Text] = {}
        for file in seen:
            name = os.fsencode(file.parent.name).decode(errors="replace")
            try:
                skills[name] = self._read(file)
            except Refusal as refusal:
                failures[name] = refusal.detail
                log.warning("the skill in %s did not load: %s", file.parent, refusal.detail)
        self.skills, self.failures, self._seen = skills, failures, seen
        return True

    @asynccontextmanager
    async def copy_of(self, name: str | None) -> AsyncIterator[Path | None]:
        """A temporary copy of a skill's files, if `name` is one of these skills."""
        if name is None or name not in self.skills:
            yield None
            return
        with TemporaryDirectory(prefix="counterfoil-skill-") as private:
            (copy := Path(private, name)).mkdir()
            try:
                await asyncio.to_thread(copy_files, self.root / name, copy)
            except OSError:
                raise ToolFailed(
                    Text("A file of the skill {name} can't be read.", name=name)
                ) from None
            yield copy

    def _read(self, file: Path) -> Skill:
        name = file.parent.name
        if name.casefold() in self._taken:
            raise InvalidRequest(name_taken(name))
        try:
            if not (is_file_within(file, file.parent) and is_file_within(file, self.root)):
                raise InvalidRequest(
                    Text("A link may not lead out of a skill's folder. Put the files there.")
                )
            return read_skill(file)
        except OSError:
            raise InvalidRequest(Text("Check the path and its permissions.")) from None


def name_taken(name: str) -> Text:
    return Text("The name {name} is in use or reserved. Choose another.", name=name)


def _stamp(file: Path) -> object:
    """It changes with the file, with its permissions, and when a file is added near it."""
    try:
        return [
            (path, path.lstat().st_ctime_ns) for path in file.parent.iterdir()
        ], file.stat().st_ctime_ns
    except OSError:
        return None
