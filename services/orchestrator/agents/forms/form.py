"""A tool's form as it stands in a conversation: its values, what is wrong, and how it is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, Self

from pydantic_core import to_jsonable_python

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Intent, Json, SuggestedAction
from counterfoil_contracts.refusals import InvalidRequest, Refusal
from counterfoil_skills import Reply, ReviewField, ReviewForm, ReviewLine, Tool
from counterfoil_text import MoneySpan, plain
from counterfoil_text.currencies import currencies_of
from orchestrator.agents.forms.fields import FormField, as_text, whole_span
from orchestrator.agents.forms.schemas import fields_of

INTENTS: dict[str, Intent] = {
    "read": "query",
    "draft_write": "draft",
    "approval_required": "operate",
}

_SHOWN_CHARACTERS = 200
_MAX_BUTTONS = 6
_SUBMIT = Text.with_context("reply to a form", "submit")


@dataclass(frozen=True)
class Form:
    tool: Tool[Any, Any]
    values: ReviewLine = field(default_factory=dict)
    errors: Mapping[str, Text] = field(default_factory=dict)
    """By field."""
    notes: tuple[Text, ...] = ()
    """What the person must know that belongs to no field."""
    refusal: Text | None = None
    """Why the values were refused, if no one field is the cause."""

    @classmethod
    def of(cls, tool: Tool[Any, Any], payload: Json) -> Self:
        """The form that a run's `review_payload` showed."""
        slots: Any = payload["slots"]
        values = {name: ReviewField.model_validate(slot) for name, slot in slots.items()}
        return cls(tool, {name: slot for name, slot in values.items() if slot.source})

    @cached_property
    def fields(self) -> list[FormField]:
        return fields_of(self.tool)

    @property
    def open_fields(self) -> list[FormField]:
        """Those that are required and empty, doubtful or wrong."""
        required = tuple(each.name for each in self.fields if each.required)
        gaps = ReviewForm(tuple(each.name for each in self.fields), required).open_fields(
            self.values
        )
        return [each for each in self.fields if each.name in (*gaps, *self.errors)]

    @property
    def arguments(self) -> Json:
        given = ((each, self._slot(each).value) for each in self.fields)
        return {each.name: each.argument(value) for each, value in given if value is not None}

    def filled(self, values: ReviewLine, today: date) -> Self:
        """With these values too. A sum's sign counts as the currency, if that has a field."""
        merged = self.values | values
        currency = next((each for each in self.fields if each.takes_currency), None)
        for each in self.fields if currency else ():
            said = values.get(each.name, ReviewField()).said if each.kind == "number" else ""
            if currency and isinstance(span := whole_span(plain(said), today), MoneySpan):
                merged[currency.name] = _with_sign(merged.get(currency.name), span, currency)
        return replace(self, values=merged)

    def noting(self, note: Text) -> Self:
        return replace(self, notes=(*self.notes, note))

    def checked(self) -> Self:
        """With what the tool's schema says of the values so far."""
        try:
            self.tool.read_arguments(self.arguments)
        except InvalidRequest as refusal:
            given = self.arguments.keys()
            errors = {name: cause for name, cause in self._causes(refusal).items() if name in given}
            return (
                replace(self, errors=errors)
                if errors or self.open_fields
                else self.refused(refusal)
            )
        return self

    def refused(self, refusal: Refusal) -> Self:
        if errors := self._causes(refusal):
            return replace(self, errors=errors)
        return replace(self, refusal=refusal.detail)

    def reply(self) -> Reply:
        """In words too, for a client that shows no form."""
        lines = [self._line(each) for each in self.fields]
        heading = Text("{action}. Nothing has been done yet.", action=self.tool.label)
        listed = Text("{lines:bullets}", lines=lines) if lines else ""
        return Reply(
            answer=Text.lines(
                [self.refusal or "", *self.notes, heading, listed, self._how_to_go_on()]
            ),
            status="blocked",
            review_payload=self._payload(),
            suggested_actions=self._buttons(),
        )

    def _slot(self, of: FormField) -> ReviewField:
        return self.values.get(of.name, ReviewField())

    def _causes(self, refusal: Refusal) -> dict[str, Text]:
        names = {each.name for each in self.fields}
        causes = (
            (e["field"].partition(".")[0], e["detail"]) for e in refusal.members.get("errors", ())
        )
        return {name: cause for name, cause in reversed(list(causes)) if name in names}

    def _problem(self, of: FormField) -> Text | None:
        if options := self._slot(of).options:
            return Text("choose {choices:or}", choices=options)
        return self.errors.get(of.name)

    def _line(self, of: FormField) -> Text:
        slot, problem = self._slot(of), self._problem(of)
        value: str = (slot.value or slot.said)[:_SHOWN_CHARACTERS]
        if not value and of.required:
            choices = [as_text(option) for option in of.options]
            value, problem = "?", Text("choose {choices:or}", choices=choices) if choices else None
        elif not value:
            value, problem = of.default or "–", Text("optional")
        shown = Text("{value} ({remark})", value=value, remark=problem) if problem else value
        return Text("{label}: {value}", label=of.label, value=shown)

    def _how_to_go_on(self) -> Text:
        if gaps := self.open_fields or (self.fields if self.refusal else ()):
            return Text(
                'Fill in the form, or reply like "{label}: …". To drop it, reply "cancel".',
                label=gaps[0].label,
            )
        return Text('If this is right, submit the form or reply "{submit}".', submit=_SUBMIT)

    def _buttons(self) -> tuple[SuggestedAction, ...]:
        if not (gaps := self.open_fields):
            return (SuggestedAction(label=Text("Submit"), review_action="submit"),)
        return tuple(
            SuggestedAction(
                label=Text.verbatim(option),
                message=Text("{label}: {value}", label=gaps[0].label, value=option),
            )
            for option in self._slot(gaps[0]).options[:_MAX_BUTTONS]
        )

    def _payload(self) -> Json:
        shown = (
            each.model_dump(mode="json", exclude={"exact"})
            | {
                "options": [*map(as_text, each.options)],
                "error": to_jsonable_python(self._problem(each)),
            }
            for each in self.fields
        )
        return {
            "intent": INTENTS[self.tool.level],
            "tool": self.tool.name,
            "title": to_jsonable_python(self.tool.label),
            "fields": list(shown),
            "slots": {each.name: self._slot(each).model_dump(mode="json") for each in self.fields},
            "missing_slots": [each.name for each in self.open_fields],
            "actions": ["submit", "reparse"],
        }


def _with_sign(slot: ReviewField | None, money: MoneySpan, currency: FormField) -> ReviewField:
    stated = slot.value if slot else None
    codes = currencies_of(money.sign, (stated or currency.default or "").upper())
    if slot and stated and stated.upper() in codes:
        return slot
    if len(options := (*filter(None, [stated]), *codes)) > 1:
        return ReviewField(source="message", said=money.text, doubt="several", options=options)
    return ReviewField(value=options[0], source="message", said=money.text)
