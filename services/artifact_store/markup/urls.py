"""Classifies URLs as a browser parses them."""

import re

_PADDING = "".join(map(chr, range(0x21)))
_IGNORED = dict.fromkeys(map(ord, "\t\n\r"))

_EMBEDDED = re.compile(
    r"data: *(?:[,;]|image/|font/|application/(?:(?:x-)?font|vnd\.ms-fontobject|octet-stream))"
)
_SCRIPT = re.compile(r"(?:java|vb|live)script:")
# What a link may carry to be saved. Anything else might open as a page of its own.
_DOWNLOAD = re.compile(
    r"data: *(?:text/(?:csv|plain|calendar)|image/(?:png|jpeg|gif|webp)"
    r"|application/(?:json|pdf|zip|octet-stream|vnd\.[\w.-]+))[,;]"
)
_SPACE = r" \t\n\f\r"
# A URL may hold commas, so it ends only at a space. Its descriptors end at a comma outside ().
_CANDIDATE = re.compile(
    rf"([^{_SPACE},][^{_SPACE}]*+)(?:(?<=,)|(?:[^,(]++|\([^)]*+\)?)*+)",
)


def is_internal(url: str) -> bool:
    return _start(url)[:1] in ("", "#")


def is_self_contained(url: str) -> bool:
    """Whether an image or font at this URL is in the file itself."""
    return is_internal(url) or bool(_EMBEDDED.match(_start(url)))


def runs(url: str) -> bool:
    """Whether following a link to this URL can run a script."""
    start = _start(url)
    return bool(_SCRIPT.match(start)) or (start.startswith("data:") and not _DOWNLOAD.match(start))


def in_srcset(srcset: str) -> list[str]:
    return [url.rstrip(",") for url in _CANDIDATE.findall(srcset)]


def _start(url: str) -> str:
    return url.lstrip(_PADDING).translate(_IGNORED)[:200].lower()
