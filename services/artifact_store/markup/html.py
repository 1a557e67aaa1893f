"""Parses HTML in each of the ways that a browser may."""

import re
from collections.abc import Iterator
from functools import partial

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError

from artifact_store.markup import elements
from artifact_store.markup.elements import VOCABULARY
from artifact_store.markup.findings import Effect, FindingCollector, check_limits
from counterfoil_contracts.artifact_store import MarkupFinding
from counterfoil_contracts.i18n import Text

_NOSCRIPT = re.compile(rb"<noscript", re.IGNORECASE)
_CONTEXT = re.compile(rb"(</?)(?=(?:svg|math|template)[\s/>])", re.IGNORECASE)
# A CDATA section, or a raw text element with more in it than plain text.
_DEPENDS_ON_CONTEXT = re.compile(
    rb'<!\[CDATA\[|<(%b)(?!(?:\s+[\w-]+="[^"<>]*")*+>[^<]*+</\1>)'
    % "|".join(sorted(VOCABULARY.raw_text)).encode(),
    re.IGNORECASE,
)
_WATCHED = elements.NOTABLE | VOCABULARY.raw_text


def parses(source: bytes) -> Iterator[list[MarkupFinding]]:
    """`source` is UTF-8."""
    yield _read(source, scripting=False)
    if _NOSCRIPT.search(source):  # its content is markup in a preview, and text from disk
        yield _read(source, scripting=True)
    # A browser's preload scanner runs ahead of the parser, and fetches what it takes for images.
    # It builds no tree, so it reads as the parser would if these elements meant nothing.
    if _CONTEXT.search(source) and _DEPENDS_ON_CONTEXT.search(source):
        yield _read(_CONTEXT.sub(rb"\1x-", source), scripting=True)


def _read(source: bytes, *, scripting: bool) -> list[MarkupFinding]:
    try:
        # With events, <selectedcontent> would drop children that a browser has begun to load.
        tree = LexborHTMLParser(
            source, scripting=scripting, options=LexborDocumentOptions.WO_EVENTS
        )
    except SelectolaxError:  # any bytes are HTML, so only an allocation can fail
        raise MemoryError from None
    findings = FindingCollector(source)
    for tag, node in _elements(tree):
        if (written := node.attributes) or tag in _WATCHED:
            attributes = {name: value or "" for name, value in written.items()}
            for effect in _effects(tag.lower(), attributes, node):
                findings.add(effect, partial(_path, node))
    return findings.listed()


def _elements(tree: LexborHTMLParser) -> Iterator[tuple[str, LexborNode]]:
    """In document order, with the content of templates, which may become shadow trees."""
    contents = _template_contents(tree)
    levels = [iter([tree.root] if tree.root else [])]
    nodes = 0
    while levels:
        for node in levels[-1]:
            check_limits(nodes := nodes + 1, len(levels))
            if not node.is_element_node:
                continue
            yield (tag := node.tag or ""), node
            if tag == "template" and (content := contents.pop(node.mem_id, None)):
                contents |= _template_contents(node := content)
            levels.append(node.iter())
            break
        else:
            levels.pop()


def _template_contents(within: LexborHTMLParser | LexborNode) -> dict[int, LexborNode]:
    return {each.parent.mem_id: each for each in within.template_fragments() if each.parent}


def _effects(tag: str, attributes: elements.Attributes, node: LexborNode) -> Iterator[Effect]:
    text = node.text(deep=False) if tag in VOCABULARY.raw_text else ""
    yield from elements.effects(tag, attributes, text)
    # Browsers from before 2025 skip these tags in a <select>, and read their text as markup.
    if "<" in text and any(ancestor.tag == "select" for ancestor in _ancestors(node)):
        yield Effect("ambiguous", Text("<{tag}> with markup in it, inside <select>", tag=tag), text)


def _ancestors(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None:
        if node.is_element_node:
            yield node
        node = node.parent


def _path(node: LexborNode) -> list[str]:
    steps = [f"{each.tag}#{each.id}" if each.id else f"{each.tag}" for each in _ancestors(node)]
    return steps[::-1]
