"""A record of what the clients were told, which the audit compares with the ledgers."""

import json
from dataclasses import dataclass, field, replace
from typing import NamedTuple


class Operation(NamedTuple):
    """A request, and its final answer."""

    request: str
    key: str
    status: int
    retries: list[str]
    """Why each earlier try failed."""


class Link(NamedTuple):
    url: str
    api_key: str
    sha256: str | None
    """None if the link must be revoked or expired."""


def effect(kind, *details):
    return (kind, *map(str, details))


@dataclass
class Journal:
    operations: list[Operation] = field(default_factory=list)
    promised: list[tuple] = field(default_factory=list)
    """Effects that must be there, once for each mention."""
    allowed: list[tuple] = field(default_factory=list)
    """Effects whose outcome the client was told is unknown: once, or not at all."""
    links: list[Link] = field(default_factory=list)
    reported_failures: list[str] = field(default_factory=list)
    """Failures that the system reported, after which the client sent a new request."""
    failures: list[tuple[str, str]] = field(default_factory=list)
    """Errands that could not be finished: the kind of fault, and what happened."""

    def promise(self, kind, *details):
        self.promised.append(effect(kind, *details))

    def allow(self, kind, *details):
        self.allowed.append(effect(kind, *details))

    def so_far(self):
        return replace(self, **{name: list(entries) for name, entries in vars(self).items()})

    def write(self, file):
        with file.open("w", encoding="utf-8") as lines:
            for name, entries in vars(self).items():
                for entry in entries:
                    print(json.dumps({name: entry}, ensure_ascii=False), file=lines)
