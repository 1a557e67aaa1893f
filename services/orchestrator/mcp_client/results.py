"""Turns an MCP tool's result into a call's output, with its resources and links."""

import base64
import binascii
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import unquote

from pydantic import JsonValue

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_runtime.file_parts import FilePart, LinkPart
from counterfoil_skills import Call
from orchestrator.outside_content import (
    MAX_TEXT_CHARACTERS,
    OutsideContent,
    describe_data,
    escaped,
    keep,
)

if TYPE_CHECKING:
    from mcp.types import CallToolResult, ContentBlock

_JSON_START = re.compile(r'\s*[{\[]\s*["{\[]')


class Resource(Model):
    uri: str
    text: str


class McpOutput(OutsideContent):
    text: str
    structured: JsonValue = None
    resources: tuple[Resource, ...] = ()
    """The embedded texts. Binary content is in `files`, as are texts that don't fit."""

    def lines(self) -> Iterator[str]:
        data = self.structured
        if isinstance(data, dict) and list(data) == ["result"]:  # how SDKs wrap what is no object
            data = data["result"]
        # A server that gives structured content repeats it as JSON text, for older clients.
        repeated = isinstance(data, dict | list) and _JSON_START.match(self.text)
        yield describe_data(data) if repeated or (data is not None and not self.text) else self.text
        for resource in self.resources:
            yield Text("{label}: {value}", label=resource.uri, value=resource.text)
        yield from super().lines()


def text_of(result: "CallToolResult") -> str:
    return "\n".join(part.text for part in result.content if part.type == "text")


async def output_of(result: "CallToolResult", call: Call) -> McpOutput:
    text = text_of(result)[:MAX_TEXT_CHARACTERS]
    room = MAX_TEXT_CHARACTERS - len(text)
    resources: list[Resource] = []
    parts: list[FilePart | LinkPart] = []
    notes: list[Text] = []
    for block in result.content:
        if (resource := _text_resource(block)) and len(resource.uri + resource.text) <= room:
            room -= len(resource.uri + resource.text)
            resources.append(resource)
            continue
        try:
            parts += _parts(block)
        except binascii.Error:
            notes = [Text("A file in the answer is damaged, and was not kept.")]
    kept = await keep(call, parts)
    return McpOutput(
        text=text,
        structured=escaped(result.structured_content),
        resources=tuple(resources),
        files=kept.files,
        links=kept.links,
        notes=(*notes, *kept.notes),
    )


def _text_resource(block: "ContentBlock") -> Resource | None:
    from mcp.types import TextResourceContents

    if block.type == "resource" and isinstance(block.resource, TextResourceContents):
        return Resource(uri=block.resource.uri, text=block.resource.text)
    return None


def _parts(block: "ContentBlock") -> Iterator[FilePart | LinkPart]:
    from mcp.types import TextResourceContents

    if block.type == "resource_link":
        yield LinkPart(block.title or block.name, block.uri)
    elif block.type == "image" or block.type == "audio":
        yield FilePart(block.type, block.mime_type, _decoded(block.data))
    elif block.type == "resource":
        held = block.resource
        content = (
            held.text.encode() if isinstance(held, TextResourceContents) else _decoded(held.blob)
        )
        yield FilePart(unquote(held.uri.partition("?")[0]), held.mime_type or "", content)


def _decoded(text: str) -> bytes:
    return base64.b64decode(b"".join(text.encode().split()), validate=True)
