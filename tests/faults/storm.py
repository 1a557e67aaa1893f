"""`make faults`: a load, kills at random, and the audit.

A seed settles the kills, their order and the errands. What each kill interrupts is up to timing.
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
from tests.faults.clerk import PATIENCE_SECONDS
from tests.faults.fleet import REPLICAS, SERVERS, Fleet
from tests.faults.load import Load
from tests.support.waiting import eventually


class Strike(NamedTuple):
    victim: str
    hang: float = 0
    lose_store: bool = False


def plan(kills, random):
    """Dealt from shuffled decks, so that nobody is spared. One more loses JetStream's store."""

    def deal():
        deck = [*REPLICAS, *SERVERS, *SERVERS]
        while True:
            yield from random.sample(deck, len(deck))

    strikes = [Strike(victim, random.choice((0, 0, 0.5, 3))) for victim in islice(deal(), kills)]
    strikes.insert(random.randint(kills // 4, kills * 3 // 4), Strike("nats", 0.5, lose_store=True))
    return strikes


def weather(fleet, load, strikes, *, operations, desks, tell=lambda _: None):
    """Spreads the strikes evenly over the operations, and waits for nothing to recover."""
    settled = load.journal.operations
    share = operations // (len(strikes) + 1) + 1

    def let_a_share_settle():
        goal = len(settled) + share
        eventually(lambda: len(settled) >= goal, seconds=2 * PATIENCE_SECONDS)

    with load.running(desks):
        for strike in strikes:
            let_a_share_settle()
            tell(f"{len(settled):>6} operations: {strike}")
            fleet.strike(strike.victim, hang=strike.hang, lose_store=strike.lose_store)
        let_a_share_settle()
    eventually(fleet.ready, seconds=PATIENCE_SECONDS)


def main(seed: int = 1, operations: int = 1500, kills: int = 60, desks: int = 8):
    home, strikes = Path(mkdtemp(prefix="counterfoil-faults-")), plan(kills, Random(seed))
    print(f"Seed {seed}. The logs and the journal are in {home}, which is kept after a fault.")
    began = time.monotonic()
    with Fleet(home, settings={}) as fleet, Load(fleet, fleet.urls, seed) as load:
        try:
            weather(fleet, load, strikes, operations=operations, desks=desks, tell=print)
        finally:
            load.journal.write(home / "journal.jsonl")
        findings = audit(fleet, load)

    journal = load.journal
    repeated = sum(bool(operation.setbacks) for operation in journal.operations)
    print(f"\n{len(journal.operations):,} operations in {time.monotonic() - began:.0f} s")
    print(f"{repeated:,} of them were sent more than once")
    _tally("Kills", (strike.victim.removesuffix(".2") for strike in strikes))
    _tally("Effects", (kind for kind, *_ in journal.promised))
    _tally("Owned up to", journal.setbacks)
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
