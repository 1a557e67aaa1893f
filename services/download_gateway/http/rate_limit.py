"""A limit on each account's requests, so that one runaway program leaves room for the others."""

import math
from datetime import datetime, timedelta
from uuid import UUID

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import TooManyRequests

_MINUTE = timedelta(minutes=1)


class RateLimit:
    """Allows a burst of one minute's requests. Each replica counts in its own memory."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._paid_off_at: dict[UUID, datetime] = {}

    def admit(self, account_id: UUID, now: datetime) -> None:
        if not self._per_minute:
            return
        paid_off_at = max(self._paid_off_at.get(account_id, now), now) + _MINUTE / self._per_minute
        if (too_soon := paid_off_at - now - _MINUTE) > timedelta(0):
            raise TooManyRequests(
                Text(
                    "An account may make {limit:number} requests a minute. Slow down.",
                    limit=self._per_minute,
                ),
                retry_after=math.ceil(too_soon.total_seconds()),
            )
        self._paid_off_at[account_id] = paid_off_at
