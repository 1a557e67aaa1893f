"""A hotel's month end: its summary, the month workbook and agencies' commission statements."""

import re
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, Field

from counterfoil_contracts.access import ANY_REVENUE, Access
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figures import (
    Basis,
    Compare,
    FigureRow,
    Metric,
    SourceVersion,
)
from counterfoil_contracts.arr_ingest.rule_sets import Property, RuleSetName
from counterfoil_contracts.artifact_store import File, Origin
from counterfoil_contracts.endpoints import HOTEL_FIGURES
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR
from counterfoil_contracts.values import Name, Sha256

MAX_BOOKINGS = 100_000
"""In one file."""
NIGHT_METRICS: tuple[Metric, ...] = (
    *("rooms_available", "rooms_occupied", "occupancy"),
    *("room_revenue", "adr", "revpar"),
)
CHANNEL_METRICS: tuple[Metric, ...] = (
    *("rooms", "room_nights"),
    *("opera_revenue", "commission", "revenue", "arr"),
)


def _month(text: str) -> str:
    if not re.fullmatch(r"(19|20)[0-9]{2}-(0[1-9]|1[0-2])", text):
        raise ValueError(Text("write the month as YYYY-MM, such as 2026-03"))
    return text


Month = Annotated[str, AfterValidator(_month), Field(description="Such as 2026-03")]
FileLanguage = Annotated[Language | None, Field(description="Without one, English and Chinese")]

_MONTH = "/months/{property}/{month}"


class SourceDay(SourceVersion):
    """A version of a day of arrivals, and the rules that it was processed under."""

    rules: RuleSetName
    rules_in_force: bool
    source_sha256: Sha256


class MonthEnd(Model):
    property: str
    names: tuple[str, ...]
    first: date
    last: date
    basis: Basis
    today: date = Field(description="The hotel's, or without a profile UTC's")
    channels: tuple[FigureRow, ...] = Field(description="By currency, the largest first")
    totals: tuple[FigureRow, ...] = Field(description="One for each currency")
    nights: FigureRow | None = Field(None, description="From History and Forecast")
    comparisons: dict[Compare, FigureRow] = Field(
        {}, description="`nights` against the `budget` and `last_year`, where there is one"
    )
    days: tuple[SourceDay, ...]
    snapshots: tuple[SourceVersion, ...] = ()
    missing_days: tuple[date, ...] = Field(description="Of the month's arrivals, before today")
    complete: bool = Field(
        description="The month has ended, and none of the arrivals is missing or provisional"
    )
    warnings: tuple[Notice, ...]


class MonthEndFile(File):
    """Anyone with the hotel's `revenue` role can read it, and nobody else."""

    warnings: tuple[Notice, ...]
    origins: tuple[Origin, ...] = Field(description="The receipts that it was made from")


class HotelMonth(Model):
    property: Property
    month: Month


class GetMonthEnd(HotelMonth, Query[MonthEnd]):
    """A month's figures by channel, and whether its data is complete."""

    endpoint = HOTEL_FIGURES.get(_MONTH)
    access = Access(role=ANY_REVENUE)
    senders = (GATEWAY, ORCHESTRATOR)
    deadline_seconds = 60

    basis: Basis = "arrival"


class MakeMonthWorkbook(HotelMonth, Command[MonthEndFile]):
    """Commits a workbook: a summary, each channel's bookings with their guests, the provenance."""

    endpoint = HOTEL_FIGURES.post(f"{_MONTH}/workbook", optional_body=True)
    access = Access(role=ANY_REVENUE)
    senders = (GATEWAY, ORCHESTRATOR)
    deadline_seconds = 120

    basis: Basis = "arrival"
    language: FileLanguage = None


class MakeCommissionStatement(HotelMonth, Command[MonthEndFile]):
    """Commits a workbook of one channel's bookings that check out in the month.

    It is meant for the agency, so it has no guest's name and nothing of another channel.
    """

    endpoint = HOTEL_FIGURES.post(f"{_MONTH}/statement")
    access = Access(role=ANY_REVENUE)
    senders = (GATEWAY, ORCHESTRATOR)
    deadline_seconds = 120

    channel: Name = Field(description="As the rules name it, in upper or lower case")
    language: FileLanguage = None


class UnknownChannel(Refusal):
    """Its member `channels` lists the hotel's."""

    status, code = 422, "unknown_channel"


class NothingToReport(Refusal):
    status, code = 422, "nothing_to_report"


class BookingsDiffer(Refusal):
    """The bookings don't add up to the figures, as when a day changes while a file is made."""

    status, code = 409, "bookings_differ"
