"""Streams OPERA's "Arrivals: Detailed" report, with no entities, DTD or network."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

from lxml import etree

from arr_ingest.processor.errors import BadRow, FailureStage, Unprocessable
from arr_ingest.processor.fields import FIELDS, read_row
from arr_ingest.processor.records import ReservationRecord
from counterfoil_contracts.arr_ingest.days import TieOut
from counterfoil_contracts.arr_ingest.jobs import MAX_EXPORT_BYTES, MAX_EXPORT_ROWS
from counterfoil_contracts.i18n import Text

ROOT = "RES_DETAIL"
ROW = "G_RESERVATION"
ERASED_ROW = "ERASED_ROW"  # our own placeholder for a row that an erasure removed
_OPERA_TOTALS = ("CS_DISPLAY_GROUP", "SUM_ROOMS", "SUM_ADULTS")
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
_EXPORT_AGAIN = Text('Export "Arrivals: Detailed" from OPERA as XML, and send that file unchanged.')
FEWER_DAYS = Text("Export fewer days at once.")
_SYNTAX_CAUSES: dict[int, Text] = {
    etree.ErrorTypes.ERR_TAG_NAME_MISMATCH: Text("an end tag does not match its start tag"),
    etree.ErrorTypes.ERR_NAME_REQUIRED: Text("a stray & or <"),
    etree.ErrorTypes.ERR_ENTITYREF_SEMICOL_MISSING: Text("a stray & or <"),
    etree.ErrorTypes.ERR_UNDECLARED_ENTITY: Text("a stray & or <"),
    etree.ErrorTypes.ERR_INVALID_CHAR: Text("a character that XML does not allow"),
    etree.ErrorTypes.ERR_DOCUMENT_END: Text("more text after the end of the report"),
}


@dataclass(frozen=True)
class ParsedExport:
    records: list[ReservationRecord]
    bad_rows: list[BadRow]
    tie_out: tuple[TieOut, ...] = ()
    error: Unprocessable | None = None
    """Why parsing stopped early. The rows before it still show which days the file holds."""

    def require_whole(self) -> Self:
        if self.error:
            raise self.error
        return self


def read_export(path: Path) -> ParsedExport:
    if (size := path.stat().st_size) > MAX_EXPORT_BYTES:
        limit = MAX_EXPORT_BYTES // 2**20
        cause = Text("The file is larger than the limit of {limit} MiB.", limit=limit)
        raise Unprocessable(
            FailureStage.INPUT, "export_too_large", Text.sentences([cause, FEWER_DAYS])
        )
    if size == 0:
        raise _not_an_export("broken_xml", Text("The file is empty."))
    records: list[ReservationRecord] = []
    bad_rows: list[BadRow] = []
    with path.open("rb") as source:
        try:
            tie_out = _read_rows(source, records, bad_rows)
        except etree.XMLSyntaxError as error:
            return ParsedExport(records, bad_rows, error=_explain(error, source))
        except Unprocessable as refused:
            return ParsedExport(records, bad_rows, error=refused)
    return ParsedExport(records, bad_rows, tie_out)


def elements_of(source: IO[bytes]) -> Iterator[tuple[int, etree._Element]]:
    """The rows and OPERA's totals in their order, each with the number of rows so far."""
    _check_root(source)
    source.seek(0)
    rows, tags = 0, (ROW, ERASED_ROW, *_OPERA_TOTALS)
    for _, element in etree.iterparse(source, tag=tags, **_DATA_ONLY, **_SAFE_OPTIONS):
        if (rows := rows + (element.tag not in _OPERA_TOTALS)) > MAX_EXPORT_ROWS:
            cause = Text("The file has more than {limit:number} rows.", limit=MAX_EXPORT_ROWS)
            raise Unprocessable(
                FailureStage.INPUT, "too_many_rows", Text.sentences([cause, FEWER_DAYS])
            )
        yield rows, element
        element.clear()


def read_element(row_no: int, row: etree._Element) -> ReservationRecord | list[BadRow]:
    return read_row(row_no, {field.tag: field.text for field in row.iterchildren(*FIELDS)})


def _check_root(source: IO[bytes]) -> None:
    starts = etree.iterparse(source, events=("start",), resolve_entities=False, **_SAFE_OPTIONS)
    _, root = next(starts)
    if root.getroottree().docinfo.doctype:
        cause = Text("The file declares a DOCTYPE or entities, which OPERA never writes.")
        raise _not_an_export("doctype_refused", cause)
    if root.tag != ROOT:
        cause = Text(
            'This is the report {found}, not RES_DETAIL ("Arrivals: Detailed").',
            found=root.tag[:80],
        )
        raise _not_an_export("wrong_report", cause)


def _read_rows(
    source: IO[bytes], records: list[ReservationRecord], bad_rows: list[BadRow]
) -> tuple[TieOut, ...]:
    """Appends to the caller's lists, so that the rows before an error are kept."""
    stated: Counter[str] = Counter()
    erased: Counter[str] = Counter()
    rows = 0
    for rows, element in elements_of(source):
        if element.tag == ROW:
            read = read_element(rows, element)
            if isinstance(read, ReservationRecord):
                records.append(read)
            else:
                bad_rows += read
        elif element.tag == ERASED_ROW:
            erased.update({name: _total(element.get(name)) or 0 for name in ("rooms", "adults")})
        elif (total := _total(element.text)) is not None:
            stated[str(element.tag)] += total
    rooms = erased["rooms"] + sum(record.rooms for record in records)
    adults = erased["adults"] + sum(record.adults for record in records)
    return tuple(
        TieOut.model_validate({"field": field, "stated": stated.get(field), "counted": ours})
        for field, ours in zip(_OPERA_TOTALS, (rows, rooms, adults), strict=True)
    )


def _total(text: str | None) -> int | None:
    digits = (text or "").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def _explain(error: etree.XMLSyntaxError, source: IO[bytes]) -> Unprocessable:
    """Uses only the error's code, since libxml2's message may quote a guest's name."""
    errors = etree.ErrorTypes
    line, column = error.position
    if error.code == errors.ERR_DOCUMENT_EMPTY:
        cause = Text("The file is not XML.")
    elif error.code in (errors.ERR_INVALID_ENCODING, errors.ERR_UNSUPPORTED_ENCODING):
        cause = Text("Near line {line} the XML is not in the encoding that it declares.", line=line)
    elif error.code == errors.ERR_RESERVED_XML_NAME:
        cause = Text(
            "Something stands before the <?xml in line {line}: a blank line, or another file.",
            line=line,
        )
    elif _is_truncated(source):
        cause = Text(
            "The XML is truncated: it ends before </RES_DETAIL>. Send the whole file again."
        )
        return Unprocessable(FailureStage.INPUT, "broken_xml", cause)
    else:
        known = _SYNTAX_CAUSES.get(error.code, Text("a syntax error"))
        cause = Text(
            "The XML is not well formed at line {line}, column {column} ({cause}).",
            line=line,
            column=column,
            cause=known,
        )
    return _not_an_export("broken_xml", cause)


def _is_truncated(source: IO[bytes]) -> bool:
    source.seek(max(source.seek(0, 2) - 256, 0))
    return ROOT.encode() not in source.read().replace(b"\0", b"")  # UTF-16 has zero bytes


def _not_an_export(code: str, cause: Text) -> Unprocessable:
    return Unprocessable(FailureStage.INPUT, code, Text.sentences([cause, _EXPORT_AGAIN]))
