"""How soon a warm `counterfoil up` is ready, and what the whole installation uses at rest.

Usage: python -m tests.benchmarks.footprint
"""

import tempfile
import time
from pathlib import Path
from statistics import median

from counterfoil.stack.state import StackState
from tests.support.stack import Stack

STARTS, REST_SECONDS = 3, 60


def warm_start(stack):
    stack.run("down")
    began = time.perf_counter()
    stack.up()
    return time.perf_counter() - began


def everything(stack):
    supervisor = StackState.read(stack.home).supervisor.alive()
    return [supervisor, *supervisor.children(recursive=True)]


def cpu_seconds(stack):
    return sum(sum(process.cpu_times()[:4]) for process in everything(stack))


def main():
    with tempfile.TemporaryDirectory() as scratch, Stack(Path(scratch) / "home", {}) as stack:
        starts = [warm_start(stack) for _ in range(STARTS)]
        print(f"A warm start: {median(starts):.1f} s, at most {max(starts):.1f} s")
        stack.run("demo", cwd=scratch)
        assert not stack.admin.client.routing.lob("OFFICE").degraded
        before = cpu_seconds(stack)
        time.sleep(REST_SECONDS)
        share = (cpu_seconds(stack) - before) / REST_SECONDS
        memory = sum(process.memory_full_info().pss for process in everything(stack))
        print(f"At rest, after the demo: {share:.1%} of a core, {memory / 2**20:,.0f} MiB (PSS)")


if __name__ == "__main__":
    main()
