import asyncio
import os
from functools import partial

import pytest

from counterfoil_contracts.refusals import NotFound
from counterfoil_runtime.children import ChildFailed, LimitExceeded, Limits, run_in_child
from counterfoil_runtime.parties import PartyContext, working_for
from tests.runtime import child_jobs
from tests.support.waiting import soon

LIMITS = Limits(memory_bytes=256 * 2**20, cpu_seconds=1)


async def test_a_child_returns_its_result_and_sees_no_secret():
    assert await run_in_child(partial(sum, [1, 2]), LIMITS) == 3
    assert await run_in_child(partial(os.getenv, "PATH"), LIMITS) is None


async def test_a_child_that_reads_settings_keeps_the_environment():
    limits = Limits(2**30, cpu_seconds=10, keeps_environment=True)
    assert await run_in_child(partial(os.getenv, "HOME"), limits) == os.environ["HOME"]


@pytest.mark.parametrize(
    ("call", "limit"),
    [(partial(bytearray, 2**30), "memory"), (partial(sum, range(10**12)), "time")],
)
async def test_a_child_is_stopped_at_its_limits(call, limit):
    with pytest.raises(LimitExceeded) as exceeded:
        await run_in_child(call, LIMITS)
    assert exceeded.value.limit == limit


@pytest.mark.parametrize("call", [partial(int, "x"), partial(os._exit, 3)])
async def test_a_child_that_raises_or_dies_has_failed(call):
    with pytest.raises(ChildFailed):
        await run_in_child(call, LIMITS)


async def test_a_refusal_in_a_child_is_raised_for_its_caller():
    with pytest.raises(NotFound, match="No such page") as refused:
        await run_in_child(child_jobs.refuse, Limits(2**30, cpu_seconds=10))
    assert refused.value.members == {"page": 3}


async def test_only_a_child_that_proves_heavy_loses_priority():
    limits, ours = Limits(2**30, cpu_seconds=10), os.nice(0)

    assert await run_in_child(partial(os.nice, 0), limits) == ours
    assert await run_in_child(partial(child_jobs.niceness_after, 1.5), limits) == min(ours + 5, 19)


async def test_a_crowd_of_children_leaves_a_slot_and_the_shared_threads_free(tmp_path):
    limits, stuck = Limits(2**30, cpu_seconds=10), partial(child_jobs.wait_for_file, tmp_path)
    with working_for(PartyContext("crowd")):
        crowd = [asyncio.create_task(run_in_child(stuck, limits)) for _ in range(40)]
    try:
        await soon(lambda: len(list(tmp_path.iterdir())) >= 2)

        async with asyncio.timeout(60):
            assert await asyncio.to_thread(sum, [1, 2]) == 3
            assert await run_in_child(partial(sum, [1, 2]), limits) == 3
        assert len(await asyncio.to_thread(os.listdir, tmp_path)) == 2
    finally:
        for child in crowd:
            child.cancel()
        await asyncio.wait(crowd)
