from collections.abc import Sequence
from dataclasses import dataclass

from counterfoil_contracts.exploration_patrol.findings import FindingKind
from exploration_patrol.explorer.trail import Exchange


@dataclass(frozen=True)
class Sighting:
    kind: FindingKind
    subject: str
    """Sightings of one kind with the same subject are one finding."""
    summary: str
    """A fact, as the user would tell it."""
    exchanges: Sequence[Exchange]


def quoted(text: str) -> str:
    line = " ".join(text.split())
    return f"“{line[:100]}…”" if len(line) > 100 else f"“{line}”"


def times(count: int) -> str:
    return {1: "once", 2: "twice", 3: "three times", 4: "four times"}.get(count, f"{count} times")
