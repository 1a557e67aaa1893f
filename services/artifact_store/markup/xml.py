"""Reads SVG, XHTML and any other XML: a browser runs an XHTML <script> in whatever document."""

import re
from dataclasses import dataclass, field
from html.entities import html5
from xml.parsers import expat

from artifact_store.markup import elements
from artifact_store.markup.findings import Effect, FindingCollector, check_limits
from counterfoil_contracts.artifact_store import MarkupFinding
from counterfoil_contracts.i18n import Text

_RENDERED = {
    "http://www.w3.org/1999/xhtml",
    "http://www.w3.org/2000/svg",
    "http://www.w3.org/1998/Math/MathML",
}
_PREFIXES = {
    "": "",
    "http://www.w3.org/1999/xlink": "xlink:",
    "http://www.w3.org/XML/1998/namespace": "xml:",
}
# XML is only data without these, unless the control characters of some encoding hide them.
_MAY_RENDER = re.compile(rb"xmlns|<\?xml-stylesheet|<!DOCTYPE|[\x00\x1b]")
# Browsers fetch no DTD, but give XHTML's the entities of HTML.
_DTD = "".join(
    f'<!ENTITY {name[:-1]} "{"".join(f"&#38;#{ord(character)};" for character in text)}">'
    for name, text in html5.items()
    if name.endswith(";")
)
_SEPARATOR = "\x01"  # no URI can hold it

_ERRORS = {
    expat.errors.XML_ERROR_TAG_MISMATCH: Text("mismatched tag"),
    expat.errors.XML_ERROR_NO_ELEMENTS: Text("the root element is missing or not closed"),
    expat.errors.XML_ERROR_UNCLOSED_TOKEN: Text("a tag or a comment is not closed"),
    expat.errors.XML_ERROR_INVALID_TOKEN: Text("a character that is not allowed there"),
    expat.errors.XML_ERROR_DUPLICATE_ATTRIBUTE: Text("a repeated attribute"),
    expat.errors.XML_ERROR_UNDEFINED_ENTITY: Text("an undefined entity"),
    expat.errors.XML_ERROR_UNBOUND_PREFIX: Text("a namespace prefix that is not declared"),
    expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT: Text("content after the root element"),
}
_OTHER_ERROR = Text("invalid syntax")


def read(source: bytes, *, is_drawing: bool) -> list[MarkupFinding]:
    """`source` is UTF-8. A drawing without a namespace is checked as if it had SVG's."""
    if not is_drawing and not _MAY_RENDER.search(source):
        return []
    return _XmlChecker(source, _RENDERED | {""} if is_drawing else _RENDERED).read()


@dataclass
class _OpenElement:
    tag: str
    attributes: elements.Attributes | None
    """None if browsers give the element no meaning."""
    line: int
    text: list[str] = field(default_factory=list)


class _XmlChecker:
    def __init__(self, source: bytes, rendered: set[str]) -> None:
        self._source = source
        self._rendered = rendered
        self._findings = FindingCollector(source)
        self._open: list[_OpenElement] = []
        self._nodes = 0
        parser = self._parser = expat.ParserCreate("utf-8", _SEPARATOR)
        parser.buffer_text = True
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.ProcessingInstructionHandler = self._instruction
        parser.EntityDeclHandler = self._entity
        parser.ExternalEntityRefHandler = self._external

    def read(self) -> list[MarkupFinding]:
        try:
            self._parser.Parse(self._source, True)
        except expat.ExpatError as error:
            self._add(
                "malformed",
                _ERRORS.get(expat.errors.messages[error.code], _OTHER_ERROR),
                error.lineno,
            )
        return self._findings.listed()

    def _start(self, name: str, written: dict[str, str]) -> None:
        namespace, _, tag = name.rpartition(_SEPARATOR)
        attributes = None
        if namespace in self._rendered:
            names = ((name.rpartition(_SEPARATOR), value) for name, value in written.items())
            attributes = {
                _PREFIXES[space] + local: value
                for (space, _, local), value in names
                if space in _PREFIXES
            }
        self._open.append(_OpenElement(tag.lower(), attributes, self._parser.CurrentLineNumber))
        self._nodes += 1
        check_limits(self._nodes, len(self._open))

    def _text(self, text: str) -> None:
        if self._open[-1].tag in elements.WITH_TEXT:
            self._open[-1].text.append(text)

    def _end(self, _: str) -> None:
        ended = self._open[-1]
        if ended.attributes is not None:
            for effect in elements.effects(ended.tag, ended.attributes, "".join(ended.text)):
                self._findings.add(effect, self._path, ended.line)
        self._open.pop()

    def _instruction(self, target: str, data: str) -> None:
        if target == "xml-stylesheet":
            self._add("style_sheet", f"<?{target} {data}?>")

    def _entity(self, name: str, *declared: object) -> None:
        _, _, _, system_id, *_ = declared
        if system_id is not None:
            self._add("request", f'<!ENTITY {name} SYSTEM "{system_id}">')

    def _external(self, context: str | None, *_: object) -> int:
        if context is None:
            self._parser.ExternalEntityParserCreate(None).Parse(_DTD, True)
        return 1

    def _add(self, kind: str, excerpt: str, line: int | None = None) -> None:
        line = line or self._parser.CurrentLineNumber
        self._findings.add(Effect(kind, excerpt, ""), self._path, line)

    def _path(self) -> list[str]:
        return [each.tag for each in self._open]
