"""Matches what a question names, such as 携程 or "the OTAs", with what each hotel really has."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from counterfoil_contracts.arr_ingest.figure_labels import WEEKDAYS
from counterfoil_contracts.arr_ingest.figures import (
    BOOKING_DIMENSIONS,
    MAX_FILTER_VALUES,
    BookingDimension,
    Filter,
)
from counterfoil_contracts.i18n import Text
from skills.hotel.figure_tools import HotelValues
from skills.hotel.questions.question import Choice, Unanswerable
from skills.hotel.questions.terms import Rule, folded, rule, rules_in

_MAX_LISTED = 20
_LEGAL_FORM = re.compile(
    r"(?:[ ,]+(?:ltd|limited|inc|llc|llp|plc|ag|gmbh|s\.?a|b\.?v|n\.?v|co|corp|group|uk)\.?)+$"
    r"|(?:\(.*\))?(?:集团|股份|有限|责任|公司)+$"
)
_WEEKEND = ("friday", "saturday")
_NIGHTS = {
    "weekend": (Text("Weekend nights"), _WEEKEND),
    "midweek": (Text("Weekday nights"), tuple(day for day in WEEKDAYS if day not in _WEEKEND)),
} | {day: (label, (day,)) for day, label in WEEKDAYS.items()}
_BUSINESS = {"agencies": Text("All OTAs"), "accounts": Text("Corporate accounts")}

Found = tuple[BookingDimension, list[str]]


@dataclass(frozen=True)
class Selection:
    """A choice, as a query's filter."""

    label: str
    filter: Filter
    lacking: tuple[str, ...] = ()
    """The hotels that have nothing of that name."""

    @property
    def words(self) -> str:
        return Text("without {name}", name=self.label) if self.filter.exclude else self.label


def value_rules(values: Mapping[str, HotelValues]) -> Iterator[Rule]:
    """A rule for each name that the hotels have. A company needs no "Ltd"."""
    for dimension in BOOKING_DIMENSIONS:
        for value in sorted({v for own in values.values() for v in own.values[dimension]}):
            spellings = {name := folded(value), _LEGAL_FORM.sub("", name)}
            yield Rule.literal(dimension, value, (each for each in spellings if len(each) > 1))


def select(choice: Choice, values: Mapping[str, HotelValues]) -> Selection:
    """`values` is by hotel. Raises if none of them has what is chosen."""
    if choice.kind == "weekdays":
        nights, days = _NIGHTS[choice.name]
        return Selection(nights, Filter(dimension="weekday", values=days, exclude=choice.exclude))
    found = {hotel: match for hotel, own in values.items() if (match := _find(choice, own))}
    dimensions = {dimension for dimension, _ in found.values()}
    if not found:
        raise _no_such(choice, values)
    if len(dimensions) > 1:
        raise Unanswerable(
            Text(
                "These hotels record “{name}” in different ways. Ask about one at a time.",
                name=choice.said,
            )
        )
    names = tuple(sorted({name for _, names in found.values() for name in names}))
    if len(names) > MAX_FILTER_VALUES:
        reason = Text("That is too much for one answer. Please ask for less at once.")
        raise Unanswerable(reason, instead_by=("company",))
    label = _BUSINESS.get(choice.name) if choice.kind == "business" else None
    return Selection(
        label or " + ".join(names),
        Filter(dimension=dimensions.pop(), values=names, exclude=choice.exclude),
        tuple(hotel for hotel in values if hotel not in found),
    )


def _find(choice: Choice, own: HotelValues) -> Found | None:
    """The first way of recording it that the hotel has."""
    return next((found for found in _ways(choice, own) if found[1]), None)


def _ways(choice: Choice, own: HotelValues) -> Iterator[Found]:
    def named(dimension: BookingDimension, fits: Callable[[str], bool]) -> Found:
        return dimension, [value for value in own.values[dimension] if fits(value)]

    match choice.kind, choice.name:
        case "agency", agency:
            yield named("channel", lambda channel: _agencies_of(channel, own) == {agency})
            yield named("company", lambda company: _agencies_in(company) == {agency})
        case "business", "agencies":
            yield named("channel", lambda channel: _is_agency(channel, own))
        case "business", "accounts":
            yield named("channel", lambda channel: _is("corporate", channel))
            yield named("market_code", lambda code: _is("corporate", code))
            yield named("company", lambda company: not _agencies_in(company))
        case "business", kind:
            yield named("channel", lambda channel: _is(kind, channel))
            yield named("market_code", lambda code: _is(kind, code))
        case dimension, name if dimension in BOOKING_DIMENSIONS:
            yield named(dimension, lambda value: folded(value) == folded(name))


def _is(kind: str, name: str) -> bool:
    kinds = (kind, "accounts") if kind == "corporate" else (kind,)
    return any(rule("business", each).is_in(folded(name)) for each in kinds)


def _is_agency(channel: str, own: HotelValues) -> bool:
    return _is("agencies", channel) or bool(_agencies_of(channel, own) - {""})


def _agencies_in(name: str) -> set[str]:
    text = "booking.com" if folded(name) == "booking" else folded(name)
    return {each.name for each in rules_in("terms") if each.kind == "agency" and each.is_in(text)}


def _agencies_of(channel: str, own: HotelValues) -> set[str]:
    """By its name, or else by its rule's keywords. A keyword of no known agency gives ""."""
    by_keyword = (_agencies_in(word) or {""} for word in own.keywords.get(channel, ()))
    return _agencies_in(channel) or set().union(*by_keyword)


def _no_such(choice: Choice, values: Mapping[str, HotelValues]) -> Unanswerable:
    if choice.kind == "business" and choice.name in ("individual", "group"):
        return Unanswerable(
            Text(
                "Individual and group business is known only from History and Forecast, as the "
                "whole hotel's rooms and revenue."
            )
        )
    channels: Sequence[str] = sorted({c for own in values.values() for c in own.values["channel"]})
    reason = Text(
        "I find nothing called “{name}” at {hotels}. The channels are: {channels}.",
        name=choice.said,
        hotels=[*values][:_MAX_LISTED],
        channels=channels[:_MAX_LISTED] or None,
    )
    return Unanswerable(reason, "not_understood")
