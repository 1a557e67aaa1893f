"""`client.reprocessing`: rules over a range of days."""

from datetime import date
from uuid import UUID

from counterfoil.client.http import Resource, route
from counterfoil_contracts.arr_ingest.reprocessing import (
    DayRules,
    GetDayRules,
    GetReprocessing,
    PeriodTrial,
    ReprocessDays,
    Reprocessing,
)


class Reprocessings(Resource):
    def day_rules(self, property: str, first: date, last: date) -> DayRules:
        return self._send(GetDayRules, property=property, first=first, last=last)

    def try_rules(self, property: str, yaml: str | bytes, first: date, last: date) -> PeriodTrial:
        path, params = route("arr", "rules", property, "period-trial"), {"from": first, "to": last}
        return self._http.call(PeriodTrial, "POST", path, params=params, content=yaml)

    def start(self, property: str, first: date, last: date, *, wait: float = 120) -> Reprocessing:
        """Processes the days again. One that fails is among the `days`, with its `error`."""
        started = self._send(ReprocessDays, property=property, first=first, last=last)
        return self.get(started.id, wait=wait) if wait else started

    def get(self, reprocessing_id: UUID, *, wait: float = 0) -> Reprocessing:
        return self._send(GetReprocessing, reprocessing_id=reprocessing_id, wait=wait)
