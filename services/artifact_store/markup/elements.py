"""Finds what one element runs or loads. The same rules apply to HTML and SVG."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files

from pydantic import BaseModel

from artifact_store.markup import css, urls
from artifact_store.markup.findings import Effect

Attributes = Mapping[str, str]


class Vocabulary(BaseModel):
    data_blocks: frozenset[str]
    drawing_images: frozenset[str]
    references: frozenset[str]
    animations: frozenset[str]
    pictures: frozenset[str]
    players: frozenset[str]
    raw_text: frozenset[str]
    css: frozenset[str]
    images: frozenset[str]
    image_sets: frozenset[str]
    icons: frozenset[str]
    elements: dict[str, str]
    attributes: dict[str, str]
    http_equivs: dict[str, str]
    link_relations: dict[str, str]


VOCABULARY = Vocabulary(
    **tomllib.loads((files(__package__) / "vocabulary.toml").read_text("utf-8"))
)
WITH_TEXT = {"script", "style"}
"""The elements whose text matters."""
NOTABLE = WITH_TEXT | {"form", *VOCABULARY.elements}
"""The elements that may have an effect even without attributes."""

_HANDLER = re.compile(r"on[a-z]{3,}")  # Office writes on="t"
_HREFS = ("href", "xlink:href")


def effects(tag: str, attributes: Attributes, text: str = "") -> Iterator[Effect]:
    """Attributes keep their case: lowered, a harmless HREF could displace an href."""
    if kind := _kind_of_element(tag, attributes):
        named = (attributes.get(name) for name in ("src", "href", "data", "action", "content"))
        written = "".join(f' {name}="{value}"' for name, value in attributes.items())
        yield Effect(kind, f"<{tag}{written}>{text}", next(filter(None, named), text or f"<{tag}"))
    if tag == "style":
        yield from css.effects(text)
    if tag in VOCABULARY.animations:
        yield from _of_animation(tag, attributes)
    for name, value in attributes.items():
        if name in VOCABULARY.css:
            yield from css.effects(value)
        elif kind := _kind_of_attribute(tag, name, value):
            yield Effect(kind, f'<{tag} {name}="{value}">', value or name)


def _kind_of_element(tag: str, attributes: Attributes) -> str | None:
    match tag:
        case "script":
            holds_data = attributes.get("type", "").lower() in VOCABULARY.data_blocks
            return None if holds_data and attributes.keys().isdisjoint(("src", *_HREFS)) else tag
        case "form":
            return None if attributes.get("method", "").lower() == "dialog" else tag
        case "meta":
            return VOCABULARY.http_equivs.get(attributes.get("http-equiv", "").strip().lower())
        case "link":
            return _kind_of_link(attributes.get("rel", "").lower().split(), attributes.get("href"))
        case "html":
            return "request" if attributes.get("manifest") else None
    return VOCABULARY.elements.get(tag)


def _kind_of_link(relations: list[str], href: str | None) -> str | None:
    if not href:
        return None
    # Even a #fragment counts: in quirks mode the page itself would be read as a style sheet.
    if kind := next(filter(None, map(VOCABULARY.link_relations.get, relations)), None):
        return kind
    is_icon = not VOCABULARY.icons.isdisjoint(relations)
    return "resource" if is_icon and not urls.is_self_contained(href) else None


def _kind_of_attribute(tag: str, name: str, value: str) -> str | None:
    if name in _HREFS:
        if tag in VOCABULARY.references:
            return None if urls.is_internal(value) else "resource"
        if tag not in VOCABULARY.drawing_images:
            return "script_url" if tag != "link" and urls.runs(value) else None
        images = [value]
    elif name == "src" and tag in VOCABULARY.players:  # even a data: URL may hold a playlist
        return "resource" if value else None
    elif name in VOCABULARY.images or (name == "src" and tag in VOCABULARY.pictures):
        images = [value]
    elif name in VOCABULARY.image_sets:
        images = urls.in_srcset(value)
    else:
        return "handler" if _HANDLER.match(name) else VOCABULARY.attributes.get(name)
    return None if all(map(urls.is_self_contained, images)) else "resource"


def _of_animation(tag: str, attributes: Attributes) -> Iterator[Effect]:
    """An animation sets an attribute of another element, where the markup doesn't show it."""
    target = attributes.get("attributeName", "").strip().lower().rpartition(":")[2]
    steps = attributes.get("values", "").split(";")
    for value in (*steps, *(attributes.get(name, "") for name in ("from", "to", "by"))):
        excerpt = f'<{tag} attributeName="{target}"> → "{value}"'
        if target in ("href", "src") and not urls.is_internal(value):
            yield Effect("script_url" if urls.runs(value) else "resource", excerpt, value)
        elif value and _HANDLER.match(target):
            yield Effect("handler", excerpt, value)
        else:
            yield from css.effects(value)
