"""Resolves a page's citations against the receipts that its run holds.

It scans for `<cite>` tags instead of parsing, since every other byte must stay as it is. What it
adds is ASCII, and so fits the page's own charset.
"""

import html
import re
from collections.abc import Iterable

from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.refusals import Refusal

_TOKEN = re.compile(
    rb"""<!--.*?(?:-->|\Z)
    | <(style|script|textarea|title)\b.*?(?:</\1|\Z)
    | (?P<open><cite[\s/](?:"[^"]{0,2000}"|'[^']{0,2000}'|[^'"<>])*+>)
    | (?P<close></cite\s*>)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(rb"""([^\s=/<>"']++)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?""")
_BODY_END = re.compile(rb"</body\s*>\s*(?:</html\s*>\s*)?\Z", re.IGNORECASE)


class UnknownSource(Refusal):
    status, code = 422, "unknown_source"


def resolve_citations(page: bytes, held: Iterable[Origin], language: Language) -> bytes:
    by_id = {origin.receipt_id: origin for origin in held}
    numbers: dict[str, int] = {}
    pending = b""

    def resolve(token: re.Match[bytes]) -> bytes:
        nonlocal pending
        if not (token["open"] or token["close"]):
            return token[0]
        references, pending = pending, b""
        for id in _sources_of(token["open"] or b""):
            number = numbers.setdefault(id, len(numbers) + 1)
            pending += b'<sup><a href="#counterfoil-source-%d">[%d]</a></sup>' % (number, number)
        return references + token[0]

    resolved = _TOKEN.sub(resolve, page)
    if not numbers:
        return page
    if unknown := [id[:100] for id in numbers if id not in by_id]:
        raise UnknownSource(
            Text(
                "This run holds no receipt {ids}. Cite the receipt_id of one of its tool results.",
                ids=[*map(repr, unknown[:10])],
            )
        )
    sources = _source_list(language, [by_id[id] for id in numbers])
    end = _BODY_END.search(resolved, max(len(resolved) - 1000, 0))
    at = end.start() if end else len(resolved)
    return resolved[:at] + sources + resolved[at:]


def _sources_of(tag: bytes) -> list[str]:
    for name, *forms in _ATTRIBUTE.findall(tag):
        if name.lower() == b"data-source":
            value = html.unescape(b"".join(forms).decode(errors="replace"))
            return value.replace(",", " ").split() or [""]
    return []


def _source_list(language: Language, cited: list[Origin]) -> bytes:
    heading = Text("Sources").render(language)
    items = "".join(
        f'<li id="counterfoil-source-{number}">'
        f"{html.escape(origin.label.render(language))} "
        f"<small>({html.escape(origin.issuer)}, {html.escape(origin.receipt_id)})</small></li>"
        for number, origin in enumerate(cited, 1)
    )
    section = f'<section class="counterfoil-sources"><h2>{heading}</h2><ol>{items}</ol></section>'
    return section.encode("ascii", "xmlcharrefreplace")
