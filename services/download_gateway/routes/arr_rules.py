from datetime import date

from fastapi import Request

from counterfoil_contracts.arr_ingest.rule_sets import (
    MAX_RULES_BYTES,
    GetRuleSet,
    ListRuleSets,
    PutRuleSet,
    RuleSetText,
    RuleSetVersion,
    rules_text,
)
from counterfoil_contracts.arr_ingest.versions import Trial, TryRuleSet
from counterfoil_contracts.values import Page
from download_gateway.http.caller import CurrentCaller, WantedPage
from download_gateway.http.routing import api_router, takes

router = api_router("Hotel rules", "/api/v1/arr/rules")

_TAKES_RULES = takes(MAX_RULES_BYTES, {"application/yaml": {"schema": {"type": "string"}}})


@router.put("/{property}", openapi_extra=_TAKES_RULES)
async def put_rule_set(
    property: str, request: Request, caller: CurrentCaller, replaces: int | None = None
) -> RuleSetVersion:
    text = rules_text(await request.body())
    return await caller.ask(PutRuleSet(property=property, text=text, replaces=replaces))


@router.get("/{property}")
async def get_rule_set(
    property: str, caller: CurrentCaller, version_no: int | None = None
) -> RuleSetText:
    return await caller.ask(GetRuleSet(property=property, version_no=version_no))


@router.get("/{property}/versions")
async def list_rule_sets(
    property: str, paging: WantedPage, caller: CurrentCaller
) -> Page[RuleSetVersion]:
    return await caller.ask(ListRuleSets(property=property, paging=paging))


@router.post("/{property}/trial", openapi_extra=_TAKES_RULES)
async def try_rule_set(
    property: str, business_date: date, request: Request, caller: CurrentCaller
) -> Trial:
    text = rules_text(await request.body())
    return await caller.ask(TryRuleSet(property=property, business_date=business_date, text=text))
