"""Streams a report in XML, with no entities, DTD or network."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from lxml import etree

from arr_ingest.processor.containers.layout import ErasedRow, Layout, Part, Row, Total
from arr_ingest.processor.containers.refusals import SEND_AGAIN, refusal, wrong_report
from arr_ingest.processor.errors import Unprocessable
from counterfoil_contracts.i18n import Text

ERASED_ROW = "ERASED_ROW"
_SAFE_OPTIONS: dict[str, Any] = {
    "load_dtd": False,
    "no_network": True,
    "chunk_size": 1024,  # less than a row, because lxml drops all of a chunk that holds an error
}
_DATA_ONLY: dict[str, Any] = {
    "remove_blank_text": True,
    "remove_comments": True,
    "remove_pis": True,
    # There are none, since a DOCTYPE is refused. With False, lxml would hide where &nbsp; stands.
    "resolve_entities": "internal",
}
_SYNTAX_CAUSES: dict[int, Text] = {
    etree.ErrorTypes.ERR_TAG_NAME_MISMATCH: Text("an end tag does not match its start tag"),
    etree.ErrorTypes.ERR_NAME_REQUIRED: Text("a stray & or <"),
    etree.ErrorTypes.ERR_ENTITYREF_SEMICOL_MISSING: Text("a stray & or <"),
    etree.ErrorTypes.ERR_UNDECLARED_ENTITY: Text("a stray & or <"),
    etree.ErrorTypes.ERR_INVALID_CHAR: Text("a character that XML does not allow"),
    etree.ErrorTypes.ERR_DOCUMENT_END: Text("more text after the end of the report"),
}


def recognise(source: IO[bytes], layouts: Sequence[Layout]) -> Layout:
    starts = etree.iterparse(source, events=("start",), resolve_entities=False, **_SAFE_OPTIONS)
    try:
        _, root = next(starts)
    except etree.XMLSyntaxError as error:
        raise _explain(error, source, None) from None
    if root.getroottree().docinfo.doctype:
        cause = Text("The file declares a DOCTYPE or entities, which OPERA never writes.")
        raise refusal("doctype_refused", cause)
    for layout in layouts:
        if root.tag == layout.root:
            return layout
    raise wrong_report(Text("This is the report {found}.", found=root.tag[:80]), layouts)


def read_parts(source: IO[bytes], layout: Layout) -> Iterator[Part]:
    number, tags = 0, (layout.row, ERASED_ROW, *layout.totals)
    try:
        for _, element in etree.iterparse(source, tag=tags, **_DATA_ONLY, **_SAFE_OPTIONS):
            if element.tag == layout.row:
                yield Row(number := number + 1, _fields_of(element, layout))
            elif element.tag == ERASED_ROW:
                yield ErasedRow(number := number + 1, dict(element.attrib))
            else:
                yield Total(element.tag, element.text or "")
            element.clear()
    except etree.XMLSyntaxError as error:
        raise _explain(error, source, layout.root) from None


def write_parts(path: Path, layout: Layout, parts: Iterable[Part]) -> None:
    with etree.xmlfile(str(path), encoding="utf-8") as file, file.element(layout.root):
        for part in parts:
            match part:
                case Row(_, fields):
                    element = etree.Element(layout.row)
                    for tag, text in fields.items():
                        etree.SubElement(element, tag).text = text
                case ErasedRow(_, counts):
                    element = etree.Element(ERASED_ROW, counts)
                case Total(tag, text):
                    element = etree.Element(tag)
                    element.text = text
            file.write(element)


def _fields_of(row: etree._Element, layout: Layout) -> dict[Any, str | None]:
    tags = () if layout.every_field else layout.fields
    fields = {field.tag: field.text for field in row.iterchildren(*tags)}
    if layout.parent_fields:
        for group in row.iterancestors():
            for field in group.itersiblings(*layout.parent_fields, preceding=True):
                fields.setdefault(field.tag, field.text)
    return fields


def _explain(error: etree.XMLSyntaxError, source: IO[bytes], root: str | None) -> Unprocessable:
    """Uses only the error's code, since libxml2's message may quote a guest's name."""
    errors = etree.ErrorTypes
    line, column = error.position
    if error.code in (errors.ERR_INVALID_ENCODING, errors.ERR_UNSUPPORTED_ENCODING):
        cause = Text("Near line {line} the XML is not in the encoding that it declares.", line=line)
    elif error.code == errors.ERR_RESERVED_XML_NAME:
        cause = Text(
            "Something stands before the <?xml in line {line}: a blank line, or another file.",
            line=line,
        )
    elif root and _is_truncated(source, root):
        cause = Text("The XML is truncated: it ends before </{root}>.", root=root)
        return refusal("broken_xml", cause, SEND_AGAIN)
    else:
        known = _SYNTAX_CAUSES.get(error.code, Text("a syntax error"))
        cause = Text(
            "The XML is not well formed at line {line}, column {column} ({cause}).",
            line=line,
            column=column,
            cause=known,
        )
    return refusal("broken_xml", cause)


def _is_truncated(source: IO[bytes], root: str) -> bool:
    source.seek(max(source.seek(0, 2) - 256, 0))
    return f"</{root}>".encode() not in source.read().replace(b"\0", b"")  # UTF-16 has zero bytes
