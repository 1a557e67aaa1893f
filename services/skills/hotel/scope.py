"""The days and the properties that a message is about, for the skills that tell of hotels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from pydantic import JsonValue

from counterfoil_contracts.arr_ingest.periods import MAX_PERIOD_DAYS, KnownProperty, Period
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.messages import Model
from counterfoil_contracts.orchestrator.runs import Citation, Json, RiskFlag
from counterfoil_skills import Reply, Request
from counterfoil_text.calendar import Days, in_years_with_data
from counterfoil_text.cues import common
from counterfoil_text.names import leaving_out, named
from counterfoil_text.periods import UnclearPeriod, periods_in
from skills.hotel.context_keys import HotelContext
from skills.phrases import say

MAX_PERIODS = 6


class Scope(Model):
    """Each of those skills remembers one, so that "make that a report" carries over."""

    periods: tuple[Days, ...] = ()
    properties: tuple[str, ...] = ()
    """Empty for all that the account may see."""


@dataclass(frozen=True)
class Asked:
    message: str
    rest: str
    """The message without its dates."""
    dated: bool
    latest: bool
    periods: tuple[Days, ...]
    doubt: UnclearPeriod | None
    usual: tuple[str, ...]
    """The properties, unless the message names some."""

    @classmethod
    def read(cls, request: Request) -> Self:
        before = Scope.model_validate(request.previous_memory)
        said = periods_in(request.message, request.language, request.today, before.periods)
        periods, doubt = said.found, said.doubt
        if len(periods) > MAX_PERIODS or any(days.count > MAX_PERIOD_DAYS for days in periods):
            periods, doubt = (), UnclearPeriod("too_long", "")
        latest = not periods and not doubt and common("latest", request.message)
        dated = bool(periods or doubt or latest)
        given = HotelContext.of(request).property
        usual = (given.strip().upper(),) if given else before.properties
        return cls(
            request.message,
            said.rest,
            dated,
            latest,
            periods if dated else before.periods,
            doubt,
            () if common("all_properties", request.message) else usual,
        )

    def completing(self, earlier: str, request: Request) -> Self:
        """This is the answer to a question back, so the message before it still counts."""
        rest = periods_in(earlier, request.language, request.today).rest
        return replace(self, message=f"{self.message}\n{earlier}", rest=f"{self.rest}\n{rest}")

    @property
    def missing(self) -> tuple[str, ...]:
        return () if self.periods or self.latest else ("period",)

    def slots(self) -> Json:
        periods: list[JsonValue] = [
            {"first": str(days.first), "last": str(days.last)} for days in self.periods
        ]
        return {"periods": periods} if periods else {}

    def question(self, language: Language) -> str:
        if self.doubt:
            return say(self.doubt.phrase, language, text=self.doubt.text)
        return say("which_period", language)

    def rest_among(self, known: Sequence[KnownProperty]) -> str:
        """Also without the words that leave a property out."""
        kept, _ = leaving_out(self.rest, (k.property for k in known))
        return kept if self._not_left_out(known) else self.rest

    def _not_left_out(self, known: Sequence[KnownProperty]) -> list[str]:
        names = [k.property for k in known]
        kept, dropped = leaving_out(self.message, names)
        but = named(dropped, names)
        return [name for name in named(kept, names) or names if name not in but] if but else []

    def among(self, known: Sequence[KnownProperty]) -> Scope:
        said = self._not_left_out(known) or named(self.message, (k.property for k in known))
        properties = tuple(said) or self.usual
        held = [
            Days(first=k.first_day, last=k.last_day)
            for k in known
            if k.property in properties or not properties
        ]
        periods = in_years_with_data(list(self.periods), held)
        if self.latest and held:
            periods = [Days.around(max(days.last for days in held), "day")]
        return Scope(periods=tuple(periods), properties=properties)


def unknown_name(name: str, known: Sequence[KnownProperty], language: Language) -> Reply:
    """The same words whether or not another account has such a property."""
    properties = ", ".join(k.property for k in known[:20]) or "–"
    answer = say("unknown_name", language, name=name, properties=properties)
    return Reply(answer=answer, status="blocked")


def citations_of(periods: Iterable[Period]) -> tuple[Citation, ...]:
    cited = {
        day.daily_version_id: Citation.of(
            day.origin, property=period.property, **day.model_dump(mode="json", exclude={"origin"})
        )
        for period in periods
        for day in period.days
    }
    return tuple(cited.values())


def admitting(reply: Reply, words: list[str], language: Language) -> Reply:
    if not words:
        return reply
    admission = say("unread", language, words=", ".join(f"“{word}”" for word in words))
    flags = (*reply.risk_flags, RiskFlag(code="unread_words", detail=admission))
    answer = Text.lines([admission, reply.answer])
    return reply.model_copy(update={"answer": answer, "risk_flags": flags})
