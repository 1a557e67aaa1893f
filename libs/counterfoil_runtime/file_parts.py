"""A file in a message to or from another system: its bytes, or a link to it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class FilePart:
    name: str
    media_type: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class LinkPart:
    name: str
    url: str
