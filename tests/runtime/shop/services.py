"""The two services' handlers. A test steers them through `Script`, which is their state."""

import asyncio
import secrets
import time
from collections import defaultdict
from contextlib import nullcontext
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sa

from counterfoil_contracts.services import GATEWAY
from counterfoil_contracts.values import Done
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_runtime.parties import current_party
from counterfoil_runtime.service import Plugin, Service
from counterfoil_runtime.telemetry import trace_id
from counterfoil_runtime.work import Task
from tests.runtime.shop.contracts import (
    BOOKS,
    SHOP,
    AwaitEntry,
    Brochure,
    GetBrochure,
    Hold,
    PlaceOrder,
    Repair,
    Sale,
    Sell,
    Sold,
    SoldOut,
)

entries = sa.table("entries", sa.column("number"), sa.column("item"))
shop, books, loyalty = Feature(), Feature(), Feature()


class Script:
    def __init__(self):
        self.began = defaultdict(list)  # by step and item: when, and in which trace
        self.failing = {}  # by step and item: how many more times
        self.abandoned = set()  # the steps that next wait for something that is cancelled
        self.gates = {}  # by step and item: what it waits for
        self.parties = defaultdict(list)  # by step and item: for whom
        self.with_plugin = set()  # the services that start with it

    async def step(self, *name):
        self.began[name].append((time.monotonic(), trace_id()))
        self.parties[name].append(current_party().name)
        if gate := self.gates.get(name):
            await gate.wait()
        if name in self.abandoned:
            self.abandoned.remove(name)
            errand = asyncio.Future()
            errand.cancel()
            await errand
        if self.failing.get(name, 0) > 0:
            self.failing[name] -= 1
            raise RuntimeError("the till is jammed\nsecret second line")

    def close_gate(self, *name):
        return self.gates.setdefault(name, asyncio.Event())


async def numbers(db, item):
    return await db.values(sa.select(entries.c.number).where(entries.c.item == item))


async def enter(work, item):
    work.wake(item)
    return await work.db.value(entries.insert().values(item=item).returning(entries.c.number))


@shop.handles(Sell)
async def sell(command, work):
    if command.only_once and await numbers(work.db, command.item):
        raise SoldOut("There was only one.", item=command.item)
    sale = Sale(number=await enter(work, command.item))
    work.publish(Sold(item=command.item))
    await work.state.step("sell", command.item)
    if command.note == "slow step":
        await work.objects.own.check()
    return sale


@shop.handles(Hold)
async def hold(query, work):
    await work.state.step("hold", query.item)
    await work.state.step("held", query.item)
    return Done()


@shop.handles(GetBrochure)
async def get_brochure(query, work):
    pairs = query.characters // 2
    return Brochure(text="ab" * pairs if query.repetitive else secrets.token_hex(pairs))


@shop.handles(AwaitEntry)
async def await_entry(query, work):
    async def read():
        found = await numbers(work.db, query.item)
        await work.state.step("read", query.item)
        return found

    [number] = await work.until(query.item, read, bool, seconds=10)
    return Sale(number=number)


class Fulfil(Task):
    item: str


@shop.handles(PlaceOrder)
async def order(command, work):
    work.start(Fulfil(item=command.item), at=work.now + timedelta(seconds=command.in_seconds))
    return Done()


async def note_parking(task, error, work):
    await enter(work, f"parked {task.item}")


@shop.works(Fulfil, tries=3, on_parked=note_parking)
async def fulfil(task, lease):
    await lease.ask(Sell(item=task.item), id=lease.id_of("sell"))
    await lease.state.step("fulfil", task.item)
    async with lease.step(last=True) as work:
        await enter(work, f"fulfilled {task.item}")


class Mend(Task):
    item: str


@shop.handles(Repair)
async def repair(command, work):
    await enter(work, f"taken in {command.item}")
    work.start(Mend(item=command.item))
    return Done()


@shop.works(Mend, at_once=2, bounded=True)
async def mend(task, lease):
    await lease.state.step("mend", task.item)
    async with lease.step(last=True) as work:
        work.start(Fulfil(item=task.item))


@books.on(Sold)
async def book_sale(event, work):
    await work.state.step("book", event.item)
    await enter(work, event.item)


@loyalty.on(Sold)
async def give_points(event, work):
    await work.ask(AwaitEntry(item=event.item))
    await enter(work, f"points for {event.item}")
    await work.state.step("points", event.item)


def service(name, script):
    features = {SHOP: [shop], BOOKS: [books], GATEWAY: []}[name]
    history = MigrationHistory(sa.MetaData(), Path(__file__).parent / "migrations")
    plugins = [Plugin("loyalty", features=[loyalty])] if name in script.with_plugin else []
    return Service(name, history, features, lambda _: nullcontext(script), plugins)
