"""Finds the hotels that a message names, by their codes and by the names in their profiles."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_contracts.i18n import Text
from counterfoil_text import plain
from counterfoil_text.cues import common
from counterfoil_text.dates.grammar import GRAMMAR
from skills.hotel.questions.terms import Claim, Term, Wording, excluded, folded

_MONTH = re.compile(GRAMMAR["pieces"]["month"], re.IGNORECASE)
_KIND_OF_NAME = re.compile(r"^the |(?:大?酒店|门店|分?店| hotel)$")


def with_hotels(message: str, hotels: Sequence[KnownProperty]) -> Wording:
    typed, wording = plain(message), Wording(folded(message))
    named = [claim for hotel in hotels for claim in _uses(hotel, wording.text, typed)]
    sharing: dict[tuple[int, int], list[str]] = {}
    for claim in named:
        sharing.setdefault(claim[:2], []).append(claim.term.name)
    # A name that two hotels share names neither.
    return wording.claim(claim for claim in named if len(set(sharing[claim[:2]])) == 1)


def chosen_hotels(terms: list[Term], hotels: Sequence[KnownProperty]) -> tuple[str, ...]:
    """Those that are named, or else all that are not left out. Empty if none is mentioned."""
    places, _ = excluded(terms, ["hotel"])
    left_out = {terms[place].name for place in places}
    named = [term.name for term in terms if term.kind == "hotel" and term.name not in left_out]
    if named or not left_out:
        return tuple(dict.fromkeys(named))
    return tuple(hotel.property for hotel in hotels if hotel.property not in left_out)


def month_or_hotel(message: str, hotels: Sequence[KnownProperty]) -> Text | None:
    """The question to ask if a hotel such as MAR stands beside a number, as in "MAR 2025"."""
    for code in (hotel.property for hotel in hotels if _MONTH.fullmatch(hotel.property)):
        beside = rf"\d[ -]?{code}\b(?!-\d)|(?<!\d-)\b{code}[ -]?\d++(?![年月/.-])"
        if re.search(beside, plain(message), re.ASCII):
            return Text(
                "{code} could be the property or a part of the date. Write the date without "
                "it, as in: revenue for {code} on 5 March.",
                code=code,
            )
    return None


def _uses(hotel: KnownProperty, text: str, typed: str) -> Iterator[Claim]:
    term = Term("hotel", hotel.property)
    names = [folded(name) for name in hotel.names]
    spellings = {
        *map(re.escape, filter(None, (*names, *(_KIND_OF_NAME.sub("", name) for name in names)))),
        # HOTEL2 may be typed "hotel 2", unless the 2 begins a date.
        re.sub(r"(?<=[a-z])(?=\d+$)", rf"(?: (?!\\d+ (?:{_MONTH.pattern})))?", _code(hotel)),
    }
    needs_capitals = _MONTH.fullmatch(hotel.property) or common("everyday", hotel.property)
    for spelling in spellings:
        whole = rf"(?<![a-z\d])(?<!\d-)(?:{spelling})(?![a-z]|(?<=\d)\d|(?<=[a-z])\d++(?![年月]))"
        is_code = spelling == _code(hotel)
        for use in re.finditer(whole if spelling.isascii() else spelling, text):
            if not (is_code and needs_capitals) or typed[slice(*use.span())] == hotel.property:
                yield Claim(*use.span(), replace(term, text=use[0]))


def _code(hotel: KnownProperty) -> str:
    return re.escape(folded(hotel.property))
