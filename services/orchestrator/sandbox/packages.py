"""Finds the files of the packages that the sandbox may import, and of their dependencies."""

from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path, PurePosixPath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_WHOLE = (".dist-info", ".libs")


def package_paths(names: Iterable[str]) -> dict[PurePosixPath, Path]:
    """By its path below site-packages, where each is on this machine.

    Raises `PackageNotFoundError` or `InvalidRequirement`.
    """
    found = _with_dependencies(map(Requirement, names))
    located = ((path, Path(str(dist.locate_file(path)))) for dist in found for path in _tops(dist))
    return {path: place for path, place in located if place.exists()}


def _with_dependencies(wanted: Iterable[Requirement]) -> Iterator[Distribution]:
    waiting, seen = list(wanted), set()
    while waiting:
        requirement = waiting.pop()
        if (key := (canonicalize_name(requirement.name), frozenset(requirement.extras))) in seen:
            continue
        seen.add(key)
        yield (found := distribution(requirement.name))
        extras = [{"extra": extra} for extra in ("", *requirement.extras)]
        for needed in map(Requirement, found.requires or ()):
            if needed.marker is None or any(map(needed.marker.evaluate, extras)):
                waiting.append(needed)


def _tops(found: Distribution) -> set[PurePosixPath]:
    """Its own folders and single files. A namespace folder is shared, so it is not taken whole."""
    files = [PurePosixPath(file) for file in found.files or ()]
    packages = {file.parent for file in files if file.name == "__init__.py"}

    def top(file: PurePosixPath) -> PurePosixPath:
        folders = reversed(file.parents[:-1])
        return next((each for each in folders if each in packages or each.suffix in _WHOLE), file)

    inside = (file for file in files if not file.is_absolute() and ".." not in file.parts)
    return {top(file) for file in inside if file.suffix not in (".pyc", ".pth")}
