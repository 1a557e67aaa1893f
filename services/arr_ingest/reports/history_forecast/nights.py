"""Which of a file's rows count, and what some nights add up to."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from arr_ingest.processor.containers.refusals import refusal
from arr_ingest.processor.money import average, rounded
from counterfoil_contracts.arr_ingest.snapshots import Night, NightFigures, NightTotals
from counterfoil_contracts.i18n import Text


class CountedNights(NamedTuple):
    nights: list[Night]
    repeated: list[date]
    """The nights that had more than one row."""


def count_once(rows: Iterable[Night]) -> CountedNights:
    """History wins over a forecast. Rows of one block that disagree can't be told apart."""
    blocks: dict[date, dict[bool, Night]] = {}
    repeated = set()
    for row in rows:
        if row.night in blocks:
            repeated.add(row.night)
        if blocks.setdefault(row.night, {}).setdefault(row.history, row) != row:
            cause = Text("The file has two different rows of {night}.", night=row.night)
            remedy = Text("Export the report for one whole hotel, not by room class or type.")
            raise refusal("conflicting_duplicate", cause, remedy)
    nights = [found.get(True) or found[False] for _, found in sorted(blocks.items())]
    return CountedNights(nights, sorted(repeated))


def empty_figures(nights: Iterable[Night]) -> list[str]:
    """The metrics that some night lacks. No-shows are left out, since no forecast has them."""
    empty = {name for night in nights for name, value in night if value is None}
    return sorted(empty - {"no_show_rooms"})


def add_up(nights: Sequence[Night], currency: str) -> NightTotals:
    occupied = sum(night.rooms_occupied for night in nights)
    available = sum(night.rooms_available for night in nights)
    revenue = sum((night.room_revenue for night in nights), Decimal())
    return NightTotals(
        nights=len(nights),
        rooms_occupied=occupied,
        rooms_available=available,
        occupancy=_percentage(occupied, available),
        room_revenue=rounded(revenue, currency),
        adr=average(revenue, occupied, currency),
        revpar=average(revenue, available, currency),
    )


def with_ratios(night: Night, currency: str) -> NightFigures:
    return NightFigures(**dict(add_up([night], currency)) | dict(night))


def totals_by_block(nights: Sequence[Night], currency: str) -> dict[str, NightTotals]:
    return {
        "history": add_up([night for night in nights if night.history], currency),
        "forecast": add_up([night for night in nights if not night.history], currency),
        "total": add_up(nights, currency),
    }


def _percentage(part: int, whole: int) -> Decimal | None:
    return (Decimal(100 * part) / whole).quantize(Decimal("0.01"), ROUND_HALF_UP) if whole else None
