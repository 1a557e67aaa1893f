from dataclasses import dataclass
from datetime import date

from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.snapshots import Night


@dataclass(frozen=True)
class SnapshotContent:
    """What a file says, before it is stored as a version."""

    property: str
    currency: str
    as_of: date
    nights: list[Night]
    """In order, and each of them once."""
    warnings: list[Notice]
