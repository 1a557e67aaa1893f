"""The hotels and the periods that a message is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from pydantic import JsonValue

from counterfoil_contracts.arr_ingest.periods import Period
from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_skills import Request
from counterfoil_text.calendar import Days
from counterfoil_text.holidays import country_of
from skills.hotel.context_keys import HotelContext
from skills.hotel.cues import mentions
from skills.hotel.hotel_names import chosen_hotels, month_or_hotel, with_hotels
from skills.hotel.questions.dates import DateReader, Dates
from skills.hotel.questions.terms import Wording, names_of, rules_in

WHICH_PERIOD = Text("For which day or period? For example: yesterday, 5 March, or 1 to 7 March.")


class Scope(Model):
    """The hotel and report skills both remember one, so "make that a report" carries over."""

    periods: tuple[Days, ...] = ()
    properties: tuple[str, ...] = ()
    """Empty for all that the account may see."""
    ahead: bool = False
    """Whether it was about the books, so that "and March?" is the coming March."""

    def or_all(self, known: Sequence[KnownProperty]) -> "Scope":
        """The same scope, with its properties spelt out."""
        properties = self.properties or tuple(k.property for k in known)
        return Scope(periods=self.periods, properties=properties)


@dataclass(frozen=True)
class ScopeReading:
    properties: tuple[str, ...]
    """As the message, the caller or the last answer names them. Empty for all."""
    hotels: tuple[KnownProperty, ...]
    """Those of the account's hotels that are meant."""
    today: date
    dates: Dates
    periods: tuple[Days, ...]
    """The message's own, or if it says no date, the last answer's."""
    clarification: Text | None
    """The question to ask, if its dates are unclear."""

    @property
    def wording(self) -> Wording:
        """The message, with its hotels claimed and without its dates."""
        return self.dates.rest

    @property
    def dated(self) -> bool:
        """Whether the message itself says when, even if unclearly."""
        return bool(self.dates.periods or self.clarification or self.dates.latest)

    @property
    def missing_slots(self) -> tuple[str, ...]:
        return () if self.periods or self.dates.latest else ("period",)

    def slots(self) -> Json:
        periods: list[JsonValue] = [
            {"first": str(days.first), "last": str(days.last)} for days in self.periods
        ]
        return {"periods": periods} if periods else {}

    def scope(self) -> Scope:
        return Scope(periods=self.periods, properties=self.properties)


def read_scope(
    request: Request,
    known: Sequence[KnownProperty] = (),
    now: datetime | None = None,
    earlier: str = "",
) -> ScopeReading:
    """A bid reads it without the `known` hotels. `earlier` is a message that this one completes."""
    previous = Scope.model_validate(request.previous_memory)
    wording = _before_dates(request.message, known)
    unfinished = _before_dates(earlier, known) if earlier else None
    terms = (wording + unfinished if unfinished else wording).terms()

    properties = chosen_hotels(terms, known)
    if not (properties or names_of(terms, "everywhere") or "property" in names_of(terms, "by")):
        given = HotelContext.of(request).property
        properties = (given.strip().upper(),) if given else previous.properties
    by_code = {hotel.property: hotel for hotel in known}
    hotels = tuple(by_code[code] for code in properties or by_code if code in by_code)

    today = _today(request, hotels, now)
    countries = {country_of(hotel.time_zone) for hotel in hotels if hotel.time_zone}
    country = countries.pop() if len(countries) == 1 else None
    goes_on = "follows" in names_of(terms, "option") or not names_of(terms, "measure")
    ahead = previous.ahead and goes_on and not mentions("past_tense", request.message)
    reader = DateReader(request.language, today, country, hotels, previous.periods, ahead)
    dates = reader.read(wording + reader.without_doubts(unfinished) if unfinished else wording)
    clarification = month_or_hotel(request.message, known) or dates.clarification
    periods = () if clarification else dates.periods or (() if dates.latest else previous.periods)
    return ScopeReading(properties, hotels, today, dates, periods, clarification)


def days_of(period: Period) -> Days:
    return Days(first=period.first, last=period.last)


def _before_dates(message: str, known: Sequence[KnownProperty]) -> Wording:
    return with_hotels(message, known).apply(rules_in("terms_before_dates"))


def _today(request: Request, hotels: Sequence[KnownProperty], now: datetime | None) -> date:
    """Of hotels in several zones, the one furthest behind: its yesterday is over everywhere."""
    if request.context.today or not now:
        return request.today
    return min((hotel.today(now) or request.today for hotel in hotels), default=request.today)
