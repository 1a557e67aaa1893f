"""The figures query as a URL spells it. The API and the console take the same parameters."""

from datetime import date
from typing import Annotated, Any, Literal, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from counterfoil_contracts.arr_ingest.figures import (
    Basis,
    Compare,
    Dimension,
    Filter,
    GetFigures,
    Metric,
    Weekday,
    check_period,
)
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.i18n import Text


def _month(text: str) -> str:
    try:
        return date.fromisoformat(f"{text}-01").isoformat()[:7]
    except ValueError:
        raise ValueError(Text("give a month, such as 2026-03")) from None


def _monday(day: date) -> date:
    if day.weekday():
        raise ValueError(Text("give the Monday on which the week begins"))
    return day


Months = tuple[Annotated[str, AfterValidator(_month)], ...]
Weeks = tuple[Annotated[date, AfterValidator(_monday)], ...]


class FigureParameters(BaseModel):
    property: tuple[Property, ...] = Field((), description="Without any, all that you may see")
    metric: tuple[Metric, ...] = Field((), validate_default=True, description="At least one")
    first: date = Field(alias="from")
    last: date = Field(alias="to", description="Included")
    by: tuple[Dimension, ...] = Field((), max_length=2)
    basis: Basis = Field("arrival", description="Of the metrics from arrivals")
    as_of: date | None = Field(None, description="The books as they stood on that day")
    compare: Compare | None = None
    since: date | None = Field(None, description="The earlier `as_of` of a pickup")
    format: Literal["json", "csv", "xlsx"] = "json"

    exclude_property: tuple[Property, ...] = ()
    channel: tuple[str, ...] = ()
    exclude_channel: tuple[str, ...] = ()
    room_type: tuple[str, ...] = ()
    exclude_room_type: tuple[str, ...] = ()
    rate_code: tuple[str, ...] = ()
    exclude_rate_code: tuple[str, ...] = ()
    market_code: tuple[str, ...] = ()
    exclude_market_code: tuple[str, ...] = ()
    company: tuple[str, ...] = ()
    exclude_company: tuple[str, ...] = ()
    day: tuple[date, ...] = ()
    exclude_day: tuple[date, ...] = ()
    weekday: tuple[Weekday, ...] = ()
    exclude_weekday: tuple[Weekday, ...] = ()
    week: Weeks = ()
    exclude_week: Weeks = ()
    month: Months = ()
    exclude_month: Months = ()

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form, or a URL that a spreadsheet puts together, sends its empty fields too."""
        return {
            name: [item for item in value if item] if isinstance(value, list) else value
            for name, value in given.items()
            if value != ""
        }

    @field_validator("metric")
    @classmethod
    def _has_a_metric(cls, metrics: tuple[Metric, ...]) -> tuple[Metric, ...]:
        if not metrics:
            raise ValueError(Text("choose {choices:or}", choices=get_args(Metric)))
        return metrics

    @field_validator("last")
    @classmethod
    def _ends_a_period(cls, last: date, info: ValidationInfo) -> date:
        check_period(info.data.get("first", last), last)
        return last

    def query(self) -> GetFigures:
        filters = (
            Filter(dimension=dimension, values=tuple(map(str, values)), exclude=name != dimension)
            for dimension in get_args(Dimension)
            for name in (dimension, f"exclude_{dimension}")
            if name != "property" and (values := getattr(self, name))
        )
        named = {"properties": self.property, "metrics": self.metric, "filters": tuple(filters)}
        return GetFigures.model_validate(dict(self) | named)
