"""Finds the files in a folder that have stopped growing."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG


def is_export(name: str) -> bool:
    """Transfer programs give a file in progress a leading dot or another ending."""
    file_name = name.lower().rpartition("/")[2]
    return file_name.endswith((".xml", ".txt", ".csv")) and not file_name.startswith(".")


@dataclass(frozen=True, order=True)
class FileSnapshot:
    modified_ns: int
    path: Path
    size: int


class StabilityTracker:
    """Times each file by its own clock, since SFTP may keep the sender's modification time."""

    def __init__(self, folder: Path, seconds: float) -> None:
        self.folder = folder
        self.seconds = seconds
        self._since: dict[FileSnapshot, float] = {}
        self._handled: set[FileSnapshot] = set()

    def stable_files(self, now: float) -> list[FileSnapshot]:
        """The files that have stayed the same for long enough, the oldest first."""
        if not self.folder.is_dir():
            raise FileNotFoundError(f"the drop folder {self.folder} does not exist")
        snapshots = set()
        for path in self.folder.rglob("*"):
            with suppress(FileNotFoundError):
                if (
                    is_export(path.name)
                    and S_ISREG((stat := path.lstat()).st_mode)
                    and stat.st_size
                ):
                    snapshots.add(FileSnapshot(stat.st_mtime_ns, path, stat.st_size))
        self._handled &= snapshots
        self._since = {seen: self._since.get(seen, now) for seen in snapshots - self._handled}
        return sorted(seen for seen, since in self._since.items() if now - since >= self.seconds)

    def mark_handled(self, snapshot: FileSnapshot) -> None:
        self._handled.add(snapshot)
