"""Parses a message for a tool's form, and answers it: with the form, or by calling the tool."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import (
    CapabilityOff,
    ConfirmationVoid,
    NotConfirmed,
    RunBudgetSpent,
    ToolFailed,
)
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_contracts.refusals import Refusal
from counterfoil_skills import Fit, ParsedMessage, Reply, Request, ReviewField, Skill, Tool
from counterfoil_text import plain
from counterfoil_text.cues import only_agrees
from counterfoil_text.vocabulary import MAX_CHARACTERS, Vocabulary
from orchestrator.agents.forms.fields import FormField, as_text
from orchestrator.agents.forms.form import INTENTS, Form
from orchestrator.agents.forms.labelled import labelled_in, without
from orchestrator.agents.forms.prefill import prefill
from orchestrator.agents.forms.words import says
from orchestrator.calls.turn import RecordedTurn

Step = Literal["show", "call", "drop"]

_ABOUT_THE_VALUES = (404, 409, 413, 422)
_CODE = re.compile(r"[A-Za-z/_.#-]{0,20}\d[\w/.-]{0,60}", re.ASCII)
_AROUND_VALUES = Vocabulary("no sorry actually change set make oops 不对 改 其实 抱歉")


@dataclass(frozen=True, kw_only=True)
class FormRequest(ParsedMessage):
    form: Form
    step: Step


def begin(tool: Tool[Any, Any], skill: Skill, request: Request) -> FormRequest:
    """A write that needs no confirmation is shown first, if words gave its arguments."""
    values, unread = prefill(request.message, tool, skill, request.today)
    form = Form(tool).filled(values, request.today)
    if request.review_action:
        return _submitted(form, request)
    if unread:
        words = [f"“{word}”" for word in unread]
        form = form.noting(Text("I could not take {words} into account.", words=words))
    unseen = tool.level == "draft_write" and form.fields
    return _parsed(form, "show" if unseen else "call")


def go_on(form: Form, request: Request) -> FormRequest:
    """Applies a reply to the open form. Its fit is `SURE` if the reply can mean nothing else."""
    if request.review_action:
        return _submitted(form, request)
    text, today = plain(request.message), request.today
    gaps = form.checked().open_fields or [each for each in form.fields if each.required]
    only = gaps[0] if len(gaps) == 1 else None
    if only and (only.understands(text, today) or (only.takes_code and _CODE.fullmatch(text))):
        return _answered(form, {only.name: only.read(text, today, "message")}, request)
    if says("gives_up", text):
        return _parsed(form, "drop")
    if says("submits", text) or only_agrees(text):
        return _parsed(form, "call")
    found = (
        labelled_in(text, form.fields, today, is_reply=True) if len(text) <= MAX_CHARACTERS else []
    )
    if found and not _AROUND_VALUES.unread(without(text, found)):
        values = {x.field.name: x.field.read(x.value, today, "message") for x in found}
        return _answered(form, values, request)
    if only and form.checked().open_fields:
        form = form.filled({only.name: only.read(request.message.strip(), today, "message")}, today)
    else:
        form = form.noting(Text("I could not tell which field that is for."))
    return _parsed(form, "show", Fit.POSSIBLE)


async def answer(parsed: FormRequest, turn: RecordedTurn) -> Reply:
    form = parsed.form
    if parsed.step == "drop":
        return Reply(answer=Text("I have dropped the form. Nothing was done."))
    if parsed.step == "show":
        return form.reply()
    try:
        output = await turn.call(form.tool.name, form.arguments)
    except ToolFailed as failure:
        if _was_confirmed(turn):
            raise
        shown = form.refused(failure).reply()
        return shown.model_copy(update={"status": "failed", "degraded": True})
    except (NotConfirmed, ConfirmationVoid, CapabilityOff, RunBudgetSpent):
        raise
    except Refusal as refusal:
        if _was_confirmed(turn) or refusal.status not in _ABOUT_THE_VALUES:
            raise
        return form.refused(refusal).reply()
    return form.tool.reply_to(output)


def _was_confirmed(turn: RecordedTurn) -> bool:
    """Days may have passed since the form, so such a call fails like any other."""
    return any(call.confirmation_id for call in turn.calls)


def _submitted(form: Form, request: Request) -> FormRequest:
    given: Json = request.review_form_values or {}
    by_name = {each.name: each for each in form.fields}
    values = {
        name: _typed(by_name[name], as_text(value).strip() if value is not None else "", request)
        for name, value in given.items()
        if name in by_name
    }
    form = form.filled(values, request.today)
    if unknown := [name[:100] for name in given if name not in by_name][:10]:
        form = form.noting(Text("The form has no field {names:or}.", names=unknown))
    return _parsed(form, "call" if request.review_action == "submit" else "show")


def _typed(field: FormField, text: str, request: Request) -> ReviewField:
    return field.read(text, request.today, "form") if text else ReviewField()


def _answered(form: Form, values: dict[str, ReviewField], request: Request) -> FormRequest:
    """To fill the last gap is to submit. A correction, or a day in words, is shown once more."""
    gaps, kinds = form.checked().open_fields, {each.name: each.kind for each in form.fields}
    reworded = any(kinds[name] == "date" and x.value != x.said for name, x in values.items())
    form = form.filled(values, request.today)
    if says("negates", request.message) or request.message.rstrip().endswith(("?", "？", "吗")):
        return _parsed(form, "show", Fit.POSSIBLE)
    confirms = form.tool.level == "approval_required"
    return _parsed(form, "call" if confirms or (gaps and not reworded) else "show")


def _parsed(form: Form, step: Step, fit: Fit = Fit.SURE) -> FormRequest:
    form = form.checked()
    missing = tuple(each.name for each in form.open_fields) if step != "drop" else ()
    return FormRequest(
        fit=fit,
        intent=INTENTS[form.tool.level],
        needs=(form.tool.name,) if step != "drop" else (),
        slots={**{name: slot.value for name, slot in form.values.items()}, "tool": form.tool.name},
        missing_slots=missing,
        form=form,
        step="show" if step == "call" and (missing or form.notes or form.refusal) else step,
    )
