"""Hotels: the profile of each, and the span of its data."""

from datetime import date, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field

from counterfoil_contracts.access import ANY_REVENUE, Access
from counterfoil_contracts.arr_ingest.rule_sets import DEFAULT_PROPERTY, Property
from counterfoil_contracts.endpoints import HOTELS
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR
from counterfoil_contracts.values import Currency, Name, Page, Paging, TimeZone


class KnownProperty(Model):
    """A hotel that has a profile, or a committed day."""

    property: str
    names: tuple[str, ...] = ()
    currency: str | None = Field(None, description="Null without a profile")
    time_zone: str | None = Field(None, description="Null without a profile")
    first_day: date | None = Field(None, description="Of its arrivals")
    last_day: date | None = None
    first_night: date | None = Field(None, description="Of its History and Forecast")
    last_night: date | None = None
    last_as_of: date | None = Field(None, description="Of its latest History and Forecast")

    def today(self, now: datetime) -> date | None:
        """Null without a profile."""
        return now.astimezone(ZoneInfo(self.time_zone)).date() if self.time_zone else None


def _not_reserved(property: str) -> str:
    if property.lower() == DEFAULT_PROPERTY:
        raise ValueError(Text("this is the name of the rules that all hotels share"))
    return property


def _iso_code(code: object) -> object:
    """Hotels in China write RMB."""
    return "CNY" if str(code).strip().upper() in ("RMB", "人民币") else code


class PutProfile(Command[KnownProperty]):
    """Sets a hotel's names, currency and time zone. It needs no upload first."""

    endpoint = HOTELS.put("/properties/{property}")
    access = Access(role="revenue:{property}", agents=False)

    property: Annotated[Property, AfterValidator(_not_reserved)]
    names: tuple[Name, ...] = Field((), max_length=20, description="What questions may call it")
    currency: Annotated[Currency, BeforeValidator(_iso_code)]
    time_zone: TimeZone
    relabel: bool = Field(
        False, description="Change the currency of figures that are stored, without converting them"
    )


class CurrencyInUse(Refusal):
    status, code = 409, "currency_in_use"


class GetProperty(Query[KnownProperty]):
    endpoint = HOTELS.get("/properties/{property}")
    access = Access(role=ANY_REVENUE)
    senders = (GATEWAY, ORCHESTRATOR)

    property: Property


class ListProperties(Query[Page[KnownProperty]]):
    """The hotels that you may see."""

    endpoint = HOTELS.get("/properties")
    access = Access(role=ANY_REVENUE)
    senders = (GATEWAY, ORCHESTRATOR)

    paging: Paging = Paging(limit=200)
