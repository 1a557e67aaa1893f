"""Each account's inbox, and where else its notifications go."""

from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime, Field

from counterfoil_contracts.access import ANY_ACCOUNT, Access
from counterfoil_contracts.endpoints import INBOX
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.values import Done, Localized, Page, Paging


class Notification(Model):
    id: UUID
    kind: str
    title: Text
    body: Text
    link: str | None = Field(description="Relative to the gateway")
    created_at: AwareDatetime
    read_at: AwareDatetime | None


class ListNotifications(Localized, Query[Page[Notification]]):
    endpoint = INBOX.get("/inbox", internal=("reader_language",))
    access = ANY_ACCOUNT

    unread: bool = False
    paging: Paging = Paging()


class MarkRead(Command[Done]):
    endpoint = INBOX.post("/inbox/{notification_id}/read")
    access = ANY_ACCOUNT

    notification_id: UUID | None = Field(None, description="Without it, all of the actor's")


class Channel(Model):
    name: str = Field(
        pattern=r"^\w{1,60}$", description="NAME, for the setting COUNTERFOIL_CHANNELS__NAME"
    )
    to: str | None = Field(None, max_length=254, description="The address, for e-mail")


class Preferences(Model):
    language: Literal["en", "zh"] | None = Field(None, description="Or else the installation's")
    channels: tuple[Channel, ...] = ()


class ChosenPreferences(Model):
    language: Literal["en", "zh"] | None = None
    channels: tuple[Channel, ...] | None = Field(
        None, max_length=10, description="`admin`'s to give. Left out, they stay as they are"
    )


class SetPreferences(ChosenPreferences, Command[Preferences]):
    access = Access(agents=False)

    account_id: UUID


class GetPreferences(Query[Preferences]):
    access = ANY_ACCOUNT

    account_id: UUID
