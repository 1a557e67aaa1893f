"""The SOP's rule lines. One applies to a message that holds its values or is on its subject."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from counterfoil_contracts.supervisor_router.decisions import Basis
from counterfoil_text import plain, read_spans
from counterfoil_text.normalize import BLANK, blank
from counterfoil_text.vocabulary import Vocabulary, terms_of
from supervisor_router.engine.gate import was_asked
from supervisor_router.engine.keywords import alternatives_of, has_keywords, keywords_of
from supervisor_router.engine.matcher import Match, Matcher
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.engine.ruling import Force, Ruling
from supervisor_router.engine.text import clauses
from supervisor_router.engine.values import value_pattern, without_kinds
from supervisor_router.sop.rules import SopRule, without_codes

# Strengths, beside those of examples in precedents.py.
_BARE_VALUE, _NOTHING_ELSE, _HAS_VALUE, _HAS_KEYWORDS, _ON_SUBJECT = 0.88, 0.7, 0.58, 0.45, 0.3
# Thresholds on how far a message is nearer to a rule's subject than to another agent's card.
_LEADS = {Force.DECIDES: 0.22, Force.SUGGESTS: 0.15, Force.HINTS: -0.05}
_BEHIND = -0.25
_RELATED, _ALIKE = 0.4, 0.55
_SHARED_WORDS = 0.5
_TO_LEAVE = 0.1
_CLAUSE_BYTES, _SMALL_WORD_BYTES = 15, 4
_ANY_DAY = date(2000, 1, 1)  # dates are only found, not read


class _Message(NamedTuple):
    request: RoutingRequest
    text: str
    match: Match
    previous: str | None
    stays: bool
    match_of: Callable[[str], Match]
    """Cached, since many rules may ask for the same part of the message."""


class Rule:
    def __init__(self, rule: SopRule, target: str, matcher: Matcher) -> None:
        self._rule, self._target, self._matcher = rule, target, matcher
        self._basis = Basis(
            kind="sop_rule", example=rule.condition, scene=rule.scene, line=rule.line
        )
        self._values = value_pattern(rule.subject, rule.samples)
        self._keywords = alternatives_of(rule.subject)
        self._beside_value = _beside_value(rule)
        self._foreign = _foreign_samples(rule, target, matcher)
        self._words = Vocabulary(texts=[rule.subject])
        # The matcher takes all codes for alike, which only a sample should be.
        subject = rule.subject if rule.samples else without_codes(rule.subject)
        parts = (part for part in clauses(subject) if len(part.encode()) >= _CLAUSE_BYTES)
        self._subjects = [matcher.match(text) for text in dict.fromkeys((subject, *parts))]

    def on(self, message: _Message) -> Ruling | None:
        if self._rule.opening_only and message.request.history:
            return None
        text = message.text
        found = self._values.findall(text) if self._values else []
        if self._values and found:
            ruling = self._by_value(message, rest=self._values.sub(BLANK, text))
            if ruling and (most := self._most_force(text, found)) < ruling.force:
                return self._by_keywords(text) or ruling._replace(force=most)
            if ruling:
                return ruling
        if self._values and self._rule.reach == "alone":
            return None
        return self._by_keywords(text) or self._by_meaning(message.match, message.stays)

    def _by_value(self, message: _Message, rest: str) -> Ruling | None:
        """`rest` is the message without the rule's values."""
        reach, previous = self._rule.reach, message.previous
        if not self._words.unread(_without_times(rest)):
            strength = _BARE_VALUE if reach == "alone" else _NOTHING_ELSE
            if previous and self._is_awaited(message.request, previous):
                return Ruling(previous, Basis(kind="history"), Force.DECIDES, strength)
            return self._ruling(Force.DECIDES, strength)
        if reach == "anywhere" or has_keywords(message.text, self._beside_value):
            return self._ruling(Force.DECIDES, _HAS_VALUE)
        if reach == "subject" and self._rule.samples and not message.stays:
            lead = self._lead(message.match_of(rest.replace(BLANK, " ")))
            return self._ruling(Force.DECIDES if lead >= _BEHIND else Force.SUGGESTS, _HAS_VALUE)
        return None

    def _most_force(self, text: str, values: Sequence[str]) -> Force:
        """A value settles less where it is only a part of what the rule asks for."""
        if self._beside_value and not has_keywords(text, self._beside_value):
            return Force.HINTS if self._rule.is_compound else Force.SUGGESTS
        if all(value.casefold().removesuffix("s") in self._foreign for value in values):
            return Force.SUGGESTS
        return Force.DECIDES

    def _by_keywords(self, text: str) -> Ruling | None:
        for keywords in self._keywords:
            if has_keywords(text, keywords):  # the rule with the most is the most specific
                return self._ruling(Force.DECIDES, _HAS_KEYWORDS + len(keywords) / 100)
        return None

    def _by_meaning(self, match: Match, stays: bool) -> Ruling | None:
        likeness = max(_likeness(match, subject) for subject in self._subjects)
        if likeness < _RELATED:
            return None
        lead = self._lead(match) - stays * _TO_LEAVE
        force = next((force for force, least in _LEADS.items() if lead >= least), None)
        if force and likeness < _ALIKE:
            force = Force.HINTS
        if force and self._rule.samples:  # the message lacks them, and may only resemble them
            force = min(force, Force.SUGGESTS)
        return self._ruling(force, _ON_SUBJECT + lead / 4) if force else None

    def _ruling(self, force: Force, strength: float) -> Ruling:
        return Ruling(self._target, self._basis, force, strength)

    def _lead(self, match: Match) -> float:
        """How much more a message is like the subject than like another agent's card."""
        subject = max(self._subjects, key=lambda subject: _likeness(match, subject))
        rival = self._matcher.nearest_rival(match, self._target)
        drift = self._matcher.drift(subject, match, self._target)
        return _likeness(match, subject) - rival - drift / 2

    def _is_awaited(self, request: RoutingRequest, previous: str) -> bool:
        """Whether the previous agent has asked for such a value, or is the one that takes it."""
        agents, scores = self._matcher.agents, self._subjects[0].scores
        if previous not in agents:
            return False
        named = terms_of(self._rule.subject) & terms_of(request.last_said("assistant") or "")
        is_named = any(len(term.encode()) > _SMALL_WORD_BYTES for term in named)
        return (is_named and was_asked(request)) or agents[scores.argmax()] == previous


class Rules:
    def __init__(
        self, rules: Sequence[SopRule], targets: Mapping[str, str], matcher: Matcher
    ) -> None:
        """`targets` has the agents and outcomes by their case-folded names."""
        self._matcher = matcher
        self._rules = [
            Rule(rule, target, matcher)
            for rule in rules
            if (target := targets.get(rule.agent.casefold())) and not rule.needs_model
        ]

    def rulings(
        self, request: RoutingRequest, match: Match, previous: str | None, stays: bool
    ) -> Iterator[Ruling]:
        text, match_of = plain(request.query), cache(self._matcher.match)
        message = _Message(request, text, match, previous, stays, match_of)
        return filter(None, (rule.on(message) for rule in self._rules))


def _beside_value(rule: SopRule) -> list[str]:
    """What a rule asks for besides a kind of value: "delay" in "a flight number with a delay"."""
    rest = without_kinds(rule.subject)
    if rest == rule.subject or rule.reach == "alone":
        return []
    return [word for word in keywords_of(rest) if word not in map(str.casefold, rule.samples)]


def _foreign_samples(rule: SopRule, target: str, matcher: Matcher) -> set[str]:
    """The loose samples that describe another agent, as "hotel" in "complaints (hotel, car)"."""
    if not rule.loose_samples:
        return set()
    others = (e.text for e in matcher.examples if e.kind == "clause" and e.agent != target)
    described = "\n".join(others)
    samples = (sample.casefold().removesuffix("s") for sample in rule.loose_samples)
    return {sample for sample in samples if has_keywords(described, sample.split())}


def _likeness(match: Match, subject: Match) -> float:
    ours, theirs = match.features, subject.features
    return ours.meaning(theirs) + _SHARED_WORDS * ours.wording(theirs)


@lru_cache(maxsize=16)
def _without_times(text: str) -> str:
    """A flight number with its day and time is still a bare flight number."""
    for span in read_spans(text, _ANY_DAY):
        if span.kind in ("date", "time"):
            text = blank(text, span.start, span.end)
    return re.sub(r"\b(?:at|on)\b", BLANK, text)
