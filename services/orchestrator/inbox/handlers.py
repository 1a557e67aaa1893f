"""Reads an account's inbox, and keeps its preferences."""

from uuid import UUID

import sqlalchemy as sa
from pydantic import field_validator
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.download_gateway import GetAccount
from counterfoil_contracts.i18n import Text, render_all
from counterfoil_contracts.orchestrator.inbox import (
    GetPreferences,
    ListNotifications,
    MarkRead,
    Notification,
    Preferences,
    SetPreferences,
)
from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_contracts.values import Done, Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from orchestrator.state import Orchestrator
from orchestrator.tables import notifications, preferences

feature = Feature()

_BODY_CHARACTERS = 1500
_PAGE_LIMIT = 50


class _ListedNotification(Notification):
    @field_validator("body")
    @classmethod
    def _shorten(cls, body: Text) -> Text:
        return body.shortened(_BODY_CHARACTERS)


async def _preferences(work: Work, account_id: UUID) -> Preferences:
    chosen = preferences.select().filter_by(account_id=account_id)
    return await work.db.first(Preferences, chosen) or Preferences()


@feature.handles(ListNotifications)
async def list_notifications(
    query: ListNotifications, work: Work[Orchestrator]
) -> Page[Notification]:
    chosen = (await _preferences(work, work.actor.id)).language
    language = chosen or query.reader_language or work.state.settings.language
    own = notifications.select().filter_by(account_id=work.actor.id)
    if query.unread:
        own = own.where(notifications.c.read_at.is_(None))
    paging = query.paging.model_copy(update={"limit": min(query.paging.limit, _PAGE_LIMIT)})
    page = await work.db.page(_ListedNotification, own, notifications.c.id, paging)
    return Page[Notification].model_validate(render_all(page.model_dump(mode="json"), language))


@feature.handles(MarkRead)
async def mark_read(command: MarkRead, work: Work) -> Done:
    own = notifications.update().filter_by(account_id=work.actor.id)
    own = own.values(read_at=sa.func.coalesce(notifications.c.read_at, work.now))
    if command.notification_id is None:
        await work.db.execute(own.filter_by(read_at=None))
    elif not (await work.db.execute(own.filter_by(id=command.notification_id))).rowcount:
        raise NotFound(Text("You have no notification {id}.", id=command.notification_id))
    return Done()


@feature.handles(GetPreferences)
async def get_preferences(query: GetPreferences, work: Work) -> Preferences:
    await work.ask(GetAccount(account_id=query.account_id), actor=relayed(work.actor))
    return await _preferences(work, query.account_id)


@feature.handles(SetPreferences)
async def set_preferences(command: SetPreferences, work: Work[Orchestrator]) -> Preferences:
    await work.ask(GetAccount(account_id=command.account_id), actor=relayed(work.actor))
    channels = before = (await _preferences(work, command.account_id)).channels
    if command.channels not in (None, channels):
        work.actor.require("admin")
        channels = command.channels or ()
    for channel in set(channels) - set(before):
        if channel.name.lower() not in work.state.settings.channels:
            raise InvalidRequest(
                Text(
                    "There is no channel {name}. Set {setting} to its Apprise URL, and restart the "
                    "orchestrator.",
                    name=channel.name,
                    setting="COUNTERFOIL_CHANNELS__" + channel.name.upper(),
                )
            )
    chosen = {"language": command.language, "channels": channels}
    row = insert(preferences).values(account_id=command.account_id, **chosen)
    await work.db.execute(row.on_conflict_do_update(preferences.primary_key, set_=chosen))
    return Preferences.model_validate(chosen)


def relayed(actor: Actor) -> Actor:
    return actor.model_copy(update={"kind": "relayed"})
