"""What the service runs in a child process: the check of the bookings, and a file's writer."""

from collections.abc import Callable, Sequence
from pathlib import Path

from arr_ingest.month_end.bookings import BOOKINGS, Booking, tie_out
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.month_end import MonthEnd
from counterfoil_contracts.i18n import Language

Writer = Callable[[Path, MonthEnd, Sequence[Booking], Language | None], Sequence[Notice]]
"""Returns the warnings that go with its file."""


def check_and_write(
    write: Writer, month: MonthEnd, bookings_json: str, language: Language | None, folder: Path
) -> tuple[bytes, Sequence[Notice]]:
    bookings = BOOKINGS.validate_json(bookings_json)
    tie_out(bookings, month.channels)
    warnings = write(path := folder / "month.xlsx", month, bookings, language)
    return path.read_bytes(), warnings
