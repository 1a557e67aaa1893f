"""A hotel's budget of rooms and room revenue."""

from datetime import date
from typing import Annotated

from pydantic import Field

from counterfoil_contracts.access import ANY_REVENUE, Access
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.endpoints import HOTELS
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.values import Blob, Money

MAX_BUDGET_BYTES = 5 * 1024 * 1024

Year = Annotated[int, Field(ge=2000, le=2099)]

_PATH = "/properties/{property}/budget"
_PERIOD = {"first": "from", "last": "to"}


class BudgetMonth(Model):
    month: str = Field(description="Such as 2026-03")
    nights: int = Field(description="How many of its nights have a budget")
    rooms: int
    room_revenue: Money
    adr: Money | None
    spread: bool = Field(description="It was given by month, and each night has an equal share")


class Budget(Model):
    property: str
    currency: str
    months: tuple[BudgetMonth, ...]


class PutBudget(Command[Budget]):
    """Replaces the budget of the nights that a sheet covers, and answers with those months."""

    access = Access(role="revenue:{property}", agents=False)
    deadline_seconds = 60

    property: Property
    sheet: Blob
    year: Year | None = Field(None, description="Of the months that the sheet gives without one")


class _OfNights(Model):
    property: Property
    first: date | None = Field(None, description="The first night; without it, from the start")
    last: date | None = Field(None, description="The last night; without it, to the end")


class GetBudget(_OfNights, Query[Budget]):
    """A hotel's budget, added up by month."""

    endpoint = HOTELS.get(_PATH, aliases=_PERIOD)
    access = Access(role=ANY_REVENUE)


class DeleteBudget(_OfNights, Command[Budget]):
    """Deletes the budget of these nights, and answers with what is left."""

    endpoint = HOTELS.delete(_PATH, aliases=_PERIOD)
    access = Access(role="revenue:{property}", agents=False)


class InvalidBudget(Refusal):
    """The sheet can't be read with certainty. `cell` names the place, if there is one."""

    status, code = 422, "invalid_budget"


class ProfileRequired(Refusal):
    status, code = 409, "profile_required"
