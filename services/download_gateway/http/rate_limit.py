"""A limit on each account's requests, so that one runaway program leaves room for the others."""

import math
from datetime import datetime, timedelta
from uuid import UUID

from counterfoil_contracts.refusals import TooManyRequests

_MINUTE = timedelta(minutes=1)


class RateLimit:
    """A minute's requests may come at once. Each replica counts by itself, at no round trip."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._paid_off_at: dict[UUID, datetime] = {}

    def admit(self, account_id: UUID, now: datetime) -> None:
        if not self._per_minute:
            return
        paid_off_at = max(self._paid_off_at.get(account_id, now), now) + _MINUTE / self._per_minute
        if (too_soon := paid_off_at - now - _MINUTE) > timedelta(0):
            raise TooManyRequests(
                f"An account may make {self._per_minute:,} requests a minute. Slow down.",
                retry_after=math.ceil(too_soon.total_seconds()),
            )
        self._paid_off_at[account_id] = paid_off_at
