"""Which of some known names a message uses."""

import re
from collections.abc import Iterable

from counterfoil_text.cues import common
from counterfoil_text.normalize import plain

_CODE = re.compile(r"(?<![\w.-])[A-Z][A-Z0-9_-]*[A-Z0-9](?![\w-]|\.[a-z])", re.ASCII)


def named(message: str, names: Iterable[str]) -> list[str]:
    """A name that is also an everyday word, such as HOTEL, counts only as it is spelt."""
    text, found = plain(message), []
    for name in sorted(names, key=len, reverse=True):
        flags = re.ASCII | (re.NOFLAG if common("everyday", name) else re.IGNORECASE)
        if plain(name).casefold() in text.casefold():
            text, uses = re.subn(rf"(?<!\w){re.escape(plain(name))}(?!\w)", " ", text, flags=flags)
            found += [name] * bool(uses)
    return found


def unknown_codes(message: str, undated: str, known: Iterable[str]) -> list[str]:
    """Words in capitals that are no date, no term of the trade and no part of a known name."""
    text = plain(message)
    if text.isascii() and text.isupper() and " " in text:
        return []
    words = {word for name in known for word in (name.upper(), *re.split(r"\W+", name.upper()))}
    codes = (code for code in _CODE.findall(text) if code.lower() in undated)
    return [code for code in codes if code not in words and not common("everyday", code)]


def leaving_out(message: str, names: Iterable[str], ways: Iterable[str] = ()) -> tuple[str, str]:
    """The message without "except Ctrip and Agoda", and that part. `ways` are patterns of names."""
    spelt = (rf"(?<!\w){re.escape(plain(name))}(?!\w)" for name in names)
    name = "|".join([*sorted(spelt, key=len, reverse=True), *ways]) or "(?!)"
    opens, closes, gap = (
        common.patterns[cue].pattern for cue in ("without", "without_before", "among_names")
    )
    listed = rf"(?:(?:{gap}){{0,8}}?(?>{name})){{1,20}}+"
    ending = rf"(?:{gap}){{0,2}}(?:{closes})"
    part = re.compile(
        rf"(?:{opens}){listed}(?:{ending})?|(?={name}){listed}{ending}", re.IGNORECASE | re.ASCII
    )
    text = plain(message)
    return part.sub(" ", text), " ".join(found[0] for found in part.finditer(text))
