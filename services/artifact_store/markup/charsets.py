"""The encodings in which a browser might read a file.

A download loses its Content-Type, so a browser that opens it from disk may choose another charset.
"""

import codecs
import re
from functools import partial
from io import BytesIO
from typing import IO, NamedTuple

import webencodings
from selectolax.lexbor import LexborHTMLParser

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
_PRESCAN_BYTES = 1024
_LABEL = re.compile(r"""(?:charset|encoding)\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE)
_NOT_DECLARABLE = ("utf-16le", "utf-16be", "iso-2022-jp", "replacement")

# Encodings agree on where ASCII's punctuation is, but for \ and ], which some take as the second
# half of a character. That can move the end of a CSS string or of a CDATA section.
_AMBIGUOUS_BYTES = re.compile(rb"[\x80-\xff](?:\\|\]\]>)")
_FALLBACK_CHARSETS = ("windows-1252", "gb18030", "big5", "shift_jis")
# ISO-2022-JP can hide any markup behind these, and a browser may choose it unasked.
_SHIFT = re.compile(rb"\x1b[$(]")


class Charsets(NamedTuple):
    served: str | None
    """None where only a guess is possible, which is then left to the browser."""
    possible: tuple[str, ...]
    shifts: bool = False


def of_html(content: bytes, *, is_utf8: bool) -> Charsets:
    if marked := _by_bom(content):
        return Charsets(marked, (marked,))
    head = content[:_PRESCAN_BYTES]
    declared = _in_meta(head)
    served = "utf-8" if is_utf8 else declared or of_text(BytesIO(content))
    possible = [served or "windows-1252"]
    settled = declared == served and _named(head.decode("latin-1")) == [declared]
    if not settled and _AMBIGUOUS_BYTES.search(content):
        possible += _FALLBACK_CHARSETS
    if b"\0" in content:
        possible += ("utf-16le", "utf-16be")
    return Charsets(served, tuple(dict.fromkeys(possible)), bool(_SHIFT.search(content)))


def of_xml(content: bytes) -> str:
    declaration = content[:_PRESCAN_BYTES].decode("latin-1").partition("?>")[0]
    declared = _named(declaration) if declaration.startswith("<?xml") else []
    return _by_bom(content) or next(iter(declared), "utf-8")


def of_text(file: IO[bytes]) -> str | None:
    """Browsers guess every encoding but UTF-8, so that one has to be named."""
    file.seek(0)
    try:
        for _ in codecs.iterdecode(iter(partial(file.read, 2**20), b""), "utf-8"):
            pass
    except UnicodeDecodeError:
        return None
    return "utf-8"


def as_utf8(content: bytes, charset: str) -> bytes:
    text, _ = webencodings.decode(content, "gb18030" if charset == "gbk" else charset)
    return content if (encoded := text.encode()) == content else encoded  # one copy is enough


def _by_bom(content: bytes) -> str | None:
    return next((name for bom, name in _BOMS.items() if content.startswith(bom)), None)


def _in_meta(head: bytes) -> str | None:
    for meta in LexborHTMLParser(head.decode("latin-1")).css("meta"):
        said = meta.attrs.sget
        typed = said("content") if said("http-equiv").lower() == "content-type" else ""
        if named := _named(f"charset={said('charset')}; {typed}"):
            return named[0]
    return None


def _named(text: str) -> list[str]:
    encodings = filter(None, map(webencodings.lookup, _LABEL.findall(text)))
    return list(dict.fromkeys(e.name for e in encodings if e.name not in _NOT_DECLARABLE))
