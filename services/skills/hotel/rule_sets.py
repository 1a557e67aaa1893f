"""The tools that read a rule set, and that put one live."""

import difflib
import hashlib

from pydantic import Field

from counterfoil_contracts.actors import revenue_role
from counterfoil_contracts.arr_ingest.rule_sets import (
    DEFAULT_PROPERTY,
    MAX_RULES_BYTES,
    GetRuleSet,
    PutRuleSet,
    RulesChanged,
    RuleSetText,
    RuleSetVersion,
    RulesProperty,
)
from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.orchestrator.calls import ConfirmationVoid
from counterfoil_contracts.orchestrator.runs import Citation
from counterfoil_contracts.services import ARR_INGEST
from counterfoil_contracts.values import Ordinal
from counterfoil_skills import Arguments, Call, Proposal, Reply, SkillContext, Tool
from skills.hotel.facts import ANY_REVENUE
from skills.hotel.words import phrase

_SHOWN_CHARACTERS = 4000


class RulesWanted(Arguments):
    property: RulesProperty
    version_no: Ordinal | None = None


class NewRules(Arguments):
    property: RulesProperty
    text: str = Field(max_length=MAX_RULES_BYTES, description="The whole rule set, as YAML")


def _role_for(property: str) -> str:
    return "revenue" if property == DEFAULT_PROPERTY else revenue_role(property)


def origin_of(rules: RuleSetVersion) -> Origin:
    """A hotel's agreed prices stay within its role."""
    return Origin(
        issuer=ARR_INGEST,
        receipt_id=f"rule-set:{rules.property}:{rules.version_no}",
        label=f"Rules of {rules.property}, version {rules.version_no}",
        roles=() if rules.property == DEFAULT_PROPERTY else (revenue_role(rules.property),),
    )


async def _get(wanted: RulesWanted, call: Call) -> RuleSetText:
    rules = await call.ask(GetRuleSet(**dict(wanted)))
    call.origins.append(origin_of(rules))
    return rules


async def _propose(new: NewRules, turn: SkillContext) -> Proposal:
    turn.actor.require(_role_for(new.property))
    live = await turn.ask(GetRuleSet(property=new.property))
    lines = difflib.unified_diff(live.text.splitlines(), new.text.splitlines(), n=0, lineterm="")
    difference = "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))
    if len(difference) > _SHOWN_CHARACTERS:
        difference = difference[:_SHOWN_CHARACTERS] + "\n…"
    summary = phrase(
        "put_summary",
        turn.run.language,
        property=new.property,
        owner=live.property,
        version_no=live.version_no,
        sha256=hashlib.sha256(new.text.encode()).hexdigest(),
        difference=difference,
    )
    return Proposal(
        Text.verbatim(summary.strip()), live.version_no if live.property == new.property else 0
    )


async def _put(new: NewRules, call: Call) -> RuleSetVersion:
    try:
        live = await call.ask(PutRuleSet(**dict(new), replaces=call.expected_version))
    except RulesChanged as changed:
        raise ConfirmationVoid(changed.detail) from None
    call.changed(f"rules:{live.property}", "version_no", call.expected_version, live.version_no)
    return live


def _tell(live: RuleSetVersion, language: Language) -> Reply:
    answer = phrase("rules_live", language, **dict(live))
    return Reply(answer=answer, citations=(Citation.of(origin_of(live)),))


get_rule_set = Tool(
    name="get_rule_set",
    description="The rule set in force for a property, or one of its versions, as YAML.",
    level="read",
    arguments=RulesWanted,
    output=RuleSetText,
    run=_get,
    role=ANY_REVENUE,
)
put_rule_set = Tool(
    name="put_rule_set",
    description="Puts a rule set live for a property. A person must confirm it first.",
    level="approval_required",
    arguments=NewRules,
    output=RuleSetVersion,
    run=_put,
    role=ANY_REVENUE,
    reply=_tell,
    propose=_propose,
)
