"""`make faults`: a load, kills at random, and the audit.

The seed fixes the kills, their order and the errands. What a kill interrupts depends on timing.
"""

import shutil
import time
from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import mkdtemp
from typing import NamedTuple

import typer

from tests.faults.audit import audit
from tests.faults.fleet import REPLICAS, SERVERS, Fleet
from tests.faults.load import Load
from tests.faults.retrying_client import PATIENCE_SECONDS
from tests.support.waiting import eventually


class Kill(NamedTuple):
    victim: str
    hang: float = 0
    lose_store: bool = False


def plan(kills, random):
    """Victims come from shuffled decks, so each is hit. An extra kill deletes NATS's store."""

    def deal():
        deck = [*REPLICAS, *SERVERS, *SERVERS]
        while True:
            yield from random.sample(deck, len(deck))

    planned = [Kill(victim, random.choice((0, 0, 0.5, 3))) for victim in islice(deal(), kills)]
    planned.insert(random.randint(kills // 4, kills * 3 // 4), Kill("nats", 0.5, lose_store=True))
    return planned


def run_storm(fleet, load, planned, *, operations, desks, tell=lambda _: None):
    """Spreads the kills evenly over the operations, without waiting for recovery in between."""
    settled = load.journal.operations
    share = operations // (len(planned) + 1) + 1

    def wait_for_a_share():
        goal = len(settled) + share
        eventually(lambda: len(settled) >= goal, seconds=2 * PATIENCE_SECONDS)

    with load.running(desks):
        for kill in planned:
            wait_for_a_share()
            tell(f"{len(settled):>6} operations: {kill}")
            fleet.kill(kill.victim, hang=kill.hang, lose_store=kill.lose_store)
        wait_for_a_share()
    eventually(fleet.ready, seconds=PATIENCE_SECONDS)


def main(seed: int = 1, operations: int = 1500, kills: int = 60, desks: int = 8):
    home, planned = Path(mkdtemp(prefix="counterfoil-faults-")), plan(kills, Random(seed))
    print(f"Seed {seed}. The logs and the journal are in {home}, which is kept after a fault.")
    began = time.monotonic()
    with Fleet(home, settings={}) as fleet, Load(fleet, fleet.urls, seed) as load:
        try:
            run_storm(fleet, load, planned, operations=operations, desks=desks, tell=print)
        finally:
            load.journal.write(home / "journal.jsonl")
        findings = audit(fleet, load)

    journal = load.journal
    repeated = sum(bool(operation.retries) for operation in journal.operations)
    print(f"\n{len(journal.operations):,} operations in {time.monotonic() - began:.0f} s")
    print(f"{repeated:,} of them were sent more than once")
    _tally("Kills", (kill.victim.removesuffix(".2") for kill in planned))
    _tally("Effects", (kind for kind, *_ in journal.promised))
    _tally("Reported failures", journal.reported_failures)
    print(f"Links followed: {len(journal.links):,}")
    _tally("Faults", (finding.fault for finding in findings))
    for finding in findings:
        print(f"{finding.fault}: {finding.detail}")
    if findings:
        raise typer.Exit(1)
    shutil.rmtree(home)


def _tally(title, names):
    counts = Counter(names)
    each = ", ".join(f"{name} {count}" for name, count in sorted(counts.items()))
    print(f"{title}: {counts.total():,}", f"({each})" if counts else "")


if __name__ == "__main__":
    typer.run(main)
