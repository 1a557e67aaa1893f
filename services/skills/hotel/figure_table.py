"""A period's figures as a table, with a row for each channel, day, room type or rate code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from counterfoil_contracts.arr_ingest.periods import Dimension, PeriodFigures
from counterfoil_contracts.i18n import Text

_DIMENSIONS: dict[Dimension, Text] = {
    "channel": Text("Channel"),
    "rate_code": Text("Rate code"),
    "room_type": Text("Room type"),
    "business_date": Text("Arrival"),
}


@dataclass(frozen=True)
class Shares:
    """In percent."""

    revenue: Decimal
    room_nights: Decimal
    agency_revenue: Decimal | None = None


@dataclass(frozen=True)
class FigureRow:
    name: str
    figures: PeriodFigures
    line: Text
    """The same in a sentence, for a reader who gets only text."""
    shares: Shares | None = None


def figure_table(by: Dimension, rows: Sequence[FigureRow], *, gross: bool) -> Text:
    one_currency = len({row.figures.currency for row in rows}) == 1
    cells = [dict(_cells(row, gross, one_currency)) for row in rows]
    columns = [*dict.fromkeys(column for each in cells for column in each)]
    return Text.table(
        [_DIMENSIONS[by], *columns],
        ([r.name, *(own.get(c, "–") for c in columns)] for r, own in zip(rows, cells, strict=True)),
        plain=Text.lines(row.line for row in rows),
    )


def _cells(row: FigureRow, gross: bool, one_currency: bool) -> Iterator[tuple[Text, str]]:
    figures = row.figures
    if one_currency:
        yield Text("ARR ({currency})", currency=figures.currency), _number(figures.arr)
    else:
        yield Text("Currency"), figures.currency
        yield Text("ARR"), _number(figures.arr)
    yield Text("Revenue"), _number(figures.revenue)
    yield Text("Room nights"), _number(figures.room_nights)
    yield Text("Rooms sold"), _number(figures.rooms_sold)
    if gross:
        yield Text("ARR at OPERA's rates"), _number(figures.opera_arr)
        yield Text("Revenue at OPERA's rates"), _number(figures.opera_revenue)
        yield Text("Difference"), _number(figures.opera_revenue - figures.revenue)
    if row.shares:
        yield Text("Of the hotel's revenue"), f"{row.shares.revenue}%"
        yield Text("Of room nights"), f"{row.shares.room_nights}%"
        if row.shares.agency_revenue is not None:
            yield Text("Of the OTAs' revenue"), f"{row.shares.agency_revenue}%"


def _number(value: Decimal | int | None) -> str:
    """English and Chinese write numbers alike."""
    return "–" if value is None else f"{Decimal(value):,f}"
