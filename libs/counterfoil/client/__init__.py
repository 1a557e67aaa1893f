"""The typed client of the HTTP API."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from counterfoil.client.accounts import Accounts
from counterfoil.client.arr import Arr
from counterfoil.client.assistant import Assistant
from counterfoil.client.capabilities import Capabilities
from counterfoil.client.expenses import Expenses
from counterfoil.client.files import Files
from counterfoil.client.flash import MorningFlash
from counterfoil.client.hotels import Hotels
from counterfoil.client.http import Http
from counterfoil.client.inbox import Inbox
from counterfoil.client.month_end import MonthEnds
from counterfoil.client.patrol import Patrol
from counterfoil.client.reprocessing import Reprocessings
from counterfoil.client.routing import Routing
from counterfoil.client.snapshots import Snapshots
from counterfoil.client.system import System
from counterfoil.client.tasks import Tasks
from counterfoil.client.webhooks import Webhooks
from counterfoil.home import Home
from counterfoil.stack.state import StackState
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Unauthenticated, Unavailable


class Client:
    """Every method gives the owner's receipt, or raises its `Refusal`."""

    def __init__(self, url: str, api_key: str, *, retries: int = 3) -> None:
        self.url = url.strip().rstrip("/")
        self._http = Http(self.url, api_key, retries)
        self.accounts = Accounts(self._http)
        self.arr = Arr(self._http)
        self.snapshots = Snapshots(self._http)
        self.assistant = Assistant(self._http)
        self.capabilities = Capabilities(self._http)
        self.expenses = Expenses(self._http)
        self.files = Files(self._http)
        self.hotels = Hotels(self._http)
        self.flash = MorningFlash(self._http)
        self.inbox = Inbox(self._http)
        self.month_end = MonthEnds(self._http)
        self.patrol = Patrol(self._http)
        self.reprocessing = Reprocessings(self._http)
        self.routing = Routing(self._http)
        self.system = System(self._http)
        self.tasks = Tasks(self._http)
        self.webhooks = Webhooks(self._http)

    @classmethod
    def from_environment(cls, *, retries: int = 3) -> Self:
        """Uses COUNTERFOIL_URL and COUNTERFOIL_API_KEY, or else the local home as `admin`."""
        settings = (home := Home.find()).environment()
        url, key = settings.get("COUNTERFOIL_URL"), settings.get("COUNTERFOIL_API_KEY")
        if url and not key:
            raise Unauthenticated(
                Text.verbatim("COUNTERFOIL_URL is set, so set COUNTERFOIL_API_KEY too.")
            )
        if not url:
            state = StackState.read(home).refreshed()
            if not state.url:
                raise Unavailable(
                    Text.verbatim(
                        f"Nothing runs in {home.path}. Start it with `counterfoil up --detach`, "
                        "or set COUNTERFOIL_URL and COUNTERFOIL_API_KEY."
                    )
                )
            url = state.url
        return cls(url, key or home.admin_key(), retries=retries)

    @contextmanager
    def trace(self) -> Iterator[str]:
        """Makes the block's calls one trace, and gives its id."""
        trace_id = secrets.token_hex(16)
        self._http.headers["traceparent"] = f"00-{trace_id}-{secrets.token_hex(8)}-01"
        try:
            yield trace_id
        finally:
            del self._http.headers["traceparent"]

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
