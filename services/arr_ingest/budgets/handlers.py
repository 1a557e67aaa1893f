"""Puts, reads and deletes a hotel's budget."""

from datetime import date
from functools import partial
from io import BytesIO

import sqlalchemy as sa

from arr_ingest import access
from arr_ingest.budgets.sheet import read_budget
from arr_ingest.processor.money import average, rounded
from arr_ingest.tables import budgets, profiles
from counterfoil_contracts.arr_ingest.budgets import (
    Budget,
    BudgetMonth,
    DeleteBudget,
    GetBudget,
    InvalidBudget,
    ProfileRequired,
    PutBudget,
)
from counterfoil_contracts.i18n import Text
from counterfoil_runtime.children import LimitExceeded, Limits, run_in_child
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work
from counterfoil_text.calendar import month_end

feature = Feature()

_PARSING = Limits(memory_bytes=512 * 1024**2, cpu_seconds=10)


@feature.handles(PutBudget)
async def put_budget(command: PutBudget, work: Work) -> Budget:
    property = command.property
    currency = await _currency(work.reads, property)
    names = await work.reads.value(sa.select(profiles.c.names).filter_by(property=property))
    await work.objects.transit.get(command.sheet, sheet := BytesIO())
    read = partial(read_budget, sheet.getvalue(), currency, command.year, [property, *names])
    try:
        nights = await run_in_child(read, _PARSING)
    except LimitExceeded:
        raise InvalidBudget(
            Text("This file takes too much to read. Save the budget's sheet by itself.")
        ) from None
    await work.db.lock("budget", property)
    dates = [each.night for each in nights]
    covered = budgets.c.night.in_(dates)
    await work.db.execute(budgets.delete().filter_by(property=property).where(covered))
    rows = [each._asdict() | {"property": property} for each in nights]
    await work.db.execute(budgets.insert(), rows)
    return await _by_month(work.db, property, min(dates).replace(day=1), month_end(max(dates)))


@feature.handles(GetBudget)
async def get_budget(query: GetBudget, work: Work) -> Budget:
    access.require_reader(work.actor, query.property)
    return await _by_month(work.db, query.property, query.first, query.last)


@feature.handles(DeleteBudget)
async def delete_budget(command: DeleteBudget, work: Work) -> Budget:
    nights = _nights(command.property, command.first, command.last)
    await work.db.execute(budgets.delete().where(nights))
    return await _by_month(work.db, command.property)


async def _currency(db: Db, property: str) -> str:
    if currency := await db.value(sa.select(profiles.c.currency).filter_by(property=property)):
        return str(currency)
    raise ProfileRequired(
        Text(
            "{property} has no profile. Set one first: a budget is in the profile's currency.",
            property=property,
        )
    )


def _nights(property: str, first: date | None, last: date | None) -> sa.ColumnElement[bool]:
    period = budgets.c.night.between(first or date.min, last or date.max)
    return period & (budgets.c.property == property)


async def _by_month(
    db: Db, property: str, first: date | None = None, last: date | None = None
) -> Budget:
    currency = await _currency(db, property)
    month = sa.func.to_char(budgets.c.night, "YYYY-MM").label("month")
    sums = sa.select(
        month,
        sa.func.count().label("nights"),
        sa.cast(sa.func.sum(budgets.c.rooms), sa.BigInteger).label("rooms"),
        sa.func.sum(budgets.c.room_revenue).label("revenue"),
        sa.func.bool_and(budgets.c.spread).label("spread"),
    )
    found = await db.execute(
        sums.where(_nights(property, first, last)).group_by(month).order_by(month)
    )
    months = (
        BudgetMonth(
            **row._mapping,
            room_revenue=rounded(row.revenue, currency),
            adr=average(row.revenue, row.rooms, currency),
        )
        for row in found
    )
    return Budget(property=property, currency=currency, months=tuple(months))
