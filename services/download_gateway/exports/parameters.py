"""The figures query as a URL spells it. The API and the console take the same parameters."""

from datetime import date
from typing import Any, Literal, get_args

from pydantic import (
    BaseModel,
    Field,
    model_validator,
)

from counterfoil_contracts.arr_ingest.figures import (
    Basis,
    Compare,
    Dimension,
    Filter,
    GetFigures,
    Metric,
    check_period,
)
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.validation import invalid_field


class FigureParameters(BaseModel):
    property: tuple[Property, ...] = Field((), description="Without any, all that you may see")
    metric: tuple[Metric, ...] = Field((), description="At least one")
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
    day: tuple[str, ...] = ()
    exclude_day: tuple[str, ...] = ()
    weekday: tuple[str, ...] = ()
    exclude_weekday: tuple[str, ...] = ()
    week: tuple[str, ...] = ()
    exclude_week: tuple[str, ...] = ()
    month: tuple[str, ...] = ()
    exclude_month: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form, or a URL that a spreadsheet puts together, sends its empty fields too."""
        return {
            name: [item for item in value if item] if isinstance(value, list) else value
            for name, value in given.items()
            if value != ""
        }

    def query(self) -> GetFigures:
        if not self.metric:
            raise invalid_field("metric", Text("choose {choices:or}", choices=get_args(Metric)))
        try:
            check_period(self.first, self.last)
        except ValueError as error:
            raise invalid_field("to", error.args[0]) from None
        filters = (
            Filter(dimension=dimension, values=values, exclude=name != dimension)
            for dimension in get_args(Dimension)
            for name in (dimension, f"exclude_{dimension}")
            if name != "property" and (values := getattr(self, name))
        )
        named = {"properties": self.property, "metrics": self.metric, "filters": tuple(filters)}
        return GetFigures.model_validate(dict(self) | named)
