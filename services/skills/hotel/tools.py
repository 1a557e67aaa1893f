"""The tools that read committed days from arr-ingest. They pass its figures on unchanged."""

import asyncio
from collections.abc import Sequence
from datetime import date
from typing import Self, TypeVar

from pydantic import Field, model_validator

from counterfoil_contracts.access import ANY_REVENUE
from counterfoil_contracts.arr_ingest.days import Outcome
from counterfoil_contracts.arr_ingest.facts import FindReservations, Reservation
from counterfoil_contracts.arr_ingest.figures import check_period
from counterfoil_contracts.arr_ingest.periods import Dimension, GetPeriod, Period
from counterfoil_contracts.arr_ingest.properties import KnownProperty, ListProperties
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.messages import Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.values import Page, Paging
from counterfoil_skills import AgentTurn, Arguments, Call, SkillContext, tool
from skills.hotel.scope import Scope

_CONCURRENT_QUERIES = 8

R = TypeVar("R", bound=Model)


class PeriodQuery(Arguments):
    first: date
    last: date
    by: Dimension = "channel"
    properties: tuple[Property, ...] = Field((), description="Without any, all that have data")

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        check_period(self.first, self.last)
        return self


class ReservationsQuery(Arguments):
    number: str | None = Field(None, max_length=100, description="A confirmation number")
    property: Property | None = None
    business_date: date | None = None
    outcomes: tuple[Outcome, ...] = ()
    cursor: str | None = Field(None, max_length=200, description="The last page's `next`")


async def known_properties(context: SkillContext) -> tuple[KnownProperty, ...]:
    page = await context.ask(ListProperties())
    known = page.items
    while page.next:
        page = await context.ask(ListProperties(paging=Paging(cursor=page.next, limit=200)))
        known += page.items
    return known


async def ask_in_batches(call: Call, queries: Sequence[Query[R]]) -> list[R]:
    replies: list[R] = []
    for start in range(0, len(queries), _CONCURRENT_QUERIES):
        replies += await asyncio.gather(
            *map(call.ask, queries[start : start + _CONCURRENT_QUERIES])
        )
    return replies


@tool(level="read", role=ANY_REVENUE)
async def list_hotel_properties(call: Call) -> Page[KnownProperty]:
    """The properties that the user may see, each with its names and the span of its data."""
    return Page(items=await known_properties(call))


@tool(level="read", role=ANY_REVENUE)
async def get_hotel_figures(query: PeriodQuery, call: Call) -> Page[Period]:
    """Gives ARR, revenue, room nights and rooms sold. They are of each property's arrivals from
    `first` to `last`, in total and in groups, with the days' versions and the missing days.
    """
    properties = query.properties or [
        known.property
        for known in await known_properties(call)
        if (known.first_day or date.max) <= query.last
        and query.first <= (known.last_day or date.min)
    ]
    queries = [
        GetPeriod(property=property, first=query.first, last=query.last, by=query.by)
        for property in properties
    ]
    periods = await ask_in_batches(call, queries)
    call.origins += (day.origin for period in periods for day in period.days)
    return Page(items=tuple(periods))


def _without_guest_names(found: Page[Reservation]) -> Page[Reservation]:
    rows = tuple(row.model_copy(update={"guest_name": ""}) for row in found.items)
    return found.model_copy(update={"items": rows})


@tool(level="read", role=ANY_REVENUE, redact=_without_guest_names)
async def find_reservations(query: ReservationsQuery, call: Call) -> Page[Reservation]:
    """Reservations of the committed days, each with its outcome and the reason for it."""
    paging = Paging(cursor=query.cursor, limit=100)
    found = await call.ask(FindReservations(**query.model_dump(exclude={"cursor"}), paging=paging))
    call.origins += dict.fromkeys(row.origin_receipt for row in found.items)
    return found


async def fetch_periods(turn: AgentTurn, scope: Scope, by: Dimension = "channel") -> list[Period]:
    """Calls `get_hotel_figures` for each period of `scope`."""
    periods: list[Period] = []
    for days in scope.periods:
        query = PeriodQuery(first=days.first, last=days.last, by=by, properties=scope.properties)
        periods += (await turn.call(get_hotel_figures, query)).items
    return periods
