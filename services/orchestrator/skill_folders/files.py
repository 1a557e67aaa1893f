"""The files that come with a SKILL.md, and a copy of them for the sandbox."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import TooLarge

MAX_FILES = 1000
MAX_BYTES = 32 * 2**20


def bundled_files(folder: Path) -> list[Path]:
    """Relative to the folder. Hidden files and links that lead out of it are left out."""
    files = sorted(islice(_walk(folder.resolve()), MAX_FILES + 1))
    if len(files) > MAX_FILES or sum((folder / file).stat().st_size for file in files) > MAX_BYTES:
        raise TooLarge(
            Text(
                "A skill's folder may hold {files:number} files and {size:number} bytes.",
                files=MAX_FILES,
                size=MAX_BYTES,
            )
        )
    return files


def copy_files(folder: Path, target: Path) -> None:
    """The sandbox is another user, who could not read the home's own files."""
    for file in bundled_files(folder):
        (target / file).parent.mkdir(parents=True, exist_ok=True)
        (target / file).write_bytes((folder / file).read_bytes())
    for copied in (target, *target.rglob("*")):
        copied.chmod(0o755)


def is_file_within(path: Path, folder: Path) -> bool:
    return path.is_file() and path.resolve().is_relative_to(folder.resolve())


def _walk(folder: Path) -> Iterator[Path]:
    for parent, children, names in os.walk(folder):
        children[:] = filter(_is_shown, children)
        files = (Path(parent, name) for name in filter(_is_shown, names))
        yield from (file.relative_to(folder) for file in files if is_file_within(file, folder))


def _is_shown(name: str) -> bool:
    return name.isprintable() and not name.startswith(".")
