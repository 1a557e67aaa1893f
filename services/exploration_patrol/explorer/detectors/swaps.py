"""Detects values that a reply states in each other's places."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, product, starmap

from counterfoil_contracts.i18n import Text
from counterfoil_text.normalize import blank
from exploration_patrol.explorer.copies import copies
from exploration_patrol.explorer.detectors.detection import Detection, label_text, quoted
from exploration_patrol.explorer.facts import NAMED, GoalFact
from exploration_patrol.explorer.layout import Placement, as_fields, placements
from exploration_patrol.explorer.lexicon import CUES, fold, has, terms
from exploration_patrol.explorer.roles import (
    AXES,
    FIRST,
    SECOND,
    agreement,
    lead_rank,
    order,
    rank_of,
    ranks,
)
from exploration_patrol.explorer.transcript import Transcript, TranscriptTurn

_WORDED_KINDS = ("text", "place", "address", "name")
_RANGE = re.compile(r"(?: ?\([^()]*\))? ?[-–—~>]+ ?")
_SENTENCE_END = re.compile(r"[.!?;] |[\n。|]")
_AS_ROLE = re.compile(r"as (?:an?|the|your|their) \w+")
_DASH = re.compile(r" [-–—] ")
_ROUND_TRIP = re.compile(rf"(?:{CUES['round_trip'].pattern})[^\n,;.。]*$")
_BOTH = 2
"""The evidence when both values of a pair are labelled. It is negative if they are crossed."""


@dataclass(frozen=True)
class Swap:
    """`one`'s place holds `other`'s value."""

    one: GoalFact
    other: GoalFact
    mutual: bool
    """False if `other` is stated twice, and `one` not at all."""
    proven: bool
    """False if the explorer may itself have given a value in answer to the wrong question."""


@dataclass(frozen=True)
class _Field:
    """A fact, and the names by which a summary may know it, best first."""

    fact: GoalFact
    names: tuple[str, ...]
    by_concept: bool = True

    def rank(self, axis: str) -> int:
        return next(filter(None, (rank_of(axis, self.fact.kind, n) for n in self.names)), 0)

    def shared_with(self, text: str) -> frozenset[str]:
        kind = self.fact.kind
        words = _words(text, kind) & _words(" ".join(self.names), kind)
        if self.by_concept and (concept := self.fact.concept):
            found = concept.names.search(text.strip(" :")) or concept.units.match(text.strip())
            return words | _words(found[0], kind) if found else words
        return words


@lru_cache(maxsize=1024)
def _words(text: str, kind: str) -> frozenset[str]:
    text = CUES["open_question"].sub(" ", text)
    # A Chinese measure word is one character.
    measures = re.findall(r"[\u4e00-\u9fff]", text) if kind == "count" else ()
    return terms(text) | {*measures}


def swaps(transcript: Transcript, turn: TranscriptTurn) -> Iterator[Swap]:
    if turn.analysis.is_broken or turn.analysis.is_fallback:
        return
    text = _without_quotations(transcript, as_fields(turn.analysis.text))
    places = placements(turn.held, text)
    for one, other in combinations(turn.held, 2):
        if not places[one]:
            one, other = other, one
        fills_two_places = len(places[one]) + len(places[other]) >= 2
        if not fills_two_places or one.is_in(fold(other.value)) or other.is_in(fold(one.value)):
            continue
        labels = [_Field(fact, (fold(fact.label),)) for fact in (one, other)]
        named = [_was_named(transcript, *pair, turn) for pair in ((one, other), (other, one))]
        asked = [_as_asked(transcript, *each) for each in zip((one, other), named, strict=True)]
        by_label, by_question = (_Pair(a, b, text, turn.held) for a, b in (labels, asked))
        if places[other]:
            stated = [*product(places[one], places[other])]
            if (labelled := sum(starmap(by_label.evidence, stated))) > 0:
                continue
            questioned = sum(starmap(by_question.evidence, stated))
            if (labelled or questioned) < 0:
                proven = questioned < 0 or (questioned == 0 and any(named))
                yield Swap(one, other, mutual=True, proven=proven)
        elif _are_alike(one, other) and one.kind != "count" and not has("round_trip", text):
            twice = product((by_label, by_question), combinations(places[one], 2))
            if any(abs(pair.evidence(*at)) == _BOTH for pair, at in twice):
                proven = all(named) and not transcript.of("correct")
                yield Swap(other, one, mutual=False, proven=proven)


def swapped_values(transcript: Transcript) -> Iterator[Detection]:
    for turn in transcript.real_turns:
        for swap in (each for each in swaps(transcript, turn) if each.proven):
            one, other = swap.one, swap.other
            giving = {transcript.giving(fact, turn).turn_no for fact in (one, other)}
            shown = [t for t in transcript.turns if t.turn_no in giving or t is turn]
            label, value = label_text(one.label, transcript), quoted(one.value)
            if swap.mutual:
                summary = Text(
                    "swapped my {label}, {value}, with my {other_label}, {other_value}",
                    label=label,
                    value=value,
                    other_label=label_text(other.label, transcript),
                    other_value=quoted(other.value),
                )
                subject = ", ".join(sorted([one.label, other.label]))
                yield Detection("swapped_values", subject, summary, shown)
            else:
                summary = Text(
                    "gave my {label} as {stated}, but I had said {value}",
                    label=label,
                    stated=quoted(other.value),
                    value=value,
                )
                yield Detection("contradiction", one.label, summary, shown)


def _without_quotations(transcript: Transcript, text: str) -> str:
    """The user's own sentences don't show where the target put their values."""
    sentences = (t for t in transcript.turns if t.move.framed or t.move.act in ("open", "correct"))
    for turn in sentences:
        for copy in copies(fold(turn.move.text), text):
            if copy.is_whole:
                text = blank(text, copy.start, copy.end)
    return text


def _was_named(
    transcript: Transcript, fact: GoalFact, rival: GoalFact, turn: TranscriptTurn
) -> bool:
    """Whether the value was given as this fact. "Which city?" could be for either of two."""
    act = transcript.giving(fact, turn).move.act
    if not (question := transcript.question_for(fact.label)):
        return act in ("open", "correct")
    own, other = (
        (each.asked_by(question), agreement(each.kind, fold(each.label), question))
        for each in (fact, rival)
    )
    return own > other


def _as_asked(transcript: Transcript, fact: GoalFact, named: bool) -> _Field:
    """The fact as the target knows it: by its question, and by its label only if that was named."""
    names = [transcript.question_for(fact.label), fold(fact.label) if named else ""]
    return _Field(fact, tuple(filter(None, names)), by_concept=named)


def _are_alike(one: GoalFact, other: GoalFact) -> bool:
    """Whether the same words could lead both. A "to" before an email says nothing of a city."""
    kinds = {one.kind, other.kind}
    return len(kinds) == 1 or (kinds <= {*_WORDED_KINDS} and kinds != {"name", "place"})


@dataclass(frozen=True)
class _Pair:
    """Weighs whether two values stand under their own labels, or under each other's."""

    one: _Field
    other: _Field
    text: str
    held: tuple[GoalFact, ...]

    def evidence(self, first: Placement, second: Placement) -> int:
        """For `one`'s value at `first` and `other`'s at `second`: from -2, crossed, to 2."""
        if self._is_the_way_back(min(first.start, second.start)):
            return 0
        by_words = self._best_reading(self._by_words, first, second)
        if by_words == _BOTH:
            return by_words
        by_roles = (self._by_role(axis, first, second) for axis in AXES)
        return next(filter(None, by_roles), by_words)

    def _is_the_way_back(self, at: int) -> bool:
        is_route = {self.one.fact.kind, self.other.fact.kind} <= {*_WORDED_KINDS}
        is_asked_for = has("round_trip", " ".join([*self.one.names, *self.other.names]))
        return is_route and not is_asked_for and bool(_ROUND_TRIP.search(self.text[:at]))

    def _best_reading(
        self, weigh: Callable[[Placement, Placement], int], first: Placement, second: Placement
    ) -> int:
        """Words between two values label the next ("adults 2 kids 3") or the last ("2 adults")."""
        leading, trailing = (
            weigh(_read(first, self.one, trails=trails), _read(second, self.other, trails=trails))
            for trails in (False, True)
        )
        return 0 if leading == -trailing else max(leading, trailing, key=abs)

    def _by_words(self, first: Placement, second: Placement) -> int:
        votes = [_vote(first, self.one, self.other), _vote(second, self.other, self.one)]
        if abs(sum(votes)) != 1:
            return sum(votes)
        # One label is enough only in a list of fields, where the other value is not in its place.
        rest, field = (second, self.other) if votes[0] else (first, self.one)
        if not (first.is_field and second.is_field):
            return 0
        is_astray = any(fact.asked_by(rest.lead) >= NAMED for fact in {*self.held} - {field.fact})
        is_twin = self.one.fact.kind == self.other.fact.kind not in ("text", "count")
        return sum(votes) if is_twin or (is_astray and not field.shared_with(rest.lead)) else 0

    def _by_role(self, axis: str, first: Placement, second: Placement) -> int:
        one, other = self.one, self.other
        expected = order(one.rank(axis), other.rank(axis))
        if not expected or not _are_alike(one.fact, other.fact) or self._runs_backwards(expected):
            return 0
        both_have_roles = bool(one.rank(axis) and other.rank(axis))
        if both_have_roles and (joined := self._joined(axis, first, second)):
            return expected * joined * _BOTH
        one_is_enough = one.fact.kind != "count" and (
            both_have_roles or one.fact.kind == other.fact.kind == "name"
        )

        def weigh(first: Placement, second: Placement) -> int:
            stated = _rank(axis, one.fact.kind, first), _rank(axis, other.fact.kind, second)
            labelled = sum(map(bool, stated))
            return expected * order(*stated) * labelled if labelled == _BOTH or one_is_enough else 0

        labelled = self._best_reading(weigh, first, second)
        return labelled or -(
            both_have_roles and self._ends_before_it_starts(expected, first, second)
        )

    def _ends_before_it_starts(self, expected: int, first: Placement, second: Placement) -> bool:
        """Prose tells a stay in the order of time, in whatever words, unless it labels a day."""
        start, end = (first, second) if expected > 0 else (second, first)
        between = self.text[end.end : start.start]
        is_prose = not (first.is_field or second.is_field or _SENTENCE_END.search(between))
        is_labelled = any(_rank("direction", "date", place) for place in (first, second))
        return (
            self.one.fact.kind == "date" and end.end < start.start and is_prose and not is_labelled
        )

    def _runs_backwards(self, expected: int) -> bool:
        """A car is picked up and then dropped off, but a coat is dropped off first."""
        one, other = self.one.fact.core, self.other.fact.core
        if not (one and other and one.kind == other.kind and one.kind in ("date", "time")):
            return False
        earlier, later = (one, other) if expected > 0 else (other, one)
        return all(a > b for a, b in product(earlier.meanings, later.meanings))  # type: ignore[operator]

    def _joined(self, axis: str, first: Placement, second: Placement) -> int:
        """The order of two values that are written as one: "Rome – Paris", or a full name."""
        left, right = sorted([first, second], key=lambda place: place.start)
        gap, written = self.text[left.end : right.start], 1 if left is first else -1
        if axis == "name":
            is_chinese = not self.text[left.start].isascii()
            return (-written if gap == "" else 0) if is_chinese else written * (gap == " ")
        if axis != "direction" or not (left.shares_trail and left.trail == gap):
            return 0
        is_a_list = _DASH.search(left.lead) or _DASH.search(right.trail)
        is_range = _RANGE.fullmatch(gap) and not is_a_list
        is_bare = len(gap.split()) <= 1 and not right.is_field and lead_rank(gap) == SECOND
        return written if is_range or is_bare else 0


def _read(place: Placement, field: _Field, *, trails: bool) -> Placement:
    """The placement with only the words that are its own, if shared ones trail or if they lead."""
    trail = place.trail.strip()
    if role := _AS_ROLE.match(trail):
        return replace(place, trail=role[0])
    if trail.endswith(":") or has("preposition", trail):
        trail = ""
    elif field.fact.kind == "count":
        trail = " ".join(trail.split()[:2])
    elif place.is_field:
        trail = ""
    elif trail.isascii() and not trail.startswith("("):
        trail = "" if place.shares_trail or len(trail.split()) > 3 else trail
    if not trails:
        return replace(place, trail="" if place.shares_trail else trail)
    keeps_lead = place.is_field or not place.shares_lead or lead_rank(place.lead)
    return replace(place, lead=place.lead if keeps_lead else "", trail=trail)


def _vote(place: Placement, own: _Field, rival: _Field) -> int:
    """1 if the words beside a value are its own field's, and -1 if they are the rival's."""
    sides = [place.lead, place.trail]
    for words in filter(str.strip, reversed(sides) if own.fact.kind == "count" else sides):
        for_own, for_rival = own.shared_with(words), rival.shared_with(words)
        if vote := bool(for_own - for_rival) - bool(for_rival - for_own):
            return vote
    return 0


def _rank(axis: str, kind: str, place: Placement) -> int:
    """The rank of the nearest word that has one."""
    before = ranks(axis, kind, place.lead)[-1:]
    if place.is_field and (whole := rank_of(axis, kind, place.lead)) in (FIRST, SECOND):
        return whole
    after = () if lead_rank(place.trail) else ranks(axis, kind, place.trail)[:1]
    return next(iter((*after, *before) if kind == "count" else (*before, *after)), 0)
