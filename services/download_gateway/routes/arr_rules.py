"""Routes that take a rule set as YAML."""

from datetime import date
from typing import Annotated

from fastapi import Query, Request

from counterfoil_contracts.arr_ingest.reprocessing import PeriodTrial, TryRuleSetOnPeriod
from counterfoil_contracts.arr_ingest.rule_sets import (
    MAX_RULES_BYTES,
    LiveRuleSet,
    PutRuleSet,
    rules_text,
)
from counterfoil_contracts.arr_ingest.versions import Trial, TryRuleSet
from counterfoil_contracts.endpoints import HOTEL_RULES
from download_gateway.http.caller import CurrentCaller
from download_gateway.http.routing import api_router, takes

router = api_router(HOTEL_RULES)

_TAKES_RULES = takes(MAX_RULES_BYTES, {"application/yaml": {"schema": {"type": "string"}}})


@router.put("/rules/{property}", openapi_extra=_TAKES_RULES)
async def put_rule_set(
    property: str, request: Request, caller: CurrentCaller, replaces: int | None = None
) -> LiveRuleSet:
    text = rules_text(await request.body())
    return await caller.ask(PutRuleSet(property=property, text=text, replaces=replaces))


@router.post("/rules/{property}/trial", openapi_extra=_TAKES_RULES)
async def try_rule_set(
    property: str, business_date: date, request: Request, caller: CurrentCaller
) -> Trial:
    text = rules_text(await request.body())
    return await caller.ask(TryRuleSet(property=property, business_date=business_date, text=text))


@router.post("/rules/{property}/period-trial", openapi_extra=_TAKES_RULES)
async def try_rule_set_on_period(
    property: str,
    first: Annotated[date, Query(alias="from")],
    last: Annotated[date, Query(alias="to")],
    request: Request,
    caller: CurrentCaller,
) -> PeriodTrial:
    text = rules_text(await request.body())
    return await caller.ask(
        TryRuleSetOnPeriod(property=property, first=first, last=last, text=text)
    )
