"""The editor of a property's rule set."""

from datetime import date
from typing import Literal

from fastapi import Response

from counterfoil_contracts.arr_ingest.rule_sets import (
    DEFAULT_PROPERTY,
    MAX_RULES_BYTES,
    GetRuleSet,
    InvalidRules,
    ListRuleSets,
    PutRuleSet,
)
from counterfoil_contracts.arr_ingest.versions import TryRuleSet
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.validation import invalid_field
from download_gateway import parties
from download_gateway.console.forms import FormModel, Multiline, Posted, map_refusal
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.routing import takes

router = section_router("rules")


class _RulesForm(FormModel):
    action: Literal["try", "put"]
    property: str
    text: Multiline
    replaces: int
    trial_property: str | None = None
    trial_date: date | None = None


@router.get("")
async def show_rules(
    visitor: CurrentVisitor, property: str | None = None, version_no: int | None = None
) -> Response:
    known = await visitor.properties()
    shared = [DEFAULT_PROPERTY] if visitor.actor.holds("revenue") else []
    choices = list(dict.fromkeys([*known, *visitor.actor.own_properties(), *shared]))
    wanted = GetRuleSet(property=property or choices[0], version_no=version_no)
    # Read before the text, or the form could name a newer version than the one that it shows.
    versions = await visitor.ask(ListRuleSets(property=wanted.property))
    authors = {version.created_by for version in versions.items}
    return visitor.render(
        "hotel/rules.html",
        property=wanted.property,
        choices=choices,
        known={name: hotel for name, hotel in known.items() if hotel.last_day},
        rules=await visitor.ask(wanted),
        versions=versions.items,
        names=await parties.names(visitor.gateway.runtime.ledger, authors),
    )


@router.post("", openapi_extra=takes(3 * MAX_RULES_BYTES + 1024))  # URL encoding triples a byte
async def edit_rules(form: Posted[_RulesForm], visitor: CurrentVisitor) -> Response:
    map_refusal(visitor.request, InvalidRules, "text")
    if form.action == "put":
        await visitor.ask(
            PutRuleSet(property=form.property, text=form.text, replaces=form.replaces)
        )
        return visitor.redirect(router.prefix, property=form.property, done="live")
    if not (form.trial_property and form.trial_date):
        raise invalid_field("trial_date", Text("Choose a committed day to try the rules on."))
    trial = TryRuleSet(property=form.trial_property, business_date=form.trial_date, text=form.text)
    return visitor.render("hotel/trial.html", trial=await visitor.ask(trial))
