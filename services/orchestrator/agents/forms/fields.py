"""A field of a form, and the value that a person's text gives it."""

import json
import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from pydantic import JsonValue
from pydantic_core import from_json

from counterfoil_contracts.i18n import LANGUAGES, Text
from counterfoil_contracts.models import Model
from counterfoil_skills import ReviewField
from counterfoil_text import (
    DateSpan,
    MoneySpan,
    NumberSpan,
    ReadingPolicy,
    Span,
    fold,
    plain,
    read_spans,
)
from counterfoil_text.currencies import CURRENCY, currencies_of
from orchestrator.agents.forms.words import GRAMMAR, WORDS

Kind = Literal["text", "integer", "number", "boolean", "date", "choice", "list", "json"]

_PLAIN_NUMBER = re.compile(r"-?\d{1,18}(\.\d{1,18})?")
_READ_CHARACTERS = 100  # a longer text is no date and no number


class FormField(Model):
    name: str
    label: Text
    kind: Kind
    required: bool
    hint: Text | None = None
    default: str | None = None
    options: tuple[JsonValue, ...] = ()
    exact: bool = False
    """Whether the tool takes a number as text, which keeps every digit of it."""

    @property
    def words(self) -> list[str]:
        """The words of its name."""
        return re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name).lower())

    @property
    def labels(self) -> set[str]:
        """Its name and its label in each language, folded."""
        labels = (self.label.render(language) for language in LANGUAGES)
        return {fold(plain(label)) for label in (self.name, " ".join(self.words), *labels)} - {""}

    @property
    def takes_code(self) -> bool:
        return self.kind in ("text", "integer") and self._has_word("code", self.words[-1:])

    @property
    def takes_currency(self) -> bool:
        return self.words[-1:] == ["currency"]

    def read(self, typed: str, today: date, source: str) -> ReviewField:
        """Text that is no value of its kind stays as typed, for the tool's schema to refuse."""
        values = self._values_in(plain(typed), today) if len(typed) <= _READ_CHARACTERS else []
        if len(values) > 1:
            return ReviewField(source=source, said=typed, doubt="several", options=tuple(values))
        return ReviewField(value=values[0] if values else typed, source=source, said=typed)

    def understands(self, typed: str, today: date) -> bool:
        """Whether the text is a number, a date or a choice, as the field requires."""
        return len(typed) <= _READ_CHARACTERS and bool(self._values_in(plain(typed), today))

    def argument(self, value: str) -> JsonValue:
        match self.kind:
            case "integer" | "number" if _PLAIN_NUMBER.fullmatch(value) and not self.exact:
                return float(value) if Decimal(value) % 1 else int(Decimal(value))
            case "boolean" if value in ("true", "false"):
                return value == "true"
            case "choice":
                return next((each for each in self.options if as_text(each) == value), value)
            case "list" | "json":
                with suppress(ValueError):
                    parsed: JsonValue = from_json(value, allow_inf_nan=False)
                    if self.kind == "json" or isinstance(parsed, list):
                        return parsed
                items = (item.strip() for item in re.split("[,，、\n]", value))
                return [*filter(None, items)] if self.kind == "list" else value
        return value

    def _values_in(self, text: str, today: date) -> list[str]:
        match self.kind:
            case "integer" | "number" if _PLAIN_NUMBER.fullmatch(text):
                return [text]
            case "integer" | "number":
                span = whole_span(text, today)
                exact = isinstance(span, MoneySpan | NumberSpan) and not span.rough
                return [f"{value:f}" for value in span.values] if span and exact else []
            case "text" if self.takes_currency and re.fullmatch(CURRENCY, fold(text)):
                return [*currencies_of(fold(text), (self.default or "").upper())]
            case "date":
                return self._days_in(text, today)
            case "boolean":
                answers = {"true": GRAMMAR["yes"], "false": GRAMMAR["no"]}
                return [value for value, words in answers.items() if words.fullmatch(fold(text))]
            case "choice":
                options = [as_text(option) for option in self.options]
                alike = [each for each in options if spoken(each) == spoken(text)]
                return [text] if text in options else alike
        return []

    def _days_in(self, text: str, today: date) -> list[str]:
        """Without a year, a day may lie behind or ahead, unless the field's name says which."""
        ways = [ReadingPolicy(prefer="future")]
        if not self._has_word("ahead", self.words):
            ways.insert(0, ReadingPolicy())
        spans = (whole_span(text, today, policy) for policy in ways)
        named = [days for span in spans if isinstance(span, DateSpan) for days in span.values]
        return list(dict.fromkeys(str(days.first) for days in named if days.count == 1))

    @staticmethod
    def _has_word(key: str, words: list[str]) -> bool:
        return not set(WORDS["fields"][key].split()).isdisjoint(words)


def as_text(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def spoken(option: str) -> str:
    return fold(plain(option)).replace("_", " ")


def whole_span(text: str, today: date, policy: ReadingPolicy | None = None) -> Span[Any] | None:
    spans = read_spans(text, today, policy or ReadingPolicy())
    return spans[0] if len(spans) == 1 and spans[0].text == text else None
