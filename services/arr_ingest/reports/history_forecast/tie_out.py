"""Compares the rows with OPERA's own results, for each night and for the whole report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from math import isclose

from arr_ingest.reports.history_forecast.reader import (
    NIGHT_RESULTS,
    REPORT_RESULTS,
    ParsedReport,
    read_amount,
)
from counterfoil_contracts.arr_ingest.snapshots import Night


@dataclass(frozen=True)
class Tie:
    tag: str
    night: date | None
    """None for the whole report."""
    stated: str
    counted: Decimal

    def agrees(self) -> bool:
        """To half a cent, or to the nine digits that OPERA keeps in delimited text."""
        stated = read_amount(self.stated)
        return stated is not None and isclose(stated, self.counted, rel_tol=1e-8, abs_tol=0.005)

    def __str__(self) -> str:
        counted = round(self.counted, 2).normalize()
        return f"{self.night or ''} {self.tag} {self.stated[:16]} ≠ {counted:f}".strip()


def tie_out(report: ParsedReport) -> list[Tie]:
    """OPERA adds up every row, so a night that has two counts twice here."""
    ties = [*_ties(REPORT_RESULTS, report.totals, [row.night for row in report.rows], None)]
    for night, text in report.rows:
        ties += _ties(NIGHT_RESULTS, text, [night], night.night)
    return ties


def _ties(
    results: Mapping[str, str], stated: Mapping[str, str], rows: Sequence[Night], night: date | None
) -> Iterator[Tie]:
    for tag, figure in results.items():
        if stated.get(tag) and (counted := _count(figure, rows)) is not None:
            yield Tie(tag, night, stated[tag], counted)


def _count(figure: str, rows: Sequence[Night]) -> Decimal | None:
    def total(name: str) -> Decimal:
        return Decimal(sum(getattr(row, name) or 0 for row in rows))

    occupied, available = total("rooms_occupied"), total("rooms_available")
    match figure:
        case "occupancy":
            return 100 * occupied / available if available else None
        case "adr":
            return total("room_revenue") / occupied if occupied else None
    return total(figure)
