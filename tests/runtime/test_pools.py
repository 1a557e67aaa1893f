import asyncio
import threading
from itertools import count

import pytest

from counterfoil_contracts.refusals import TooManyRequests
from counterfoil_runtime.fair_share import FairShare
from counterfoil_runtime.parties import QUEUE_LENGTH, PartyContext, working_for
from counterfoil_runtime.pools import Pool, ThreadPool
from tests.support.waiting import soon


def jobs(party, how_many=50):
    return [f"{party}{number}" for number in range(1, how_many + 1)]


def test_parties_that_came_first_leave_a_slot_for_the_next():
    shares = FairShare(4)

    assert shares.grant({"a": jobs("a")}) == ["a1", "a2"]
    assert shares.grant({"b": jobs("b")}) == ["b1"]
    assert shares.grant({"c": jobs("c")}) == ["c1"]
    assert shares.grant({"d": jobs("d")}) == []


def test_a_single_slot_goes_round_the_parties():
    shares, order = FairShare(1, clock=count(1).__next__), []
    waiting = {"a": jobs("a", 3), "b": jobs("b", 1), "c": jobs("c", 2)}

    while granted := shares.grant(waiting):
        order += granted
        waiting[granted[0][0]].pop(0)
        shares.release(granted[0])

    assert order == ["a1", "b1", "c1", "a2", "c2", "a3"]


def test_jobs_start_a_few_at_a_time_and_slow_ones_let_more_in():
    now = 100
    shares = FairShare(128, clock=lambda: now)

    assert shares.grant({"a": jobs("a")}) == ["a1", "a2", "a3"]
    assert shares.grant({"a": ["a4"]}) == []
    assert len(shares.grant({party: [party] for party in jobs("other")})) == 13
    now += 1
    assert shares.grant({"a": jobs("a")[3:]}) == ["a4", "a5", "a6"]


class PoolUsers:
    """Tasks that enter a pool, and stay until they are let go."""

    def __init__(self, slots):
        self.pool, self.entered, self.leave = Pool(slots), [], asyncio.Event()

    async def enter(self, party):
        with working_for(party):
            async with self.pool.slot():
                self.entered.append(party.name)
                await self.leave.wait()

    async def send(self, party, how_many=1):
        tasks = [asyncio.create_task(self.enter(party)) for _ in range(how_many)]
        await asyncio.sleep(0)
        return tasks


async def test_past_its_queue_a_request_is_refused_while_other_work_waits():
    users, asking = PoolUsers(1), PartyContext("a", refusable=True)
    waiting = await users.send(asking, 1 + QUEUE_LENGTH)

    with pytest.raises(TooManyRequests) as refused:
        await users.enter(asking)
    waiting += await users.send(PartyContext("a"))
    waiting += await users.send(PartyContext("b", refusable=True))
    users.leave.set()
    await asyncio.gather(*waiting)

    assert QUEUE_LENGTH >= 25
    assert refused.value.members["retry_after"] >= 1
    assert users.entered == ["a", "b", *"a" * (QUEUE_LENGTH + 1)]


async def test_a_request_is_refused_before_it_can_time_out_in_the_queue():
    users, now = PoolUsers(1), asyncio.get_running_loop().time()
    first = await users.send(PartyContext("a"))

    with pytest.raises(TooManyRequests):
        await users.enter(PartyContext("b", refusable=True, wait_until=now))
    users.leave.set()
    await asyncio.gather(
        *first, users.enter(PartyContext("b", refusable=True, wait_until=now + 60))
    )

    assert users.entered == ["a", "b"]


async def test_a_cancelled_task_gives_up_its_slot_or_its_place_in_the_queue():
    users = PoolUsers(1)
    inside, waiting = await users.send(PartyContext("a"), 2)
    last = await users.send(PartyContext("a"))

    waiting.cancel()
    inside.cancel()
    users.leave.set()
    await asyncio.gather(*last)

    assert users.entered == ["a", "a"]


async def test_slow_tasks_of_one_party_come_to_fill_half_the_pool():
    users = PoolUsers(10)
    crowd = await users.send(PartyContext("a"), 10)

    await soon(lambda: len(users.entered) == 5)
    users.leave.set()
    await asyncio.gather(*crowd)


async def test_a_cancelled_call_keeps_its_slot_until_its_thread_ends():
    pool, began, go = ThreadPool(2), threading.Event(), threading.Event()
    with working_for(PartyContext("a")):
        first = asyncio.create_task(pool.run(lambda: began.set() or go.wait(60)))
        await soon(began.is_set)
        first.cancel()
        second = asyncio.create_task(pool.run(go.is_set))

    assert await pool.run(go.is_set) is False
    go.set()
    assert await second is True
    assert first.cancelled()
