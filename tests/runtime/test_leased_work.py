import asyncio

import sqlalchemy as sa

from counterfoil_contracts.operations import ListParked, ReplayParked
from counterfoil_runtime import change_signals
from counterfoil_runtime.tables import tasks
from counterfoil_runtime.telemetry import span, trace_id
from tests.runtime.shop.contracts import SHOP, AwaitEntry, PlaceOrder, Sell
from tests.support.waiting import soon


def task_of(item):
    return tasks.c.body["item"].astext == item


async def test_work_starts_without_waiting_for_the_sweep_and_leaves_no_row(market, item):
    shop = await market.start(SHOP, sweep_seconds=3600)

    await market.ask(PlaceOrder(item=item))

    await soon(lambda: market.count(shop, f"fulfilled {item}"))
    assert not await shop.ledger.values(sa.select(tasks.c.id).where(task_of(item)))


async def test_work_for_later_begins_at_its_time(market, item):
    shop = await market.start(SHOP, sweep_seconds=3600)
    await market.ask(PlaceOrder(item=f"far {item}", in_seconds=86400))
    await market.ask(PlaceOrder(item=f"near {item}", in_seconds=0.5))

    await soon(lambda: market.count(shop, f"fulfilled near {item}"))
    assert not market.script.began["fulfil", f"far {item}"]


async def test_a_retried_task_repeats_no_command_and_keeps_its_trace(market, item):
    shop = await market.start(SHOP)
    market.script.failing["fulfil", item] = 2

    with span("an order"):
        trace = trace_id()
        await market.ask(PlaceOrder(item=item))

    await soon(lambda: market.count(shop, f"fulfilled {item}"))
    assert await market.count(shop, item) == 1
    assert [began[1] for began in market.script.began["fulfil", item]] == [trace] * 3


async def test_what_keeps_failing_is_parked_until_an_operator_replays_it(market, item):
    shop = await market.start(SHOP)
    market.script.failing["fulfil", item] = 3

    await market.ask(PlaceOrder(item=item))

    await soon(lambda: market.count(shop, f"parked {item}"))
    [parked] = (await market.ask(ListParked(service=SHOP))).items
    assert (parked.kind, parked.error) == ("Fulfil", "RuntimeError: the till is jammed")
    await market.ask(ReplayParked(service=SHOP, parked_id=parked.id))
    await soon(lambda: market.count(shop, f"fulfilled {item}"))
    assert await market.count(shop, item) == 1


async def test_a_survivor_takes_over_from_a_killed_process(market, item):
    async with market.dying_shop("in leased work"):
        await market.ask(PlaceOrder(item=item))

    shop = await market.start(SHOP)

    await soon(lambda: market.count(shop, f"fulfilled {item}"))
    assert await market.count(shop, item) == 1


async def test_a_replica_that_has_lost_its_lease_commits_nothing(market, item):
    slow = await market.start(SHOP, lease_seconds=3600, sweep_seconds=3600)
    gate = market.script.close_gate("fulfil", item)
    await market.ask(PlaceOrder(item=item))
    await soon(lambda: market.script.began["fulfil", item])

    await slow.ledger.execute(tasks.update().where(task_of(item)).values(due_at=sa.func.now()))
    await market.start(SHOP)
    await soon(lambda: len(market.script.began["fulfil", item]) == 2)
    gate.set()

    await soon(lambda: market.count(slow, f"fulfilled {item}"))
    held = market.replicas[slow].worker._held
    await soon(lambda: all(task.kind != "Fulfil" for task in held.values()))
    assert await market.count(slow, f"fulfilled {item}") == 1


async def test_a_lease_is_renewed_while_its_work_goes_on(market, item):
    shop = await market.start(SHOP)
    gate = market.script.close_gate("fulfil", item)
    await market.ask(PlaceOrder(item=item))
    await soon(lambda: market.script.began["fulfil", item])
    lease = sa.select(tasks.c.due_at, tasks.c.lease_no).where(task_of(item))
    first = (await shop.ledger.execute(lease)).one()

    async def renewed():
        now = (await shop.ledger.execute(lease)).one()
        return now.due_at > first.due_at and now.lease_no == first.lease_no

    await soon(renewed)
    gate.set()
    await soon(lambda: market.count(shop, f"fulfilled {item}"))


async def test_an_orderly_stop_hands_work_on_at_once(market, item):
    gate = market.script.close_gate("fulfil", item)
    async with market.replica(SHOP, lease_seconds=3600):
        await market.ask(PlaceOrder(item=item))
        await soon(lambda: market.script.began["fulfil", item])
    gate.set()

    shop = await market.start(SHOP)

    await soon(lambda: market.count(shop, f"fulfilled {item}"))


async def test_a_waiter_is_woken_from_another_replica_without_polling(market, item, monkeypatch):
    monkeypatch.setattr(change_signals, "_POLL_SECONDS", 3600)
    waiter, other = await market.start(SHOP), await market.start(SHOP)
    with waiter.change_signals.watching(item) as woken:
        waiting = asyncio.create_task(waiter.ask(AwaitEntry(item=item)))
        await soon(lambda: market.script.began["read", item])

        sale = await other.ask(Sell(item=item))

        await soon(woken.is_set)
    assert await waiting == sale
    assert len(market.script.began["read", item]) == 2
