"""The periods and the properties that a message is about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from pydantic import JsonValue

from counterfoil_contracts.arr_ingest.figures import MAX_PERIOD_DAYS
from counterfoil_contracts.arr_ingest.periods import Period
from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_skills import Request
from counterfoil_text.calendar import Days, in_years_with_data
from counterfoil_text.names import leaving_out, named
from counterfoil_text.periods import Periods, UnclearPeriod, periods_in
from skills.hotel.context_keys import HotelContext
from skills.hotel.cues import mentions
from skills.hotel.property_codes import codes_in, month_or_property

_MAX_PERIODS = 6

WHICH_PERIOD = Text("For which day or period? For example: yesterday, 5 March, or 1 to 7 March.")


class Scope(Model):
    """The hotel and report skills both remember one, so "make that a report" carries over."""

    periods: tuple[Days, ...] = ()
    properties: tuple[str, ...] = ()
    """Empty for all that the account may see."""

    def or_all(self, known: Sequence[KnownProperty]) -> "Scope":
        """The same scope, with its properties spelt out."""
        properties = self.properties or tuple(k.property for k in known)
        return Scope(periods=self.periods, properties=properties)


@dataclass(frozen=True)
class RequestedScope:
    """What a message says of its scope, before the account's properties are looked up."""

    message: str
    without_dates: str
    date_words: str
    dated: bool
    """Whether the message itself says when, even if unclearly."""
    latest: bool
    """Whether it asks for the latest committed day."""
    periods: tuple[Days, ...]
    clarification: Text | None
    """The question to ask, if its dates are unclear."""
    default_properties: tuple[str, ...]
    property_codes: frozenset[str]
    """Codes in the message that are known to be properties, and so no dates or bookings."""

    @classmethod
    def parse(cls, request: Request, property_codes: frozenset[str]) -> Self:
        previous = Scope.model_validate(request.previous_memory)
        dates = _dates_in(request.message, request, property_codes, previous.periods)
        periods, clarification = dates.found, _clarify(dates.doubt) if dates.doubt else None
        if len(periods) > _MAX_PERIODS or any(days.count > MAX_PERIOD_DAYS for days in periods):
            periods = ()
            clarification = Text(
                "I can take up to six periods of up to 366 days each. Which do you need?"
            )
        if question := month_or_property(request.message, property_codes):
            periods, clarification = (), question
        latest = not periods and not clarification and mentions("latest", request.message)
        dated = bool(periods or clarification or latest)
        given = HotelContext.of(request).property
        properties = (given.strip().upper(),) if given else previous.properties
        return cls(
            message=request.message,
            without_dates=dates.rest,
            date_words=dates.said,
            dated=dated,
            latest=latest,
            periods=periods if dated else previous.periods,
            clarification=clarification,
            default_properties=() if mentions("all_properties", request.message) else properties,
            property_codes=property_codes,
        )

    def with_earlier(self, message: str, request: Request) -> Self:
        """Adds the incomplete message that this one completes."""
        dates = _dates_in(message, request, self.property_codes)
        return replace(
            self,
            message=f"{self.message}\n{message}",
            without_dates=f"{self.without_dates}\n{dates.rest}",
            date_words=f"{self.date_words}\n{dates.said}",
        )

    @property
    def codes_read_as_dates(self) -> set[str]:
        """Any of them may be a property."""
        undated = codes_in(self.without_dates.upper())
        codes = {code.upper() for code in codes_in(self.message)}
        return {c for c in codes if (self._in_a_date(c) if c.isalpha() else c not in undated)}

    @property
    def missing_slots(self) -> tuple[str, ...]:
        return () if self.periods or self.latest else ("period",)

    def slots(self) -> Json:
        periods: list[JsonValue] = [
            {"first": str(days.first), "last": str(days.last)} for days in self.periods
        ]
        return {"periods": periods} if periods else {}

    def resolve(self, known: Sequence[KnownProperty]) -> Scope:
        """Settles the properties, and the dates that depend on which days they have."""
        chosen = self._after_exclusions(known) or named(self.message, self._nameable(known))
        properties = tuple(chosen) or self.default_properties
        committed = [
            Days(first=k.first_day, last=k.last_day)
            for k in known
            if k.property in properties or not properties
        ]
        periods = in_years_with_data(list(self.periods), committed)
        if self.latest and committed:
            periods = [Days.around(max(days.last for days in committed), "day")]
        return Scope(periods=tuple(periods), properties=properties)

    def remainder(self, known: Sequence[KnownProperty]) -> str:
        """The message without its dates, and without a phrase that leaves a property out."""
        kept, _ = leaving_out(self.without_dates, (k.property for k in known))
        return kept if self._after_exclusions(known) else self.without_dates

    def _in_a_date(self, code: str) -> bool:
        return code.isalpha() and bool(named(self.date_words, [code.lower()]))

    def _nameable(self, known: Sequence[KnownProperty]) -> list[str]:
        """The Mar of "5 Mar" doesn't name the property MAR."""
        codes = (k.property for k in known)
        return [code for code in codes if code in self.property_codes or not self._in_a_date(code)]

    def _after_exclusions(self, known: Sequence[KnownProperty]) -> list[str]:
        """The properties that remain after "excluding LON". Empty if none is excluded."""
        names = self._nameable(known)
        kept, dropped = leaving_out(self.message, names)
        if not (excluded := named(dropped, names)):
            return []
        chosen = [name for name in named(kept, names) if name not in excluded]
        return chosen or [k.property for k in known if k.property not in excluded]


def days_of(period: Period) -> Days:
    return Days(first=period.first, last=period.last)


def _dates_in(
    message: str, request: Request, property_codes: frozenset[str], before: tuple[Days, ...] = ()
) -> Periods:
    names = [code for code in codes_in(message) if code.upper() in property_codes]
    return periods_in(message, request.language, request.today, before, names)


def _clarify(doubt: UnclearPeriod) -> Text:
    match doubt.phrase:
        case "which_way_round":
            return Text(
                "{text} could be read with the day first or the month first. Please write the "
                "month's name.",
                text=doubt.text,
            )
        case "no_such_date":
            return Text(
                "There is no such date as “{text}”. Which day do you mean?", text=doubt.text
            )
        case "backwards":
            return Text(
                "“{text}” ends before it begins. Which period do you mean?", text=doubt.text
            )
        case "from_when":
            return Text("From which day to which? For example: 1 to 5 March.")
    return WHICH_PERIOD
