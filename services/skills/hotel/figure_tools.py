"""The tools over arr-ingest's one query. Answers by rules and by a model both use them."""

import asyncio
from datetime import date
from typing import Self

import yaml
from pydantic import Field

from counterfoil_contracts.access import ANY_REVENUE
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figures import (
    BOOKING_DIMENSIONS,
    BookingDimension,
    FigureRow,
    FiguresQuery,
    GetFigures,
    MissingDays,
    SourceVersion,
)
from counterfoil_contracts.arr_ingest.rule_sets import GetRuleSet, Property
from counterfoil_contracts.models import Model
from counterfoil_skills import Arguments, Call, tool
from counterfoil_text.calendar import Days, in_stretches
from skills.hotel.tools import ask_in_batches

_MAX_VERSIONS = 31


class FiguresArguments(FiguresQuery, Arguments):
    pass


class Gap(Model):
    """Days that have no data, and so are not counted."""

    property: str
    report: str
    first: date
    last: date


class Figures(Model):
    rows: tuple[FigureRow, ...]
    totals: tuple[FigureRow, ...] = Field(description="One for each currency")
    missing: tuple[Gap, ...]
    compared_with: Days | None = None
    compared_as_of: date | None = None
    compared_missing: tuple[Gap, ...] = ()
    warnings: tuple[Notice, ...]
    versions: tuple[SourceVersion, ...] = Field(description="If few. The call cites all of them.")


class ValuesQuery(Arguments):
    properties: tuple[Property, ...] = Field(min_length=1)
    first: date
    last: date


class HotelValues(Model):
    property: str
    values: dict[BookingDimension, tuple[str, ...]]
    keywords: dict[str, tuple[str, ...]] = Field(description="The companies of each channel's rule")

    def __or__(self, other: Self) -> Self:
        both = {d: tuple(sorted({*own, *other.values[d]})) for d, own in self.values.items()}
        return self.model_copy(update={"values": both})


@tool(level="read", role=ANY_REVENUE)
async def query_hotel_figures(query: FiguresArguments, call: Call) -> Figures:
    """Gives occupancy, ADR, RevPAR, revenue, commission, pickup, pace and budget. Only the metrics
    from `rooms` on can be split or filtered by channel, room type, rate code, market or company.
    """
    result = await call.ask(GetFigures(**dict(query)))
    call.origins += (version.origin for version in result.versions)
    other = result.compared
    return Figures(
        rows=result.rows if query.by else (),
        totals=result.totals,
        missing=_gaps(result.missing_days),
        compared_with=other and Days(first=other.first, last=other.last),
        compared_as_of=other and other.as_of,
        compared_missing=_gaps(other.missing_days if other else ()),
        warnings=result.warnings,
        versions=result.versions if len(result.versions) <= _MAX_VERSIONS else (),
    )


@tool(level="read", role=ANY_REVENUE)
async def list_hotel_values(query: ValuesQuery, call: Call) -> list[HotelValues]:
    """The channels, room types, rate codes, market codes and companies that hotels have."""
    by_dimension = [
        GetFigures(**dict(query), metrics=("rooms",), by=("property", dimension))
        for dimension in BOOKING_DIMENSIONS
    ]
    results = await asyncio.gather(*map(call.ask, by_dimension))
    rule_sets = await ask_in_batches(call, [GetRuleSet(property=p) for p in query.properties])
    listed = []
    for property, rule_set in zip(query.properties, rule_sets, strict=True):
        keywords = _keywords(rule_set.text)
        values = {
            dimension: {getattr(row, dimension) for row in found.rows if row.property == property}
            for dimension, found in zip(BOOKING_DIMENSIONS, results, strict=True)
        }
        values["channel"] |= keywords.keys()  # one that has had no booking is still a channel
        named = {dimension: tuple(sorted(filter(None, own))) for dimension, own in values.items()}
        listed.append(HotelValues(property=property, values=named, keywords=keywords))
    return listed


def _gaps(missing: tuple[MissingDays, ...]) -> tuple[Gap, ...]:
    return tuple(
        Gap(property=each.property, report=each.report, first=days.first, last=days.last)
        for each in missing
        for days in in_stretches(each.days)
    )


def _keywords(rules: str) -> dict[str, tuple[str, ...]]:
    keywords: dict[str, tuple[str, ...]] = {}
    for channel in (yaml.load(rules, yaml.BaseLoader) or {}).get("channels") or ():
        companies = channel.get("companies") or ()
        own = (companies,) if isinstance(companies, str) else tuple(companies)
        keywords[channel["name"]] = keywords.get(channel["name"], ()) + own
    return keywords
