"""Divides a message into terms: spans that named rules claim, and the words that none does."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

from counterfoil_text import fold, plain
from counterfoil_text.data_files import toml_file
from counterfoil_text.numerals import integer

_MARK = "¤"
_EDGE = r"(?!(?<=[a-z])[a-z\d]|(?<=\d)\d|(?<=n)'t)"
_COUNT = r"\d\d?|two|three|four|five|six|seven|eight|nine|ten|twenty|[两二三四五六七八九十]{1,2}"
_END = r"[_,.;?!。]*$"
_UNKNOWN = re.compile(r"[\w£$€¥<>=≤≥≠]+(?:[-.' ][\w£$€¥]+)*")


@dataclass(frozen=True)
class Term:
    kind: str
    name: str
    text: str = ""
    number: int | None = None


class Claim(NamedTuple):
    start: int
    end: int
    term: Term


@dataclass(frozen=True)
class Rule:
    kind: str
    name: str
    patterns: tuple[re.Pattern[str], ...]

    @classmethod
    def of(cls, kind: str, name: str, entries: str) -> Self:
        """From a word list. A pattern stands alone, or its match could hide a longer one."""
        listed = entries.replace("$count", _COUNT).replace("$end", _END).split()
        words = sorted((e for e in listed if re.fullmatch(r"\w+", e)), key=len, reverse=True)
        patterns = ["|".join(words), *(entry for entry in listed if entry not in words)]
        return cls(kind, name, tuple(_whole(each.replace("_", " ")) for each in patterns if each))

    @classmethod
    def literal(cls, kind: str, name: str, spellings: Iterable[str]) -> Self:
        return cls(kind, name, tuple(_whole(re.escape(each)) for each in spellings if each))

    def claims(self, text: str) -> Iterator[Claim]:
        for pattern in self.patterns:
            for match in pattern.finditer(text):
                number = integer(count) if (count := match.groupdict().get("n")) else None
                yield Claim(*match.span(), Term(self.kind, self.name, match[0], number))

    def is_in(self, text: str) -> bool:
        return any(self.claims(text))


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{_EDGE}(?:{pattern}){_EDGE}", re.ASCII)


@cache
def rules_in(file: str) -> tuple[Rule, ...]:
    kinds = toml_file("skills.hotel.questions", f"{file}.toml")
    return tuple(Rule.of(kind, *rule) for kind, rules in kinds.items() for rule in rules.items())


def rule(kind: str, name: str) -> Rule:
    return next(each for each in rules_in("terms") if (each.kind, each.name) == (kind, name))


def folded(text: str) -> str:
    return fold(plain(text)).replace(_MARK, " ").replace("\n", " ")


def respelt(text: str) -> str:
    """With its dates in the words that the date reader knows: "STLY" is "same time last year"."""
    for each in rules_in("spellings"):
        for pattern in each.patterns:
            text = pattern.sub(each.name, text)
    return text


@dataclass(frozen=True)
class Wording:
    """A message while it is read. `text` has a mark in place of each of the `claimed` terms."""

    text: str
    claimed: tuple[Term, ...] = ()

    def __add__(self, other: Self) -> Self:
        return type(self)(f"{self.text} , {other.text}", self.claimed + other.claimed)

    def claim(self, claims: Iterable[Claim]) -> Self:
        """Of two claims that overlap, the longer wins, and then the earlier of `claims`."""
        places = (place for place, character in enumerate(self.text) if character == _MARK)
        won = [Claim(at, at + 1, term) for at, term in zip(places, self.claimed, strict=True)]
        taken = {claim.start for claim in won}
        for claim in sorted(claims, key=lambda claim: claim.start - claim.end):
            if taken.isdisjoint(span := range(claim.start, claim.end)):
                taken.update(span)
                won.append(claim)
        won.sort(key=lambda claim: claim.start)
        text = self.text
        for claim in reversed(won):
            text = text[: claim.start] + _MARK + text[claim.end :]
        return replace(self, text=text, claimed=tuple(claim.term for claim in won))

    def apply(self, rules: Iterable[Rule]) -> Self:
        return self.claim(claim for each in rules for claim in each.claims(self.text))

    def terms(self, *, first: Iterable[Rule] = (), names: Iterable[Rule] = ()) -> list[Term]:
        """All of the message in order. What no rule claims is of the kind `unknown`.

        Among equally long matches, `first` wins. A hotel's own `names` win only over what can't be
        told, so that BAR can be a rate code while a company called Total is still a total.
        """
        understood = [each for each in rules_in("terms") if each.kind != "cannot"]
        cannot = [each for each in rules_in("terms") if each.kind == "cannot"]
        read = self.apply([*first, *understood, *rules_in("filler"), *names, *cannot])
        return [*read.apply([Rule("unknown", "", (_UNKNOWN,))]).claimed]


def names_of(terms: Iterable[Term], kind: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term.name for term in terms if term.kind == kind))


def excluded(terms: list[Term], kinds: Iterable[str]) -> tuple[set[int], set[int]]:
    """The places of the terms of `kinds` that are left out, and of the negations that say so.

    A negation reaches one list: "without Ctrip and Agoda", but not "without Ctrip for STE".
    """
    kinds, items, negations = set(kinds), set[int](), set[int]()
    for place, term in enumerate(terms):
        if term.kind == "negation":
            ahead = range(place + 1, len(terms)) if term.name == "before" else range(place)[::-1]
            if listed := [*_list_along(terms, ahead, kinds)]:
                items.update(listed)
                negations.add(place)
    return items, negations


def _list_along(terms: list[Term], places: range, kinds: set[str]) -> Iterator[int]:
    linked, last = True, None
    for place in places:
        kind = terms[place].kind
        if kind in kinds and (linked or last in (place - 1, place + 1)):
            yield place
            linked, last = False, place
        elif kind == "link" and last is not None:
            linked = True
        elif kind not in ("filler", "by"):
            return
