import asyncio
from uuid import uuid4

import pytest
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from counterfoil_contracts.refusals import TooManyRequests
from counterfoil_runtime import fair_share
from counterfoil_runtime.parties import QUEUE_LENGTH, PartyContext, working_for
from counterfoil_runtime.tables import tasks
from counterfoil_runtime.task_queue import NEXT_TASKS
from tests.runtime.shop.contracts import BOOKS, SHOP, Hold, Repair, Sell
from tests.support.waiting import soon


async def request(market, party, *commands, **options):
    """Sends the commands as the gateway does for one request to the API."""
    with working_for(PartyContext(party, refusable=True)):
        return [await market.ask(command, **options) for command in commands]


async def drained(shop):
    repairs = sa.select(tasks.c.id).where(tasks.c.kind.in_(["Mend", "Fulfil"]))
    return not await shop.ledger.values(repairs.where(tasks.c.party.in_(["a", "b", "c"])))


async def test_one_partys_backlog_leaves_room_for_another(market, item):
    shop = await market.start(SHOP)
    gate = market.script.close_gate("mend", item)
    await request(market, "a", *[Repair(item=item)] * 4)

    await request(market, "b", Repair(item=f"small {item}"))

    await soon(lambda: market.count(shop, f"fulfilled small {item}"))
    assert market.script.parties["mend", item] == ["a"]
    gate.set()
    await soon(lambda: drained(shop))


async def test_waiting_parties_are_served_in_turn(market, item):
    shop = await market.start(SHOP)
    gates = [market.script.close_gate("mend", f"{name} {item}") for name in ("x", "y")]
    for name in ("x", "y"):
        await request(market, name, Repair(item=f"{name} {item}"))
        await soon(lambda name=name: market.script.began["mend", f"{name} {item}"])
    for party in "aaabbc":
        await request(market, party, Repair(item=item))

    gates[0].set()

    await soon(lambda: drained(shop))
    assert market.script.parties["mend", item] == list("abcaba")
    gates[1].set()
    await soon(lambda: market.count(shop, f"fulfilled y {item}"))


async def test_tasks_commands_and_events_inherit_the_party(market, item):
    await market.start(SHOP)
    await market.start(BOOKS)

    await request(market, "a", Repair(item=item))

    steps = [market.script.parties[step, item] for step in ("mend", "sell", "fulfil", "book")]
    await soon(lambda: all(steps))
    assert steps == [["a"]] * 4


async def test_a_full_queue_refuses_only_what_has_had_no_effect(market, item):
    shop, first = await market.start(SHOP), uuid4()
    gate, repair = market.script.close_gate("mend", item), Repair(item=item)
    accepted = await request(market, "a", repair, id=first)
    await soon(lambda: market.script.began["mend", item])
    for _ in range(QUEUE_LENGTH):
        await request(market, "a", repair)

    with pytest.raises(TooManyRequests) as refused:
        await request(market, "a", repair)

    assert refused.value.members["retry_after"] >= 1
    assert await request(market, "a", repair, id=first) == accepted
    assert await market.count(shop, f"taken in {item}") == 1 + QUEUE_LENGTH
    await request(market, "b", repair)
    await request(market, "a", Sell(item=f"first step {item}"), repair)
    with working_for(PartyContext("a")):
        await market.ask(repair)
    gate.set()
    await soon(lambda: drained(shop))
    assert await market.count(shop, f"fulfilled {item}") == 1 + QUEUE_LENGTH + 3


async def test_one_partys_open_queries_cannot_use_up_the_handlers(market, item):
    await market.start(SHOP)
    gate = market.script.close_gate("hold", item)
    crowd = asyncio.gather(*(request(market, "a", Hold(item=item)) for _ in range(600)))
    await soon(lambda: len(market.script.began["hold", item]) == 600)

    await request(market, "b", Hold(item=f"quick {item}"))

    gate.set()
    await crowd


async def test_a_partys_commands_begin_a_few_at_a_time(market, item, monkeypatch):
    monkeypatch.setattr(fair_share, "BUSY_SECONDS", 3600)
    shop = await market.start(SHOP)
    gate = market.script.close_gate("sell", item)
    crowd = asyncio.gather(*(request(market, "a", Sell(item=item)) for _ in range(50)))
    await soon(lambda: len(market.script.began["sell", item]) >= fair_share.BUSY_FOR_A_PARTY)

    await request(market, "b", Sell(item=f"quick {item}"))

    assert len(market.script.began["sell", item]) == fair_share.BUSY_FOR_A_PARTY
    gate.set()
    await crowd
    assert await market.count(shop, item) == 50


async def test_a_task_that_was_stored_without_a_party_runs(market, item):
    shop = await market.start(SHOP)
    stored = tasks.insert().values(id=uuid4(), kind="Fulfil", body={"item": item}, trace={})

    await shop.ledger.execute(stored)

    await soon(lambda: market.count(shop, f"fulfilled {item}"))


def rows_read(plan):
    rows = plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)
    here = rows * plan["Actual Loops"] if plan.get("Relation Name") == "tasks" else 0
    return here + sum(map(rows_read, plan.get("Plans", ())))


@pytest.mark.parametrize("analysed", [False, True])
async def test_looking_for_work_reads_few_rows_of_a_long_queue(market, analysed):
    shop = await market.start(SHOP)
    backlog = """INSERT INTO tasks (id, kind, party, body, trace, due_at)
        SELECT gen_random_uuid(), 'Long', greatest(n - 19995, 0), '{}', '{}',
            now() - (20001 - n) * interval '1 s'
        FROM generate_series(1, 20000) n"""
    looking = NEXT_TASKS.params(kinds=["Long"], held=[]).compile(
        dialect=postgresql.psycopg.dialect()
    )
    async with shop.ledger.engine.connect() as uncommitted:
        await uncommitted.exec_driver_sql(backlog)
        if analysed:
            await uncommitted.exec_driver_sql("ANALYZE tasks")
        explain = f"EXPLAIN (ANALYZE, FORMAT JSON) {looking}"
        [explained] = (await uncommitted.exec_driver_sql(explain, looking.params)).scalar()

    assert explained["Plan"]["Actual Rows"] == 3 + 5 + 1
    assert rows_read(explained["Plan"]) < 50
