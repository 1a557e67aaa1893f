"""The one query for a hotel's figures. Every page, file and answer is made from it."""

import builtins
from datetime import date
from typing import Any, Literal, Self, get_args

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from counterfoil_contracts.access import ANY_REVENUE, Access
from counterfoil_contracts.arr_ingest.days import Notice, Report
from counterfoil_contracts.arr_ingest.origins import snapshot_origin, version_origin
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR
from counterfoil_contracts.values import Money

MAX_PERIOD_DAYS = 366
MAX_FILTER_VALUES = 400
MAX_FIGURE_ROWS = 20_000

NightMetric = Literal[
    "rooms_occupied",
    "rooms_available",
    "occupancy",
    "room_revenue",
    "adr",
    "revpar",
    "arrivals",
    "departures",
    "complimentary_rooms",
    "house_use_rooms",
    "no_show_rooms",
    "individual_rooms",
    "group_rooms",
    "individual_revenue",
    "group_revenue",
]
"""From History and Forecast."""

BookingMetric = Literal[
    "rooms",
    "rooms_sold",
    "room_nights",
    "revenue",
    "opera_revenue",
    "commission",
    "arr",
    "opera_arr",
    "length_of_stay",
    "cancellations",
    "no_shows",
]
"""From arrivals."""

Metric = Literal[NightMetric, BookingMetric]
BookingDimension = Literal["channel", "room_type", "rate_code", "market_code", "company"]
"""Only arrivals have these."""
BOOKING_DIMENSIONS: tuple[BookingDimension, ...] = get_args(BookingDimension)
Dimension = Literal[BookingDimension, "property", "day", "weekday", "week", "month"]
Basis = Literal["arrival", "stay", "departure"]
Compare = Literal["previous_period", "last_year", "last_year_weekday", "budget", "pickup", "pace"]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


def report_of(metric: Metric) -> Report:
    return "history_forecast" if metric in get_args(NightMetric) else "arrivals"


def check_period(first: date, last: date) -> None:
    if not 0 <= (last - first).days < MAX_PERIOD_DAYS:
        raise ValueError(
            Text("a period runs forwards, for at most {days} days", days=MAX_PERIOD_DAYS)
        )


class Filter(Model):
    """Keeps the rows that have any of the values, or with `exclude` those that have none."""

    dimension: Dimension
    values: tuple[str, ...] = Field(
        min_length=1,
        max_length=MAX_FILTER_VALUES,
        description="As a row gives them, in upper or lower case",
    )
    exclude: bool = False


class FiguresQuery(Model):
    properties: tuple[Property, ...] = Field((), description="Without any, all that you may see")
    metrics: tuple[Metric, ...] = Field(min_length=1)
    first: date
    last: date
    by: tuple[Dimension, ...] = Field((), max_length=2)
    filters: tuple[Filter, ...] = Field((), max_length=20)
    basis: Basis = Field("arrival", description="Of the metrics from arrivals")
    as_of: date | None = Field(None, description="The books as they stood on that day")
    compare: Compare | None = None
    since: date | None = Field(None, description="The earlier `as_of` of a pickup")

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        check_period(self.first, self.last)
        return self

    def dimensions(self) -> set[Dimension]:
        """Those that it groups or filters by."""
        return {*self.by, *(filter.dimension for filter in self.filters)}


class _Sparse(Model):
    """Shows only the fields that were set, so that null always means "can't be computed"."""

    @model_serializer(mode="wrap")
    def _only_set_fields(self, dump: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        dumped: dict[str, Any] = dump(self)
        return {name: value for name, value in dumped.items() if name in self.model_fields_set}


class MetricValues(_Sparse):
    """The metrics that were asked for. One is null if it has no data, or is a ratio over zero."""

    rooms_occupied: int | None = None
    rooms_available: int | None = None
    occupancy: Money | None = Field(None, description="A percentage")
    room_revenue: Money | None = None
    adr: Money | None = None
    revpar: Money | None = None
    arrivals: int | None = None
    departures: int | None = None
    complimentary_rooms: int | None = None
    house_use_rooms: int | None = None
    no_show_rooms: int | None = None
    individual_rooms: int | None = None
    group_rooms: int | None = None
    individual_revenue: Money | None = None
    group_revenue: Money | None = None
    rooms: int | None = None
    rooms_sold: int | None = None
    room_nights: int | None = None
    revenue: Money | None = Field(None, description="An estimate, net of commission")
    opera_revenue: Money | None = Field(None, description="An estimate, gross")
    commission: Money | None = Field(None, description="An estimate: gross less net")
    arr: Money | None = None
    opera_arr: Money | None = None
    length_of_stay: Money | None = None
    cancellations: int | None = None
    no_shows: int | None = None


class FigureRow(MetricValues):
    """It has the dimensions of `by`, and the metrics that were asked for."""

    currency: str
    property: str | None = None
    channel: str | None = None
    room_type: str | None = None
    rate_code: str | None = None
    market_code: str | None = None
    company: str | None = None
    day: date | None = None
    weekday: Weekday | None = None
    week: date | None = Field(None, description="Its Monday")
    month: str | None = Field(None, description="Such as 2026-03")
    forecast_nights: int | None = Field(
        None, description="How many of its nights are on the books, and not yet history"
    )
    compared: MetricValues | None = Field(None, description="The other side of `compare`")
    change: MetricValues | None = Field(None, description="Occupancy's is in points")
    change_percent: dict[Metric, Money | None] | None = None
    partial_change: bool | None = Field(
        None, description="One side lacks days, so the change is over the days that both have"
    )


class SourceVersion(Model):
    """A version that figures rest on."""

    property: str
    report: Report
    day: date = Field(description="The business date of arrivals, or the `as_of` of a snapshot")
    version_no: int
    id: int = Field(description="The `daily_version_id` of arrivals, or a snapshot's id")
    provisional: bool = False

    @builtins.property
    def origin(self) -> Origin:
        """What a file that is made from these figures must carry.

        It is derived, and not sent, since a group's year rests on ten thousand versions.
        """
        where = (self.id, self.property, self.day, self.version_no)
        if self.report == "arrivals":
            return version_origin(*where, names=False)
        return snapshot_origin(*where)


class MissingDays(Model):
    property: str
    report: Report | Literal["budget"]
    days: tuple[date, ...]


class ComparedPeriod(Model):
    first: date
    last: date
    as_of: date | None = None
    missing_days: tuple[MissingDays, ...] = ()


class FiguresResult(Model):
    query: FiguresQuery = Field(description="As it was run, with its properties filled in")
    rows: tuple[FigureRow, ...] = Field(description="One for each group of `by` and currency")
    totals: tuple[FigureRow, ...] = Field(description="One for each currency")
    compared: ComparedPeriod | None = None
    versions: tuple[SourceVersion, ...]
    missing_days: tuple[MissingDays, ...]
    warnings: tuple[Notice, ...]


class GetFigures(FiguresQuery, Query[FiguresResult]):
    access = Access(role=ANY_REVENUE)
    senders = (GATEWAY, ORCHESTRATOR)
    deadline_seconds = 60


class FiguresUnavailable(Refusal):
    """The data can't give this combination, such as occupancy by channel."""

    status, code = 422, "figures_unavailable"
