"""The editor of a property's rule set: a form or YAML, with the trial beside it."""

from datetime import date
from typing import Annotated, Literal

from fastapi import Request, Response
from pydantic import Field, TypeAdapter

from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_contracts.arr_ingest.reprocessing import PeriodTrial, TryRuleSetOnPeriod
from counterfoil_contracts.arr_ingest.rule_sets import (
    DEFAULT_PROPERTY,
    MAX_RULES_BYTES,
    CheckRules,
    GetRuleSet,
    InvalidRules,
    ListRuleSets,
    PutRuleSet,
)
from counterfoil_contracts.arr_ingest.rules import RuleSet
from counterfoil_contracts.arr_ingest.versions import Trial, TryRuleSet
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.validation import invalid_field
from counterfoil_text.calendar import month_end
from download_gateway import parties
from download_gateway.console import commissions
from download_gateway.console.forms import FormModel, Multiline, Posted, check_range, map_refusal
from download_gateway.console.routing import section_router
from download_gateway.console.rule_drafts import (
    COLUMNS,
    SETTINGS,
    RowEdit,
    RuleDraft,
    Table,
    as_yaml,
    content_of,
    read_percentage,
)
from download_gateway.console.visitor import CurrentVisitor, Visitor
from download_gateway.http.routing import takes
from download_gateway.http.strictness import reads_form

router = section_router("rules")

_TAKES_RULES = takes(3 * MAX_RULES_BYTES + 1024)  # URL encoding triples a byte
_RULE_FIELDS = reads_form(*SETTINGS, *(f"{table}.*.*" for table in COLUMNS))
_ROW_ACTION = TypeAdapter(tuple[RowEdit, Table, Annotated[int, Field(ge=0)]])


class _Editor(FormModel):
    action: Literal["try", "put"] = "try"
    property: str
    replaces: int
    trial_property: str | None = None
    trial_first: date | None = None
    trial_last: date | None = None


class _YamlForm(_Editor):
    text: Multiline


class _RowsForm(_Editor):
    row_action: str | None = None
    new_channel: str | None = None
    new_commission: str | None = None
    new_since: date = date.min


@router.get("")
async def show_rules(
    visitor: CurrentVisitor,
    property: str | None = None,
    version_no: int | None = None,
    editor: Literal["form", "yaml"] = "form",
    first: date | None = None,
    last: date | None = None,
) -> Response:
    known = await visitor.properties()
    shared = [DEFAULT_PROPERTY] if visitor.actor.holds("revenue") else []
    choices = list(dict.fromkeys([*known, *visitor.actor.own_properties(), *shared]))
    wanted = GetRuleSet(property=property or choices[0], version_no=version_no)
    # Read before the text, or the form could name a newer version than the one that it shows.
    versions = await visitor.ask(ListRuleSets(property=wanted.property))
    stored = await visitor.ask(wanted)
    checked = await visitor.ask(CheckRules(text=stored.text))
    hotels = [
        hotel
        for hotel in known.values()
        if hotel.last_day and wanted.property in (hotel.property, DEFAULT_PROPERTY)
    ]
    authors = {version.created_by for version in versions.items}
    return visitor.render(
        "hotel/rules.html",
        property=wanted.property,
        choices=choices,
        hotels=[hotel.property for hotel in hotels],
        period=(first, last) if first and last else _latest_month(hotels, visitor.today),
        editor=editor,
        rules=stored,
        warnings=checked.warnings,
        has_comments=stored.text.count("#") > checked.rules.model_dump_json().count("#"),
        draft=RuleDraft.of(checked.rules),
        columns=COLUMNS,
        usual_prices={
            name: commissions.usual_price(checked.rules, name, visitor.today)
            for name in checked.rules.channel_names()
        },
        versions=versions.items,
        names=await parties.names(visitor.gateway.runtime.ledger, authors),
    )


@router.post("", openapi_extra=_TAKES_RULES)
async def edit_yaml(form: Posted[_YamlForm], visitor: CurrentVisitor) -> Response:
    map_refusal(visitor.request, InvalidRules, "text")
    if form.action == "put":
        return await _put(form, form.text, visitor, editor="yaml")
    trial = await _try(form, form.text, visitor)
    return visitor.render("hotel/trial.html", trial=trial, warnings=trial.warnings, lines=True)


@router.post("/form", openapi_extra=_TAKES_RULES | _RULE_FIELDS)
async def edit_form(form: Posted[_RowsForm], request: Request, visitor: CurrentVisitor) -> Response:
    draft = RuleDraft.sent_in(await request.form())
    if form.row_action:
        edit, table, index = _ROW_ACTION.validate_python(form.row_action.split())
        draft.edit(edit, table, index)
        return visitor.render(
            "hotel/rule_rows.html", draft=draft, table=table, columns=COLUMNS, edit=edit
        )
    # Warnings number the rules as the form shows them, which is before the new commission.
    text, kept = as_yaml(draft.content()), []
    checked = await visitor.ask(CheckRules(text=text))
    if form.new_channel or form.new_commission:
        text = as_yaml(content_of(_with_new_commission(checked.rules, form)))
        kept = commissions.exceptions(checked.rules, form.new_channel or "", form.new_since)
    if form.action == "put":
        return await _put(form, text, visitor)
    trial = await _try(form, text, visitor)
    return visitor.render(
        "hotel/trial.html", trial=trial, warnings=checked.warnings, kept=kept, form=form
    )


def _with_new_commission(rules: RuleSet, form: _RowsForm) -> RuleSet:
    if form.new_channel not in rules.channel_names():
        raise invalid_field("new_channel", Text("choose one of the rule set's channels"))
    if not set(form.new_channel).isdisjoint("，、*＊"):
        cause = Text("a price rule can't name a channel with *, ， or 、, so rename it first")
        raise invalid_field("new_channel", cause)
    commission = read_percentage("new_commission", form.new_commission or "")
    return commissions.with_commission(rules, form.new_channel, commission, form.new_since)


async def _put(form: _Editor, text: str, visitor: Visitor, editor: str | None = None) -> Response:
    await visitor.ask(PutRuleSet(property=form.property, text=text, replaces=form.replaces))
    period = {"first": form.trial_first, "last": form.trial_last}
    return visitor.redirect(
        router.prefix, property=form.property, editor=editor, done="live", **period
    )


async def _try(form: _Editor, text: str, visitor: Visitor) -> Trial | PeriodTrial:
    """A trial on one day shows its rows too."""
    hotel, first, last = form.trial_property, form.trial_first, form.trial_last
    if not (hotel and first):
        raise invalid_field("trial_first", Text("Choose a committed day to try the rules on."))
    if last is None or last == first:
        return await visitor.ask(TryRuleSet(property=hotel, business_date=first, text=text))
    check_range("trial_last", first, last)
    return await visitor.ask(TryRuleSetOnPeriod(property=hotel, first=first, last=last, text=text))


def _latest_month(hotels: list[KnownProperty], today: date) -> tuple[date, date]:
    """The first hotel's last month with arrivals, unless that lies ahead."""
    day = today
    if hotels and hotels[0].first_day and hotels[0].last_day:
        day = max(hotels[0].first_day, min(hotels[0].last_day, today))
    return day.replace(day=1), month_end(day)
