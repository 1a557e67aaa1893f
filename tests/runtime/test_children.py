import os
from functools import partial

import pytest

from counterfoil_runtime.children import ChildFailed, LimitExceeded, Limits, run_in_child

LIMITS = Limits(memory_bytes=256 * 2**20, cpu_seconds=1)


async def test_a_child_returns_its_result_and_sees_no_secret():
    assert await run_in_child(partial(sum, [1, 2]), LIMITS) == 3
    assert await run_in_child(partial(os.getenv, "PATH"), LIMITS) is None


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
