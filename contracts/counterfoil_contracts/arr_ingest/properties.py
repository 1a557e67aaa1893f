"""Hotels: the profile of each, and the span of its data."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from pydantic import Field

from counterfoil_contracts.access import ANY_REVENUE, Access
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.endpoints import HOTELS
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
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


class PutProfile(Command[KnownProperty]):
    """Sets a hotel's names, currency and time zone. It needs no upload first."""

    endpoint = HOTELS.put("/properties/{property}")
    access = Access(role="revenue:{property}", agents=False)

    property: Property
    names: tuple[Name, ...] = Field((), max_length=20, description="What questions may call it")
    currency: Currency
    time_zone: TimeZone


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
