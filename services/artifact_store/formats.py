"""A file's media type, and the kinds of markup that a browser might parse it as."""

import re
import tomllib
import unicodedata
from importlib.resources import files
from typing import Literal

import webencodings

Markup = Literal["html", "svg", "xml"]

HTML = "text/html"
HEAD_BYTES = 1024

_TYPES: dict[str, str] = tomllib.loads((files(__package__) / "media_types.toml").read_text("utf-8"))
_MARKUPS: dict[str, Markup] = {
    HTML: "html",
    "image/svg+xml": "svg",
    "application/xhtml+xml": "svg",
    "application/xml": "xml",
}
# NewFile a file drops the dots, spaces and invisible characters at the end of its name.
_EXTENSION = re.compile(r"\.([a-z0-9]+)[^a-z0-9]*\Z")
_OPENING = re.compile(r"\s*<(?:(?P<xml>\?xml)|(?P<svg>svg)|(?P<html>[!a-z]))", re.IGNORECASE)


def extension(name: str) -> str:
    found = _EXTENSION.search(unicodedata.normalize("NFKC", name).lower())
    return found[1] if found else ""


def media_type(name: str, *, is_html: bool) -> str:
    return _TYPES.get(extension(name), HTML if is_html else "application/octet-stream")


def markups(name: str, head: bytes) -> set[Markup]:
    """By its name or, unless that makes it plain text, by how it begins."""
    named = _TYPES.get(extension(name), "")
    if extension(name) == "svgz":
        return {"svg"}
    if named in _MARKUPS:
        return {_MARKUPS[named]}
    opening = _OPENING.match(webencodings.decode(head, "utf-8")[0])
    if named.startswith("text/") or not opening:
        return set()
    return {markup for markup in _MARKUPS.values() if opening[markup]}
