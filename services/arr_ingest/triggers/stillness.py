"""Tells which files in a folder have stopped growing."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG


def is_export(name: str) -> bool:
    """Transfer programs give a file in progress a leading dot or another ending."""
    return name.lower().endswith(".xml") and not name.rpartition("/")[2].startswith(".")


@dataclass(frozen=True, order=True)
class Sighting:
    modified_ns: int
    path: Path
    size: int


class Stillness:
    """It goes by what it has seen itself, since SFTP may set a file's time to the sender's."""

    def __init__(self, folder: Path, seconds: float) -> None:
        self.folder = folder
        self.seconds = seconds
        self._since: dict[Sighting, float] = {}
        self._dealt_with: set[Sighting] = set()

    def settled(self, now: float) -> list[Sighting]:
        """The files that have stayed the same for long enough, the oldest first."""
        if not self.folder.is_dir():
            raise FileNotFoundError(f"the drop folder {self.folder} does not exist")
        sightings = set()
        for path in self.folder.rglob("*"):
            with suppress(FileNotFoundError):
                if (
                    is_export(path.name)
                    and S_ISREG((stat := path.lstat()).st_mode)
                    and stat.st_size
                ):
                    sightings.add(Sighting(stat.st_mtime_ns, path, stat.st_size))
        self._dealt_with &= sightings
        self._since = {seen: self._since.get(seen, now) for seen in sightings - self._dealt_with}
        return sorted(seen for seen, since in self._since.items() if now - since >= self.seconds)

    def dealt_with(self, sighting: Sighting) -> None:
        self._dealt_with.add(sighting)
