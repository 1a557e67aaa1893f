"""`client.system`: readiness and parked work."""

from collections.abc import Iterator
from uuid import UUID

from counterfoil.client.http import Resource, route
from counterfoil_contracts.operations import Parked
from counterfoil_contracts.values import Done, Page


class System(Resource):
    def ready(self) -> None:
        """Raises `Unavailable`, naming the services that don't reach their servers."""
        self._http.call(Done, "GET", "/readyz")

    def parked(self, service: str) -> Iterator[Parked]:
        return self._http.items(Page[Parked], route("services", service, "parked"))

    def replay(self, service: str, parked_id: UUID) -> None:
        self._http.call(Done, "POST", route("services", service, "parked", parked_id, "replay"))
