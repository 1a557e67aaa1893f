"""The geometry of a chart of occupancy by night. A night is 1 wide, and a point is 1 high."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Self

from counterfoil_contracts.arr_ingest.flash import FlashNight
from counterfoil_text.calendar import DAY

_LABELS = 4


@dataclass(frozen=True)
class Chart:
    first: date
    count: int
    nights: tuple[FlashNight, ...]

    @classmethod
    def of(cls, nights: Iterable[FlashNight], first: date, count: int) -> Self:
        inside = tuple(each for each in nights if 0 <= (each.night - first).days < count)
        return cls(first, count, inside)

    @cached_property
    def top(self) -> Decimal:
        """An oversold night stands above 100."""
        values = (value for each in self.nights for value in (each.occupancy, each.last_year))
        return max(Decimal(100), *(value or Decimal(0) for value in values))

    def x(self, night: date) -> int:
        return (night - self.first).days

    def pickup(self, night: FlashNight) -> Decimal:
        """The part of a bar that is new. A night that lost rooms has none."""
        if night.occupancy is None or night.before_pickup is None:
            return Decimal(0)
        return max(night.occupancy - night.before_pickup, Decimal(0))

    def last_year(self) -> str:
        """An SVG path, which breaks where a night has no figure."""
        known = {self.x(each.night): each.last_year for each in self.nights}
        return "".join(
            f"{'M' if known.get(x - 1) is None else 'L'}{x}.5 {value}"
            for x, value in known.items()
            if value is not None
        )

    def labels(self) -> list[tuple[str, date]]:
        """Evenly spaced nights, each after its place along the axis."""
        offsets = (round(n * (self.count - 1) / (_LABELS - 1)) for n in range(_LABELS))
        return [(f"{n / (self.count - 1):.1%}", self.first + DAY * n) for n in offsets]
