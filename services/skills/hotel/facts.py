"""The tools that read committed facts. Every figure is arr-ingest's, as it gave it."""

import asyncio
from datetime import date
from typing import Self

from pydantic import Field, model_validator

from counterfoil_contracts.arr_ingest.days import Outcome
from counterfoil_contracts.arr_ingest.facts import FindReservations, Reservation
from counterfoil_contracts.arr_ingest.periods import (
    MAX_PERIOD_DAYS,
    Dimension,
    GetPeriod,
    KnownProperty,
    ListProperties,
    Period,
)
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.values import Page, Paging
from counterfoil_skills import AgentTurn, Arguments, Call, Tool
from skills.hotel.scope import Scope

ANY_REVENUE = "revenue:*"
_AT_ONCE = 8


class FiguresWanted(Arguments):
    first: date
    last: date
    by: Dimension = "channel"
    properties: tuple[Property, ...] = Field((), description="Without any, all that have data")

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if not 0 <= (self.last - self.first).days < MAX_PERIOD_DAYS:
            raise ValueError(f"a period runs forwards, for at most {MAX_PERIOD_DAYS} days")
        return self


class RowsWanted(Arguments):
    number: str | None = Field(None, max_length=100, description="A confirmation number")
    property: Property | None = None
    business_date: date | None = None
    outcomes: tuple[Outcome, ...] = ()
    cursor: str | None = Field(None, max_length=200, description="The last page's `next`")


async def known_properties(_: Arguments, call: Call) -> Page[KnownProperty]:
    page = await call.ask(ListProperties())
    known = list(page.items)
    while page.next:
        page = await call.ask(ListProperties(paging=Paging(cursor=page.next, limit=200)))
        known += page.items
    return Page(items=tuple(known))


async def _figures(wanted: FiguresWanted, call: Call) -> Page[Period]:
    properties = wanted.properties or [
        known.property
        for known in (await known_properties(wanted, call)).items
        if known.first_day <= wanted.last and wanted.first <= known.last_day
    ]
    asked = wanted.model_dump(exclude={"properties"})
    periods: list[Period] = []
    for start in range(0, len(properties), _AT_ONCE):
        batch = properties[start : start + _AT_ONCE]
        periods += await asyncio.gather(*(call.ask(GetPeriod(property=p, **asked)) for p in batch))
    call.origins += (day.origin for period in periods for day in period.days)
    return Page(items=tuple(periods))


async def _reservations(wanted: RowsWanted, call: Call) -> Page[Reservation]:
    paging = Paging(cursor=wanted.cursor, limit=100)
    found = await call.ask(FindReservations(**wanted.model_dump(exclude={"cursor"}), paging=paging))
    call.origins += dict.fromkeys(row.origin_receipt for row in found.items)
    return found


def _nameless(found: Page[Reservation]) -> Page[Reservation]:
    rows = tuple(row.model_copy(update={"guest_name": ""}) for row in found.items)
    return found.model_copy(update={"items": rows})


list_hotel_properties = Tool(
    name="list_hotel_properties",
    description=(
        "The properties that the user may see, each with its first and last committed day."
    ),
    level="read",
    arguments=Arguments,
    output=Page[KnownProperty],
    run=known_properties,
    role=ANY_REVENUE,
)
get_hotel_figures = Tool(
    name="get_hotel_figures",
    description=""
    "For each property: ARR, revenue, room nights and rooms sold of the arrivals from"
    " `first` to "
    "`last`, in total and in groups, with the days' versions and the days that are missing.",
    level="read",
    arguments=FiguresWanted,
    output=Page[Period],
    run=_figures,
    role=ANY_REVENUE,
)
find_reservations = Tool(
    name="find_reservations",
    description=(
        "Reservations of the committed days, each with its outcome and the reason for it."
    ),
    level="read",
    arguments=RowsWanted,
    output=Page[Reservation],
    run=_reservations,
    role=ANY_REVENUE,
    redact=_nameless,
)


async def fetch(turn: AgentTurn, scope: Scope, by: Dimension) -> list[Period]:
    periods: list[Period] = []
    for days in scope.periods:
        wanted = FiguresWanted(first=days.first, last=days.last, by=by, properties=scope.properties)
        periods += (await turn.call(get_hotel_figures, wanted)).items
    return periods
