"""The morning flash: last night, the month and the books of every hotel."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from counterfoil_contracts.access import ANY_REVENUE, Access
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figures import Metric, MetricValues, SourceVersion
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.endpoints import HOTEL_FIGURES
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR
from counterfoil_contracts.values import Money, TimeZone

FLASH_TOOL = "make_morning_flash"
"""The tool that saves the flash as a file."""

FlashDay = Annotated[date, Field(ge=date(2000, 1, 1), le=date(2099, 12, 31))]
PeriodName = Literal[
    "last_night",
    "month_to_date",
    "month",
    "next_30",
    "next_90",
    "arrivals_yesterday",
    "arrivals_month_to_date",
]
ComparisonName = Literal["last_year", "budget", "pickup_1", "pickup_7", "pace"]


class FlashComparison(Model):
    compared: MetricValues
    change: MetricValues = Field(description="Occupancy's is in points")
    change_percent: dict[Metric, Money | None]
    days_counted: int = Field(description="The change is over the days that both sides have")
    as_of: date | None = Field(None, description="Of the earlier books, for pickup and pace")


class FlashPeriod(Model):
    name: PeriodName
    first: date
    last: date
    days_counted: int = Field(description="Fewer than it has, if data is missing")
    old_books: date | None = Field(description="Of its oldest books, if those are not the day's")
    currency: str
    figures: MetricValues
    comparisons: dict[ComparisonName, FlashComparison] = Field(description="Those that have data")

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1


class FlashNight(Model):
    """Occupancies for a chart: history before the flash's day, and from then on the books."""

    night: date
    occupancy: Money | None
    last_year: Money | None = Field(description="On the same weekday, and at the same lead")
    before_pickup: Money | None = Field(None, description="In the earlier books of `pickup_7`")


class HotelFlash(Model):
    property: str
    name: str = Field(description="The first name in its profile, or else its code")
    day: date = Field(description="The morning that the flash is of")
    books_as_of: date | None = Field(description="Of its latest History and Forecast by that day")
    periods: tuple[FlashPeriod, ...] = Field(description="Those that have data")
    nights: tuple[FlashNight, ...]
    warnings: tuple[Notice, ...] = Field(description="Files that are missing, old or partial")
    notes: tuple[Notice, ...] = Field(description="Why a comparison is absent")


class FlashTotal(Model):
    """The hotels that have the same currency and the same day."""

    currency: str
    day: date
    properties: tuple[str, ...]
    periods: tuple[FlashPeriod, ...]
    counted: dict[PeriodName, tuple[str, ...]] = Field(
        description="The hotels in each period's figures: those whose data is whole and current"
    )


class Flash(Model):
    hotels: tuple[HotelFlash, ...]
    totals: tuple[FlashTotal, ...]
    versions: tuple[SourceVersion, ...]


class GetFlash(Query[Flash]):
    """Last night, the month to date, and the books with their pickup, for each hotel."""

    endpoint = HOTEL_FIGURES.get("/flash", aliases={"properties": "property"})
    access = Access(role=ANY_REVENUE)
    senders = (GATEWAY, ORCHESTRATOR)
    deadline_seconds = 60

    properties: tuple[Property, ...] = Field((), description="Without any, all that you may see")
    day: FlashDay | None = Field(None, description="By default, each hotel's own today")
    time_zone: TimeZone = Field("UTC", description="Of the hotels that have no profile")


class SavedFlash(Model):
    """The output of `FLASH_TOOL`."""

    headlines: Text
    file: File
