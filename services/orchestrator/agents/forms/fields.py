"""A form's fields, from a tool's JSON Schema, and the value that a person's text gives each."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from pydantic import JsonValue

from counterfoil_contracts.i18n import LANGUAGES, Text
from counterfoil_contracts.models import Model
from counterfoil_skills import ReviewField, Tool
from counterfoil_skills.labels import field_label, first_sentence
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

_KINDS: dict[str, Kind] = {
    "string": "text",
    "integer": "integer",
    "number": "number",
    "boolean": "boolean",
    "array": "list",
    "object": "json",
}
_PLAIN_NUMBER = re.compile(r"-?\d{1,18}(\.\d{1,18})?")
_READ_CHARACTERS = 100  # a longer text is no date and no number
_SCHEMA_DEPTH = 5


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
                with suppress(ValueError, RecursionError):
                    parsed: JsonValue = json.loads(value)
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


def fields_of(tool: Tool[Any, Any]) -> list[FormField]:
    root: Mapping[str, Any] = tool.input_schema()
    whole = _resolved(root, root)
    return [
        _field(name, schema if isinstance(schema, dict) else {}, root, whole.get("required", ()))
        for name, schema in whole.get("properties", {}).items()
    ]


def as_text(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def spoken(option: str) -> str:
    return fold(plain(option)).replace("_", " ")


def whole_span(text: str, today: date, policy: ReadingPolicy | None = None) -> Span[Any] | None:
    spans = read_spans(text, today, policy or ReadingPolicy())
    return spans[0] if len(spans) == 1 and spans[0].text == text else None


def _field(name: str, own: Mapping[str, Any], root: Mapping[str, Any], required: Any) -> FormField:
    members = [each for each in _members(own, root) if each.get("type") != "null"] or [{}]
    schema, types = members[0], [member.get("type") for member in members]
    options = [schema["const"]] if "const" in schema else schema.get("enum", [])
    kind = _KINDS.get(str(types[0]), "json")
    if options or schema.get("format") == "date":
        kind = "choice" if options else "date"
    description, default = own.get("description"), own.get("default")
    return FormField(
        name=name,
        label=field_label(name, own),
        kind=kind,
        required=name in required,
        hint=first_sentence(description) if isinstance(description, str) else None,
        default=None if default in (None, "", [], {}) else as_text(default),
        options=tuple(option for option in options if option is not None),
        exact=kind == "number" and "string" in types,
    )


def _members(
    schema: Mapping[str, Any], root: Mapping[str, Any], depth: int = 0
) -> list[Mapping[str, Any]]:
    """The alternatives of a union, or else the schema itself."""
    schema = _resolved(schema, root)
    union = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
    if union and depth < _SCHEMA_DEPTH:
        inner = (each for each in union if isinstance(each, dict))
        return [member for each in inner for member in _members(each, root, depth + 1)]
    if isinstance(types := schema.get("type"), list):
        return [{**schema, "type": each} for each in types]
    return [schema]


def _resolved(schema: Mapping[str, Any], root: Mapping[str, Any]) -> Mapping[str, Any]:
    match str(schema.get("$ref", "")).split("/"):
        case ["#", section, name] if isinstance(found := root.get(section, {}).get(name), dict):
            return found
    return schema
