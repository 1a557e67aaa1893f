"""Lists and `name: value` pairs in a textarea, with one on each line.

A line can't show every value, such as a name with a colon. So a line that reads as it was shown
stands for the value that it was made from.
"""

import re
from collections.abc import Iterable

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.validation import invalid_field
from download_gateway.console.forms import lines_of

Pair = tuple[str, str]

_COLON = r"(?:(?<!\d)[:：]|[:：](?!\d\d))(?!//)"  # not that of 19:00 or of https://
_SECOND_PAIR = re.compile(rf"[\s,;，；、][^\s,;，；、]+\s?{_COLON}")
_QUOTED = re.compile(r'"([^"]*)"|“([^”]*)”')


def one_line(text: str) -> str:
    return " ".join(lines_of(text))


def show_list(items: Iterable[str]) -> str:
    return "\n".join(map(one_line, items))


def read_list(typed: str, shown: Iterable[str] = ()) -> list[str]:
    known = {one_line(item): item for item in shown}
    return [known.get(line) or _unquoted(line) for line in lines_of(typed)]


def show_pairs(pairs: Iterable[Pair]) -> str:
    return "\n".join(map(_pair_line, pairs))


def read_pairs(field: str, typed: str, shown: Iterable[Pair] = ()) -> dict[str, str]:
    known = {_pair_line(pair): pair for pair in shown}
    pairs: dict[str, str] = {}
    for line in lines_of(typed):
        name, value = known.get(line) or _read_pair(field, line)
        if name in pairs:
            raise invalid_field(field, Text("“{name}” is given twice", name=name))
        pairs[name] = value
    return pairs


def _pair_line(pair: Pair) -> str:
    return one_line(": ".join(pair))


def _read_pair(field: str, line: str) -> Pair:
    match [part.strip() for part in re.split(_COLON, line, maxsplit=1)]:
        case [name, value] if name and value:
            if _SECOND_PAIR.search(value) and not _QUOTED.fullmatch(value):
                cause = Text(
                    "“{line}” seems to hold several: give each a line, or put the value in quotes",
                    line=line[:100],
                )
                raise invalid_field(field, cause)
            return name, _unquoted(value)
    cause = Text("write “{line}” as a name, a colon and a value", line=line[:100])
    raise invalid_field(field, cause)


def _unquoted(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return (quoted[1] or quoted[2] or text) if quoted else text
