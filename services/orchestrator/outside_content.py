"""Keeps what an MCP server or an A2A agent returns besides text: files, links and data."""

import mimetypes
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from pydantic import JsonValue

from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.i18n.text import MARKER
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Refusal
from counterfoil_runtime.file_parts import FilePart, LinkPart
from counterfoil_skills import Call
from counterfoil_skills.wording import Shape, describe_output

MAX_FILES = 10
MAX_LINKS = 50
MAX_TEXT_CHARACTERS = 50_000


class Link(Model):
    name: str
    url: str


class OutsideContent(Model):
    files: tuple[File, ...] = ()
    links: tuple[Link, ...] = ()
    notes: tuple[Text, ...] = ()
    """What was left out, and why."""

    def lines(self) -> Iterator[str]:
        """For an answer."""
        for link in self.links:
            yield (
                Text("{label}: {value}", label=link.name, value=link.url) if link.name else link.url
            )
        for file in self.files:
            yield Text(
                "{file_name} is ready: {url}", file_name=file.file_name, url=file.download_url
            )
        yield from self.notes


async def keep(call: Call, parts: Iterable[FilePart | LinkPart]) -> OutsideContent:
    """The other system has acted by now, so a file that can't be saved doesn't fail the call."""
    listed, saved, notes = list(parts), [], []
    files = [part for part in listed if isinstance(part, FilePart)]
    links = [Link(name=p.name[:200], url=p.url[:2000]) for p in listed if isinstance(p, LinkPart)]
    for number, file in enumerate(files[:MAX_FILES], 1):
        name = _file_name(file, number)
        try:
            saved.append(await call.save_file(name, file.content))
        except Refusal as refusal:
            notes.append(Text("{name} was not kept. {cause}", name=name, cause=refusal.detail))
    if len(files) > MAX_FILES or len(links) > MAX_LINKS:
        notes.append(
            Text(
                "Only the first {files} files and {links} links were kept.",
                files=MAX_FILES,
                links=MAX_LINKS,
            )
        )
    return OutsideContent(files=tuple(saved), links=tuple(links[:MAX_LINKS]), notes=tuple(notes))


def describe_data(data: JsonValue) -> Text:
    return describe_output(Text("Data"), data, Shape.of({}), wrote=False)


def escaped(value: Any) -> Any:
    """Another system's JSON with the key `$msgid` as `$$msgid`, so it can't pass for a `Text`."""
    if isinstance(value, dict):
        return {f"${key}" if key == MARKER else key: escaped(item) for key, item in value.items()}
    return [*map(escaped, value)] if isinstance(value, list) else value


def _file_name(file: FilePart, number: int) -> str:
    last = re.split(r"[/\\]", file.name)[-1]
    name = "".join(filter(str.isprintable, last)).strip(" .")[-200:] or f"file-{number}"
    if PurePosixPath(name).suffix:
        return name
    return name + (mimetypes.guess_extension(file.media_type.partition(";")[0]) or "")
