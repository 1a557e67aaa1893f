"""The tools that read a rule set and put one live."""

import difflib
import hashlib

from pydantic import Field

from counterfoil_contracts.access import ANY_REVENUE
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
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import ConfirmationVoid
from counterfoil_contracts.orchestrator.runs import Citation
from counterfoil_contracts.services import ARR_INGEST
from counterfoil_contracts.values import Ordinal
from counterfoil_skills import Arguments, Call, Proposal, Reply, SkillContext, tool

_MAX_DIFF_CHARACTERS = 4000


class RuleSetQuery(Arguments):
    property: RulesProperty
    version_no: Ordinal | None = None


class NewRules(Arguments):
    property: RulesProperty
    text: str = Field(max_length=MAX_RULES_BYTES, description="The whole rule set, as YAML")


def origin_of(rules: RuleSetVersion) -> Origin:
    """A hotel's rules hold its agreed prices, so only its own role may read what rests on them."""
    return Origin(
        issuer=ARR_INGEST,
        receipt_id=f"rule-set:{rules.property}:{rules.version_no}",
        label=Text(
            "Rules of {property}, version {version}",
            property=rules.property,
            version=rules.version_no,
        ),
        roles=() if rules.property == DEFAULT_PROPERTY else (revenue_role(rules.property),),
    )


@tool(level="read", role=ANY_REVENUE)
async def get_rule_set(query: RuleSetQuery, call: Call) -> RuleSetText:
    """The rule set in force for a property, or one of its versions, as YAML."""
    rules = await call.ask(GetRuleSet(property=query.property, version_no=query.version_no))
    call.origins.append(origin_of(rules))
    return rules


def _changed_lines(old: str, new: str) -> str:
    diff = difflib.unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm="")
    changed = "\n".join(line for line in list(diff)[2:] if not line.startswith("@@"))
    if len(changed) > _MAX_DIFF_CHARACTERS:
        return changed[:_MAX_DIFF_CHARACTERS] + "\n…"
    return changed.rstrip()


async def _propose_rules(new: NewRules, context: SkillContext) -> Proposal:
    is_default = new.property == DEFAULT_PROPERTY
    context.actor.require("revenue" if is_default else revenue_role(new.property))
    live = await context.ask(GetRuleSet(property=new.property))
    summary = Text(
        "Put a rule set live for {property}, in place of version {version_no} of {owner}. Its "
        "text has the SHA-256 {sha256}.",
        property=new.property,
        owner=live.property,
        version_no=live.version_no,
        sha256=hashlib.sha256(new.text.encode()).hexdigest(),
    )
    own_version = live.version_no if live.property == new.property else 0
    return Proposal(Text.lines([summary, _changed_lines(live.text, new.text)]), own_version)


def _rules_are_live(live: RuleSetVersion) -> Reply:
    answer = Text(
        "Version {version_no} of the rules of {property} is live ({rule_set_sha256}). Days that "
        "are already committed keep their figures until they are processed again.",
        version_no=live.version_no,
        property=live.property,
        rule_set_sha256=live.rule_set_sha256,
    )
    return Reply(answer=answer, citations=(Citation.of(origin_of(live)),))


@tool(
    level="approval_required",
    role=ANY_REVENUE,
    propose=_propose_rules,
    reply=_rules_are_live,
)
async def put_rule_set(new: NewRules, call: Call) -> RuleSetVersion:
    """Puts a rule set live for a property. A person must confirm it first."""
    try:
        live = await call.ask(PutRuleSet(**dict(new), replaces=call.expected_version))
    except RulesChanged as changed:
        raise ConfirmationVoid(changed.detail) from None
    call.changed(f"rules:{live.property}", "version_no", call.expected_version, live.version_no)
    return live
