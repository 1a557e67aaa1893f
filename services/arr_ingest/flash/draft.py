"""What is known of one hotel while its flash is put together."""

from dataclasses import dataclass, field
from datetime import date

from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.flash import FlashNight, FlashPeriod, PeriodName
from counterfoil_contracts.arr_ingest.properties import KnownProperty


@dataclass(eq=False)
class Draft:
    known: KnownProperty
    day: date
    nights: dict[date, FlashNight] = field(default_factory=dict)
    """Those that count: history before `day`, and the books from then on."""
    books: set[date] = field(default_factory=set)
    """The dates of the snapshots that the nights ahead come from."""
    latest_file: date | None = None
    file_warnings: list[Notice] = field(default_factory=list)
    periods: list[FlashPeriod] = field(default_factory=list)
    provisional: set[date] = field(default_factory=set)

    @property
    def code(self) -> str:
        return self.known.property

    def has_current_books(self) -> bool:
        return self.books == {self.day}

    def period(self, name: PeriodName) -> FlashPeriod | None:
        return next((period for period in self.periods if period.name == name), None)
