"""`client.snapshots`: the History and Forecast files that hotels have sent."""

from collections.abc import Iterator
from datetime import date

from counterfoil.client.http import Resource, route
from counterfoil_contracts.arr_ingest.snapshots import (
    GetSnapshot,
    ListSnapshots,
    RestoreSnapshot,
    Snapshot,
    SnapshotFigures,
)
from counterfoil_contracts.arr_ingest.versions import Erasure


class Snapshots(Resource):
    def list(self, property: str, *, as_of: date | None = None) -> Iterator[Snapshot]:
        return self._list(ListSnapshots, property=property, as_of=as_of)

    def get(self, property: str, as_of: date, *, version_no: int | None = None) -> SnapshotFigures:
        return self._send(GetSnapshot, property=property, as_of=as_of, version_no=version_no)

    def restore(self, property: str, as_of: date, version_no: int) -> Snapshot:
        return self._send(RestoreSnapshot, property=property, as_of=as_of, version_no=version_no)

    def erase(self, property: str, as_of: date, *, version_no: int | None = None) -> Erasure:
        """Erases all versions, unless one is given."""
        path = route("arr", "snapshots", property, as_of)
        return self._http.call(Erasure, "DELETE", path, params={"version_no": version_no})
