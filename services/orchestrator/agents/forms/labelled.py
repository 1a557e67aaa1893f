"""Finds the values that a message gives by their fields' labels: "amount: 1200", "金额 1200"."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import islice
from typing import NamedTuple

from counterfoil_text import fold, read_spans
from counterfoil_text.normalize import BLANK, either
from orchestrator.agents.forms.fields import FormField
from orchestrator.agents.forms.words import synonyms_of

_MAX_LABELS = 100
_MARK = r" ?(?::|=|是|为|改[成为]|is\b|should be\b) ?"
_CLAUSE_START = re.compile(r"(?:[,;:。\n]|\band) ?$")
_CLAUSE_END = re.compile(r"[;。\n]|,(?!\d{3}(?!\d))")
_LOOSE_END = re.compile(r"(?:[\s,;。]|\band\b)*$")


class Labelled(NamedTuple):
    field: FormField
    value: str
    start: int
    """Where its label begins."""
    end: int


def labelled_in(
    message: str, fields: Sequence[FormField], today: date, *, is_reply: bool
) -> list[Labelled]:
    """`message` is `plain`. In a reply, a text runs on to the next label, commas and all."""
    by_label = _by_label(fields)
    if not by_label:
        return []
    names = either(
        " ".join(re.escape(x).replace("_", r"\x5f").replace("\\ ", "_") for x in by_label)
    )
    text, marks = fold(message), []
    for mark in islice(re.finditer(rf"(?P<label>{names})(?P<mark>{_MARK}| ?)", text), _MAX_LABELS):
        field, before = by_label[mark["label"]], text[: mark.start()]
        opens = _CLAUSE_START.search(before) or (is_reply and not before)
        # Otherwise "register vendor invoice 7" would give the vendor "invoice 7".
        if opens or mark["mark"].strip() or _leading_value(message[mark.end() :], field, today):
            marks.append((field, mark))
    found = []
    ends = [*(mark.start() for _, mark in marks[1:]), len(text)]
    for (field, mark), end in zip(marks, ends, strict=False):
        value = message[mark.end() : end]
        if field.kind not in ("list", "json") and not (is_reply and field.kind == "text"):
            value = value[: len(_CLAUSE_END.split(fold(value))[0])]
        if not is_reply and field.kind in ("integer", "number", "date"):
            value = _leading_value(value, field, today)
        if value := _LOOSE_END.sub("", value):
            found.append(Labelled(field, value.strip(), mark.start(), mark.end() + len(value)))
    return found


def without(message: str, found: Sequence[Labelled]) -> str:
    for each in found:
        message = message[: each.start] + BLANK * (each.end - each.start) + message[each.end :]
    return message


def _by_label(fields: Sequence[FormField]) -> dict[str, FormField]:
    """A field's own label comes before a synonym, and one that fits two fields is left out."""
    found: dict[str, FormField] = {}
    for labels_of in (_synonyms, lambda field: field.labels):
        pairs = [(label, field) for field in fields for label in labels_of(field)]
        labels = [label for label, _ in pairs]
        found |= {label: field for label, field in pairs if labels.count(label) == 1}
    return found


def _synonyms(field: FormField) -> set[str]:
    return synonyms_of(field.words[-1:] if field.takes_code else field.words)


def _leading_value(text: str, field: FormField, today: date) -> str:
    """The number or the date that the text begins with, if the field takes it."""
    first = next(iter(read_spans(text[:100], today)), None)
    fits = first and first.start == 0 and field.understands(first.text, today)
    return first.text if first and fits else ""
