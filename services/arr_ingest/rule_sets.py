"""Each property's rule set, kept by version."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Any

import sqlalchemy as sa
from cachetools import LRUCache
from sqlalchemy.dialects.postgresql import distinct_on, insert

from arr_ingest import access
from arr_ingest.processor.rules_yaml import check_rules, default_rules, parse_rules
from arr_ingest.tables import rule_sets, versions
from counterfoil_contracts.actors import Actor
from counterfoil_contracts.arr_ingest.rule_sets import (
    DEFAULT_PROPERTY,
    CheckedRules,
    CheckRules,
    GetRuleSet,
    InvalidRules,
    ListRuleSets,
    LiveRuleSet,
    PutRuleSet,
    RulesChanged,
    RuleSetActivated,
    RuleSetName,
    RuleSetText,
    RuleSetVersion,
)
from counterfoil_contracts.arr_ingest.rules import RuleSet
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.services import ARR_INGEST
from counterfoil_contracts.values import Page
from counterfoil_runtime.children import LimitExceeded, Limits, run_in_child
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work

feature = Feature()

_PARSING = Limits(memory_bytes=1024**3, cpu_seconds=30)
_recent = LRUCache[str, RuleSet](256)


@feature.handles(CheckRules)
async def check_rule_set(query: CheckRules, work: Work) -> CheckedRules:
    return await checked(query.text)


@feature.handles(PutRuleSet)
async def put_rule_set(command: PutRuleSet, work: Work) -> LiveRuleSet:
    property = command.property
    new = await checked(command.text)

    await work.db.lock("rules", property)
    last = await live(work.db, property)
    version_no = last.version_no if last.property == property else 0
    if command.replaces not in (None, version_no):
        raise RulesChanged(
            Text(
                "The rules are now at version {number}. Look at them, and try again.",
                number=version_no,
            )
        )
    if version_no and last.text == command.text:
        return LiveRuleSet(**dict(last), warnings=new.warnings)
    row = _row(property, version_no + 1, command.text, new.rules, work.actor, work.now)
    version = await work.db.one(RuleSetVersion, rule_sets.insert().values(row).returning(rule_sets))
    work.publish(RuleSetActivated.model_validate(dict(version)))
    return LiveRuleSet(**dict(version), warnings=new.warnings)


@feature.handles(GetRuleSet)
async def get_rule_set(query: GetRuleSet, work: Work) -> RuleSetText:
    _require_reader(work.actor, query.property)
    if query.version_no is None:
        return await live(work.db, query.property)
    wanted = rule_sets.select().filter_by(property=query.property, version_no=query.version_no)
    if found := await work.db.first(RuleSetText, wanted):
        return found
    raise NotFound(
        Text(
            "{property} has no version {number} of its rules.",
            property=query.property,
            number=query.version_no,
        )
    )


@feature.handles(ListRuleSets)
async def list_rule_sets(query: ListRuleSets, work: Work) -> Page[RuleSetVersion]:
    _require_reader(work.actor, query.property)
    own = rule_sets.select().filter_by(property=query.property)
    return await work.db.page(RuleSetVersion, own, rule_sets.c.version_no, query.paging)


async def checked(text: str) -> CheckedRules:
    try:
        return await run_in_child(partial(check_rules, text), _PARSING)
    except LimitExceeded:
        raise InvalidRules(Text("The rule set is too large to check. Use fewer codes.")) from None


async def parsed(text: str) -> RuleSet:
    """Every job asks for every property's rules, so recent ones are cached."""
    if (rules := _recent.get(text)) is None:
        rules = _recent[text] = await run_in_child(partial(parse_rules, text), _PARSING)
    return rules


async def store_default(db: Db, now: datetime) -> None:
    """Stores the default rules once, so that an upgrade never changes a hotel's figures."""
    text = default_rules()
    row = _row(DEFAULT_PROPERTY, 1, text, parse_rules(text), Actor.service(ARR_INGEST), now)
    await db.execute(insert(rule_sets).values(row).on_conflict_do_nothing())


async def live(db: Db, property: str) -> RuleSetText:
    """The property's latest rule set, or else the default one."""
    return await db.one(RuleSetText, _applicable(property).limit(1))


async def names_by_hash(db: Db, property: str) -> dict[str, RuleSetName]:
    """Versions with the same content are one rule set, which goes by the name of the latest."""
    named = _applicable(property).with_only_columns(
        *rule_sets.c["rule_set_sha256", "property", "version_no"]
    )
    rows = (await db.execute(named)).all()
    return {row.rule_set_sha256: RuleSetName(**row._asdict()) for row in reversed(rows)}


def _applicable(property: str) -> sa.Select[*tuple[Any, ...]]:
    """The property's own rule sets, and then the default ones, each with the newest first."""
    return (
        rule_sets.select()
        .where(rule_sets.c.property.in_((property, DEFAULT_PROPERTY)))
        .order_by(rule_sets.c.property != property, rule_sets.c.version_no.desc())
    )


async def in_force(db: Db) -> dict[str, str]:
    """The hash of each property's latest rule set."""
    latest = (
        sa.select(rule_sets.c.property, rule_sets.c.rule_set_sha256)
        .ext(distinct_on(rule_sets.c.property))
        .order_by(rule_sets.c.property, rule_sets.c.version_no.desc())
    )
    return dict((await db.execute(latest)).all())


def hash_for(property: str, hashes: Mapping[str, str]) -> str:
    return hashes.get(property, hashes[DEFAULT_PROPERTY])


async def texts_of(db: Db, hashes: Mapping[str, str]) -> dict[str, str]:
    """By property, the text of the rule set that each of `hashes` names."""
    pinned = sa.tuple_(rule_sets.c.property, rule_sets.c.rule_set_sha256).in_(hashes.items())
    found = sa.select(rule_sets.c.property, rule_sets.c.text).where(pinned)
    return dict((await db.execute(found)).all())


async def of_version(db: Db, version_id: int) -> RuleSet:
    """The rules that a version of a day was made under."""
    made_under = versions.c.summary["rule_set_sha256"].as_string() == rule_sets.c.rule_set_sha256
    text = sa.select(rule_sets.c.text).where(made_under, versions.c.id == version_id).limit(1)
    return await parsed(await db.value(text))


def _require_reader(actor: Actor, property: str) -> None:
    if property != DEFAULT_PROPERTY:
        access.require_reader(actor, property)


def _row(
    property: str, version_no: int, text: str, rules: RuleSet, actor: Actor, now: datetime
) -> dict[str, object]:
    version = RuleSetText(
        property=property,
        version_no=version_no,
        rule_set_sha256=rules.sha256(),
        text=text,
        created_by=actor.id,
        acted_by=actor.acted_by,
        created_at=now,
    )
    return dict(version)
