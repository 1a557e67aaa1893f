"""Figures over a range of days, from each day's current version."""

from datetime import date
from typing import Literal, Self

from pydantic import Field, model_validator

from counterfoil_contracts.access import ANY_REVENUE, Access
from counterfoil_contracts.arr_ingest.days import Figures, Notice
from counterfoil_contracts.arr_ingest.figures import check_period
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.endpoints import HOTEL_DAYS
from counterfoil_contracts.messages import Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR
from counterfoil_contracts.values import Money

Dimension = Literal["channel", "rate_code", "room_type", "business_date"]


class PeriodFigures(Figures):
    opera_revenue: Money = Field(description="The same rooms at OPERA's own rates")
    opera_arr: Money | None


class Group(PeriodFigures):
    name: str


class PeriodDay(Model):
    business_date: date
    daily_version_id: int
    version_no: int
    provisional: bool
    origin: Origin


class Period(Model):
    property: str
    first: date
    last: date
    by: Dimension
    totals: tuple[PeriodFigures, ...] = Field(description="One for each currency")
    groups: tuple[Group, ...]
    days: tuple[PeriodDay, ...] = Field(description="The versions that the figures rest on")
    missing_days: tuple[date, ...]
    warnings: tuple[Notice, ...] = Field((), description="Why it differs from the sum of its days")


class GetPeriod(Query[Period]):
    endpoint = HOTEL_DAYS.get("/days/{property}", aliases={"first": "from", "last": "to"})
    access = Access(role=ANY_REVENUE)
    senders = (GATEWAY, ORCHESTRATOR)

    property: Property
    first: date
    last: date
    by: Dimension = "channel"

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        check_period(self.first, self.last)
        return self
