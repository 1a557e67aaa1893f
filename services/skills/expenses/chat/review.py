"""The review: all that is understood and where it came from, as a payload and as a form."""

from collections.abc import Sequence
from datetime import date
from typing import Any, get_args, get_type_hints

from pydantic import JsonValue, TypeAdapter, ValidationError

from counterfoil_contracts.i18n import Language
from counterfoil_contracts.orchestrator.expenses import MAX_LINES, Category, ExpenseReceipt, Line
from counterfoil_contracts.orchestrator.runs import Json, SuggestedAction
from counterfoil_contracts.refusals import InvalidRequest
from skills.expenses.chat.message_parser import parse_message
from counterfoil_skills import ReviewField, ReviewLine
from skills.expenses.chat.worksheet import FORM, REQUIRED, SLOTS, Worksheet, format_value, sum_of
from skills.expenses.replies import say

_COMMON = ("taxi", "train", "flight", "lodging", "meals", "entertainment", "office", "other")
_FIELDS: dict[str, TypeAdapter[Any]] = {
    name: TypeAdapter(hint)
    for name, hint in get_type_hints(Line, include_extras=True).items()
    if name in SLOTS
}


def slots_of(items: Sequence[ReviewLine]) -> Json:
    """Of several expenses: their sum, what they have in common, and each under `lines`."""
    rows = [FORM.values(item) for item in items or ({},)]
    shared = {
        name: rows[0][name] if all(r[name] == rows[0][name] for r in rows) else None
        for name in SLOTS
    }
    slots: Json = {**shared, "amount": sum_of(items)}
    return slots | {"lines": [dict(row) for row in rows]} if len(rows) > 1 else slots


def payload(sheet: Worksheet, receipts: Sequence[ExpenseReceipt]) -> Json:
    lines: list[JsonValue] = [
        {name: item.get(name, ReviewField()).model_dump(mode="json") for name in SLOTS}
        for item in sheet.items or ({},)
    ]
    current = next((n for n, item in enumerate(sheet.items) if FORM.open_fields(item)), 0)
    return {
        "intent": "draft",
        "claim_id": str(sheet.claim_id) if sheet.claim_id else None,
        "slots": lines[current],
        "missing_slots": list(sheet.open_slots()),
        "lines": lines,
        "receipts": [receipt.model_dump(mode="json") for receipt in receipts],
        "suggested_split": [dict(FORM.values(x)) for x in sheet.items] if len(lines) > 1 else [],
        "categories": list(get_args(Category)),
        "actions": ["reparse", "save_draft", "submit"],
    }


def questions(sheet: Worksheet, language: Language) -> list[str]:
    """What is asked of every line is asked once."""
    by_line = [
        [_question(name, item.get(name, ReviewField()), language) for name in FORM.open_fields(item)]
        for item in sheet.items or ({},)
    ]
    common = [question for question in by_line[0] if all(question in line for line in by_line)]
    return common + [
        say("of_line", language, line=number) + question
        for number, line in enumerate(by_line, 1)
        for question in line
        if question not in common
    ]


def choices(sheet: Worksheet) -> tuple[SuggestedAction, ...]:
    """The answers to the first question that has any."""
    offers = (field.options for item in sheet.items for field in item.values() if field.options)
    return tuple(SuggestedAction(label=option, message=option) for option in next(offers, ()))


def _question(name: str, field: ReviewField, language: Language) -> str:
    slot = say(f"slot_{name}", language)
    doubt = say(f"doubt_{cell.doubt}", language, said=field.said, slot=slot) if field.said else ""
    if field.options:
        question = say("options", language, options=say("or", language).join(field.options))
    else:
        categories = say("and", language).join(say(f"category_{c}", language) for c in _COMMON)
        key = f"ask_{name if name in NEEDED else 'other'}"
        question = say(key, language, slot=slot, categories=categories)
    return f"{doubt} {question}".strip()


def with_form(items: Sequence[ReviewLine], form: Json, today: date, base_currency: str) -> list[ReviewLine]:
    """`lines` stands for all the lines. Slots by themselves edit `line`, or the first open one."""
    if unknown := form.keys() - {*SLOTS, "lines", "line"}:
        raise InvalidRequest(
            f"review_form_values has no {', '.join(sorted(unknown))}. "
            f"It takes {', '.join(SLOTS)}, line and lines."
        )
    edited = [dict(item) for item in items] or [{}]
    if "lines" in form:
        rows = form["lines"]
        if not isinstance(rows, list) or not 0 < len(rows) <= MAX_LINES:
            raise InvalidRequest(f"review_form_values.lines is a list of 1 to {MAX_LINES} lines.")
        # Of a list that is as long as ours, each row may give only what changes.
        bases = edited if len(rows) == len(edited) else [{} for _ in rows]
        edited = [_edit(base, row, today, base_currency) for base, row in zip(bases, rows, strict=True)]
    if slots := {name: value for name, value in form.items() if name in SLOTS}:
        waiting = (number for number, item in enumerate(edited, 1) if FORM.open_fields(item))
        line = form.get("line") or next(waiting, 1 if len(edited) == 1 else 0)
        if not isinstance(line, int) or not 0 < line <= len(edited):
            raise InvalidRequest(f"review_form_values.line must say which of {len(edited)} lines.")
        edited[line - 1] = _edit(edited[line - 1], slots, today, base_currency)
    return [{"currency": ReviewField(value=base_currency, source="default")} | item for item in edited]


def _edit(item: ReviewLine, row: JsonValue, today: date, base_currency: str) -> ReviewLine:
    if not isinstance(row, dict) or row.keys() - set(SLOTS):
        raise InvalidRequest(f"A line is an object with any of {', '.join(SLOTS)}.")
    given = {name: " ".join(str(value).split()) for name, value in row.items() if value is not None}
    edited = {name: field for name, field in item.items() if name not in row}
    for name, text in filter(lambda pair: pair[1], given.items()):
        typed = parse_message(text, today, base_currency).items[0]
        if name == "amount" and "currency" in typed and not given.get("currency"):
            edited["currency"] = typed["currency"].model_copy(update={"source": "form"})
        edited[name] = _cell(name, text, typed.get(name, ReviewField()))
    if "rate" not in row and FORM.values(edited)["currency"] != FORM.values(item)["currency"]:
        edited.pop("rate", None)
    return edited


def _cell(name: str, text: str, typed: ReviewField) -> ReviewField:
    """A field takes what a message would, such as 昨天 or 1,200.50."""
    free = name in ("merchant", "reason", "rate")
    if typed.doubt and not free:
        return typed.model_copy(update={"source": "form"})
    try:
        value = _FIELDS[name].validate_python(text if free else typed.value or text)
    except ValidationError:
        return ReviewField(source="form", said=text[:100], doubt="unclear")
    if name == "date" and typed.value is None:  # pydantic would take a number for a timestamp
        return ReviewField(source="form", said=text[:100], doubt="unclear")
    return ReviewField(value=format_value(name, value), source="form", said=text[:100])
