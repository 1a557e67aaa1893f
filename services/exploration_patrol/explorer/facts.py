"""A goal's facts: what kind of value each is, and whether a text asks for it or repeats it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap
from typing import Self

from counterfoil_contracts.exploration_patrol.seeds import Goal
from counterfoil_contracts.i18n import Language
from exploration_patrol.explorer.copies import word_count
from exploration_patrol.explorer.lexicon import KINDS, any_of, data, find, fold, has, terms
from exploration_patrol.explorer.mentions import ValueMention, alphanumeric, mentions

NAMED, HINTED = 3.0, 1.0
"""How surely a question is about a fact: it names the fact, or only its kind."""

PLACES = any_of(map(fold, KINDS["places"]["en"] + KINDS["places"]["zh"]))
_HINTS = {kind: any_of(patterns) for kind, patterns in KINDS["hints"].items()}
_KIND_OF_MENTION = {"weekday": "date", "day": "date", "money": "amount", "number": "count"}
_MIXED = re.compile(r"(?=.*\d.*\d)\w?[a-z][a-z0-9-]{4,}")
_MEASURED = {"date", "time", "amount", "count"}
_SENTENCE_WORDS = 5


@dataclass(frozen=True, eq=False)
class Concept:
    """Something that task bots commonly ask for. concepts.toml explains the fields."""

    name: str
    kind: str
    names: re.Pattern[str]
    units: re.Pattern[str]
    before: re.Pattern[str]
    sample: dict[Language, str]
    general: bool


CONCEPTS = [
    Concept(
        name,
        entry["kind"],
        any_of(entry.get("names", ())),
        any_of(entry.get("units", ())),
        any_of(entry.get("before", ())),
        entry.get("sample", {}),
        entry.get("general", False),
    )
    for name, entry in data("concepts").items()
]


@dataclass(frozen=True)
class GoalFact:
    label: str
    value: str
    concept: Concept | None
    kind: str
    made_up: bool = False
    """The explorer invented the value, so a target may reasonably reject it."""

    @classmethod
    def of(cls, label: str, value: str) -> Self:
        label = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", label)
        shape = _shape(fold(value))
        named = [concept for concept in CONCEPTS if concept.names.search(fold(label))]
        if not named and has("person", f"{fold(label)}={value}"):
            named = [concept for concept in CONCEPTS if concept.kind == "name"]
        concept = next((concept for concept in named if _fits(concept.kind, shape)), None)
        return cls(label, value, concept, concept.kind if concept else shape)

    def with_value(self, value: str) -> Self:
        return replace(self, value=value, made_up=True)

    @property
    def is_sample(self) -> bool:
        return self.made_up and self.concept is not None and self.label == self.concept.name

    @property
    def is_address(self) -> bool:
        return self.kind == "address" or has("street", fold(self.value))

    @property
    def is_free_text(self) -> bool:
        """Whether a target may keep the answer as it was typed, as it would a note or a reason."""
        if self.kind != "text":
            return self.is_address
        is_long = word_count(self.value) >= _SENTENCE_WORDS
        return self.is_address or is_long or has("free_text", fold(self.label))

    def excludes(self, other: Self) -> bool:
        """Whether a question that names this fact is therefore not for the other."""
        if self.kind != other.kind or self.concept == other.concept:
            return False
        general = self.concept is not None and self.concept.general
        return not self.is_sample or (other.concept is not None and not general)

    @cached_property
    def core(self) -> ValueMention | None:
        """The date, time or number in the value, which a target may write in its own way."""
        kinds = {self.kind, "count"} if self.kind == "amount" else {self.kind}
        found = mentions(fold(self.value)) if self.kind in _MEASURED else ()
        return next((m for m in found if _KIND_OF_MENTION.get(m.kind, m.kind) in kinds), None)

    def is_meant_by(self, mention: ValueMention) -> bool:
        if self.core is None:
            return False
        kinds = ("money", "number") if self.kind == "amount" else (self.core.kind,)
        return mention.kind in kinds and not mention.meanings.isdisjoint(self.core.meanings)

    def is_in(self, text: str) -> bool:
        if self.core:
            return any(map(self.is_meant_by, mentions(text)))
        if self.kind in ("phone", "code") and len(bare := alphanumeric(fold(self.value))) >= 5:
            return bare in alphanumeric(text)
        return find(self.value, text) is not None

    def asked_by(self, question: str) -> float:
        if find(self.label, question) and terms(self.label):
            return NAMED + 1
        if self.concept and self.concept.names.search(question):
            return NAMED
        shared = len(terms(self.label) & terms(question)) / max(len(terms(self.label)), 1)
        hinted = self.kind in _HINTS and _HINTS[self.kind].search(question)
        return (HINTED if hinted else 0) + (HINTED + shared if shared > 0.3 else 0)


def facts_of(goal: Goal) -> dict[str, GoalFact]:
    return {fact.label: fact for fact in starmap(GoalFact.of, goal.facts.items())}


def expected_of(goal: Goal) -> str:
    """The goal's expected phrases. Varying a value in them would make the goal unreachable."""
    return fold("\n".join([*goal.success, *goal.must_say]))


def samples(language: Language, besides: list[GoalFact]) -> list[GoalFact]:
    """Stock answers to common questions for which the goal has no fact."""
    known = [fact.concept for fact in besides]
    return [
        GoalFact(concept.name, concept.sample[language], concept, concept.kind, made_up=True)
        for concept in CONCEPTS
        if concept.sample and concept not in known
    ]


def _fits(kind: str, shape: str) -> bool:
    """The value outranks the label: a "time" of "tomorrow" is a date."""
    return kind == shape or (kind, shape) == ("amount", "count") or not {kind, shape} <= _MEASURED


def _shape(value: str) -> str:
    if PLACES.fullmatch(value):
        return "place"
    if has("street", value):
        return "address"
    found = mentions(value)
    if _MIXED.fullmatch(value) and all(mention.kind in ("number", "code") for mention in found):
        return "code"
    if not found or sum(len(mention.text) for mention in found) * 3 < len(value.split()[0]):
        return "text"
    first = found[0]
    if first.kind == "number":
        if first.start > 0 or len(value.split()) > 2:
            return "text"
        return "code" if len(first.text) > 4 and first.text.isdigit() else "count"
    return _KIND_OF_MENTION.get(first.kind, first.kind)
