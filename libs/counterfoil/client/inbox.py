"""`client.inbox`: notifications."""

from collections.abc import Iterator
from uuid import UUID

from counterfoil.client.http import Resource, route
from counterfoil_contracts.orchestrator.inbox import (
    ChosenPreferences,
    ListNotifications,
    Notification,
    Preferences,
)
from counterfoil_contracts.values import Done


class Inbox(Resource):
    def notifications(self, *, unread: bool = False) -> Iterator[Notification]:
        return self._list(ListNotifications, unread=unread)

    def mark_read(self, notification_id: UUID | None = None) -> None:
        """Without an id, all of them."""
        which = (notification_id,) if notification_id else ()
        self._http.call(Done, "POST", route("inbox", *which, "read"))

    def preferences(self, account_id: UUID | None = None) -> Preferences:
        path = route("inbox", "preferences")
        return self._http.call(Preferences, "GET", path, params={"account_id": account_id})

    def choose(self, chosen: ChosenPreferences, account_id: UUID | None = None) -> Preferences:
        path, params = route("inbox", "preferences"), {"account_id": account_id}
        return self._http.call(Preferences, "PUT", path, params=params, json=dict(chosen))
