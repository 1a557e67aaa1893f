"""Reads from a first message the arguments that it gives beyond doubt, and what is left over."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

from counterfoil_skills import ReviewField, ReviewLine, Skill, Tool
from counterfoil_text import DateSpan, MoneySpan, NumberSpan, Span, fold, plain, read_spans
from counterfoil_text.normalize import BLANK, blank
from counterfoil_text.vocabulary import MAX_CHARACTERS, Vocabulary, terms_of
from orchestrator.agents.forms.actions import verbs_of
from orchestrator.agents.forms.fields import FormField, as_text, spoken
from orchestrator.agents.forms.labelled import labelled_in, without
from orchestrator.agents.forms.schemas import fields_of
from orchestrator.agents.forms.words import WORDS, synonyms_of
from orchestrator.agents.tool_choice import phrases_of

_CODE = re.compile(
    r"(?<![\w$/.-])(?P<prefix>[A-Za-z]+)(?=[\w/-]{0,40}\d)\w*(?:[/-]\w+)*(?![\w@])", re.ASCII
)
_WORD_BEFORE = re.compile(r"([a-z]+|\w\w)[ :#]*$")
_NAME = r"[A-Z][\w&'.-]*(?: (?:& )?[A-Z][\w&'.-]*)*"
_SENDER = re.compile(rf"\bfrom (?P<it>{_NAME})(?<!\.)", re.ASCII)
_NAME_WITHIN = re.compile(rf"(?<= ){_NAME}", re.ASCII)


class Prefill(NamedTuple):
    values: ReviewLine
    unread: list[str]


def prefill(message: str, tool: Tool[Any, Any], skill: Skill, today: date) -> Prefill:
    text, fields = plain(message), fields_of(tool)
    if len(text) > MAX_CHARACTERS:
        return Prefill({}, Vocabulary().unread(text))
    reader = _Reader(text, fields, today)
    reader.take_labelled()
    reader.take_code([phrase for each in skill.tools for phrase in each.examples])
    reader.take_days()
    reader.take_number()
    reader.take_choices()
    reader.take_sender()
    return Prefill(reader.values, vocabulary_of(tool, skill).unread(reader.rest))


def vocabulary_of(tool: Tool[Any, Any], skill: Skill) -> Vocabulary:
    """The words that describe a tool, without those that stand for an argument's value."""
    fields = fields_of(tool)
    phrases = [
        *phrases_of(tool),
        skill.label,
        skill.label.render("zh"),
        skill.name.replace("_", " "),
    ]
    if any(field.kind == "text" for field in fields):
        phrases = [_NAME_WITHIN.sub(" ", phrase) for phrase in phrases]
    values = [spoken(as_text(option)) for field in fields for option in field.options]
    values += [word for field in fields if field.kind == "boolean" for word in field.words]
    given = re.compile("|".join([r"[a-z\d-]*\d[a-z\d-]*", *(_whole(value) for value in values)]))
    known = [given.sub(" ", fold(plain(phrase))) for phrase in phrases]
    known += [label for field in fields if field.kind != "boolean" for label in field.labels]
    known += synonyms_of(term for phrase in known for term in terms_of(phrase))
    return Vocabulary(WORDS["grammar"]["filler"], *verbs_of(tool), texts=known)


class _Reader:
    """Takes a value only where one candidate meets one field."""

    def __init__(self, text: str, fields: Sequence[FormField], today: date) -> None:
        self.rest, self.fields, self.today = text, fields, today
        self.values: ReviewLine = {}

    def take_labelled(self) -> None:
        found = labelled_in(self.rest, self.fields, self.today, is_reply=False)
        names = [each.field.name for each in found]
        once = [each for each in found if names.count(each.field.name) == 1]
        self.values |= {x.field.name: x.field.read(x.value, self.today, "message") for x in once}
        self.rest = without(self.rest, once)

    def take_code(self, examples: Sequence[str]) -> None:
        """A code begins as one in the examples does, or follows the same word."""
        shown = [code for example in examples for code in _CODE.finditer(plain(example))]
        prefixes = {code["prefix"].lower(): code[0].isupper() for code in shown}
        leads = {_word_before(code) for code in shown if code.start()} - {None}
        codes = [
            code
            for code in _CODE.finditer(self.rest)
            if code["prefix"].lower() in prefixes or _word_before(code) in leads
        ]
        texts = self._open("text")
        fields = [field for field in texts if field.takes_code] or [f for f in texts if f.required]
        if len(codes) == 1 == len(fields):
            code = codes[0]
            value = code[0].upper() if prefixes.get(code["prefix"].lower()) else code[0]
            self._take(fields[0], value, *code.span())

    def take_days(self) -> None:
        spans, fields = [s for s in self._spans() if isinstance(s, DateSpan)], self._open("date")
        if len(spans) == 1 == len(fields) and fields[0].understands(spans[0].text, self.today):
            self._take(fields[0], spans[0].text, spans[0].start, spans[0].end)

    def take_number(self) -> None:
        """A bare number might be a code, or a condition, so it fills only what must be filled."""
        spans = list(self._spans())
        found: list[Span[Any]] = [span for span in spans if isinstance(span, MoneySpan)]
        fields = self._open("number")
        if not found:
            found = [s for s in spans if isinstance(s, NumberSpan) and s.text[0].isdigit()]
            codes = (field for field in self._open("text") if field.takes_code)
            fields = [f for f in (*self._open("integer", "number"), *codes) if f.required]
        if len(found) == 1 == len(fields):
            span, field = found[0], fields[0]
            if field.kind == "text" or field.understands(span.text, self.today):
                self._take(field, span.text, span.start, span.end)

    def take_choices(self) -> None:
        for field in self._open("choice"):
            options = [spoken(option) for option in field.options if isinstance(option, str)]
            pattern = "|".join(_whole(option) for option in options if len(option) > 1) or "(?!)"
            if len(found := list(re.finditer(pattern, fold(self.rest).replace("_", " ")))) == 1:
                self._take(field, found[0][0], *found[0].span())

    def take_sender(self) -> None:
        """The name after "from" is the vendor's."""
        vendor = synonyms_of(["vendor"])
        fields = [f for f in self._open("text") if vendor & set(f.words) and not f.takes_code]
        if len(found := list(_SENDER.finditer(self.rest))) == 1 == len(fields):
            self._take(fields[0], found[0]["it"], *found[0].span())

    def _open(self, *kinds: str) -> list[FormField]:
        return [f for f in self.fields if f.kind in kinds and f.name not in self.values]

    def _spans(self) -> Iterator[Span[Any]]:
        return iter(read_spans(self.rest.replace(BLANK, ";"), self.today))

    def _take(self, field: FormField, typed: str, start: int, end: int) -> None:
        read: ReviewField = field.read(typed, self.today, "message")
        self.values[field.name] = read.model_copy(update={"said": self.rest[start:end]})
        self.rest = blank(self.rest, start, end)


def _word_before(code: re.Match[str]) -> str | None:
    word = _WORD_BEFORE.search(fold(code.string[: code.start()]))
    return word[1] if word else None


def _whole(words: str) -> str:
    return rf"(?<![a-z\d]){re.escape(words)}(?![a-z\d])" if words else "(?!)"
