"""Reads an OPERA report from XML or from delimited text. The content decides which it is."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from arr_ingest.processor.containers import text_file, xml_file
from arr_ingest.processor.containers.layout import Layout, Part, Total
from arr_ingest.processor.containers.refusals import FEWER_DAYS, refusal
from counterfoil_contracts.arr_ingest.jobs import MAX_EXPORT_BYTES, MAX_EXPORT_ROWS
from counterfoil_contracts.i18n import Text


def _is_xml(path: Path) -> bool:
    with path.open("rb") as source:
        return source.read(4096).lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith(b"<")


def recognise(path: Path, layouts: Sequence[Layout]) -> Layout:
    """Which of these reports the file is. Only its start is read."""
    if (size := path.stat().st_size) > MAX_EXPORT_BYTES:
        limit = MAX_EXPORT_BYTES // 2**20
        cause = Text("The file is larger than the limit of {limit} MiB.", limit=limit)
        raise refusal("export_too_large", cause, FEWER_DAYS)
    if size == 0:
        raise refusal("broken_xml", Text("The file is empty."))
    with path.open("rb") as source:
        reader = xml_file.recognise if _is_xml(path) else text_file.recognise
        return reader(source, layouts)


def read_parts(path: Path, layout: Layout) -> Iterator[Part]:
    """The rows and totals in their order. Raises `Unprocessable` where the file breaks off."""
    recognise(path, [layout])
    reader = xml_file.read_parts if _is_xml(path) else text_file.read_parts
    with path.open("rb") as source:
        for part in reader(source, layout):
            if not isinstance(part, Total) and part.number > MAX_EXPORT_ROWS:
                cause = Text("The file has more than {limit:number} rows.", limit=MAX_EXPORT_ROWS)
                raise refusal("too_many_rows", cause, FEWER_DAYS)
            yield part
