"""bubblewrap's options for all that the sandbox sees of the host. It is all read-only."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

PACKAGES = PurePosixPath("/packages")
SKILL = PurePosixPath("/skill")

_SYSTEM = ("/usr", "/bin", "/lib", "/lib64")


def interpreter() -> Iterator[str]:
    for folder in map(Path, _SYSTEM):
        if folder.is_symlink():
            yield from ("--symlink", str(folder.readlink()), str(folder))
        elif folder.exists():
            yield from ("--ro-bind", str(folder), str(folder))
    python = Path(sys.base_prefix).resolve()
    if not python.is_relative_to("/usr"):
        yield from bound({PurePosixPath(python): python})
    prefixes = (Path("/usr"), Path("/usr/local"), python, Path(sys.prefix))
    installed = {each.resolve() for at in prefixes for each in at.glob("lib*/python*/*-packages")}
    for folder in sorted(installed):
        if folder.is_relative_to("/usr") or folder.is_relative_to(python):
            yield from ("--tmpfs", str(folder), "--remount-ro", str(folder))


def bound(sources: Mapping[PurePosixPath, Path]) -> Iterator[str]:
    """`sources` has the host's path for each one in the sandbox."""
    # Left to bubblewrap, the folders above would be as closed as the host's.
    for parent in sorted({parent for target in sources for parent in target.parents[:-1]}):
        yield from ("--perms", "0755", "--dir", str(parent))
    for target, source in sources.items():
        yield from ("--ro-bind", str(source), str(target))
