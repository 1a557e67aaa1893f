"""What the clients were told. The audit holds the system to it, and to nothing else."""

import json
from dataclasses import dataclass, field, replace
from typing import NamedTuple


class Operation(NamedTuple):
    """A request, and the answer that settled it."""

    request: str
    key: str
    status: int
    setbacks: list[str]
    """What each earlier try met."""


class Link(NamedTuple):
    url: str
    api_key: str
    sha256: str | None
    """None if the link must lead to nothing any more."""


def effect(kind, *particulars):
    return (kind, *map(str, particulars))


@dataclass
class Journal:
    operations: list[Operation] = field(default_factory=list)
    promised: list[tuple] = field(default_factory=list)
    """Effects that must be there, once for each mention."""
    allowed: list[tuple] = field(default_factory=list)
    """Effects whose outcome the client was told is unknown: once, or not at all."""
    links: list[Link] = field(default_factory=list)
    setbacks: list[str] = field(default_factory=list)
    """Failures that the system owned up to, after which the client asked anew."""
    failures: list[tuple[str, str]] = field(default_factory=list)
    """Errands that could not be finished: the kind of fault, and what happened."""

    def promise(self, kind, *particulars):
        self.promised.append(effect(kind, *particulars))

    def allow(self, kind, *particulars):
        self.allowed.append(effect(kind, *particulars))

    def so_far(self):
        return replace(self, **{name: list(entries) for name, entries in vars(self).items()})

    def write(self, file):
        with file.open("w", encoding="utf-8") as lines:
            for name, entries in vars(self).items():
                for entry in entries:
                    print(json.dumps({name: entry}, ensure_ascii=False), file=lines)
