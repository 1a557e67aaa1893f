from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from uuid import UUID

from counterfoil.client.http import Resource, route
from counterfoil_contracts.arr_ingest.days import Day, Outcome
from counterfoil_contracts.arr_ingest.facts import Reservation
from counterfoil_contracts.arr_ingest.jobs import MAX_EXPORT_BYTES, Executor, Job, JobStatus
from counterfoil_contracts.arr_ingest.periods import Dimension, KnownProperty, Period
from counterfoil_contracts.arr_ingest.rule_sets import RuleSetText, RuleSetVersion
from counterfoil_contracts.arr_ingest.versions import Comparison, DayVersion, Erasure, Trial
from counterfoil_contracts.refusals import TooLarge
from counterfoil_contracts.values import Page


class Arr(Resource):
    def ingest(
        self,
        export: Path | str,
        *,
        property: str | None = None,
        business_date: date | None = None,
        executor: Executor = "service",
        wait: float = 120,
    ) -> Job:
        """Sends an OPERA export. A job that fails is returned too, with its `error`."""
        if Path(export).stat().st_size > MAX_EXPORT_BYTES:
            limit = f"the limit of {MAX_EXPORT_BYTES // 2**20} MiB"
            raise TooLarge(f"{export} is larger than {limit}. Export fewer days at once.")
        params = {
            "property": property,
            "business_date": business_date,
            "executor": executor,
            "wait": wait,
        }
        return self._http.call(Job, "POST", route("arr", "jobs"), params=params, file=Path(export))

    def job(self, job_id: UUID, *, wait: float = 0) -> Job:
        return self._http.call(Job, "GET", route("arr", "jobs", job_id), params={"wait": wait})

    def jobs(self, *, status: JobStatus | None = None) -> Iterator[Job]:
        return self._http.items(Page[Job], route("arr", "jobs"), {"status": status})

    def retry(self, job_id: UUID, *, executor: Executor = "service", wait: float = 120) -> Job:
        path = route("arr", "jobs", job_id, "attempts")
        return self._http.call(Job, "POST", path, params={"executor": executor, "wait": wait})

    def properties(self) -> Iterator[KnownProperty]:
        return self._http.items(Page[KnownProperty], route("arr", "properties"))

    def day(self, property: str, business_date: date, *, version_no: int | None = None) -> Day:
        path = route("arr", "days", property, business_date)
        return self._http.call(Day, "GET", path, params={"version_no": version_no})

    def period(
        self, property: str, first: date, last: date, *, by: Dimension = "channel"
    ) -> Period:
        params = {"from": first, "to": last, "by": by}
        return self._http.call(Period, "GET", route("arr", "days", property), params=params)

    def reservations(
        self,
        *,
        number: str | None = None,
        property: str | None = None,
        business_date: date | None = None,
        version_no: int | None = None,
        outcomes: Sequence[Outcome] = (),
    ) -> Iterator[Reservation]:
        params = {
            "number": number,
            "property": property,
            "business_date": business_date,
            "version_no": version_no,
            "outcome": outcomes,
            "limit": 200,
        }
        return self._http.items(Page[Reservation], route("arr", "reservations"), params)

    def versions(self, property: str, business_date: date) -> Iterator[DayVersion]:
        path = route("arr", "days", property, business_date, "versions")
        return self._http.items(Page[DayVersion], path)

    def compare(
        self, property: str, business_date: date, before: int, after: int | None = None
    ) -> Comparison:
        path = route("arr", "days", property, business_date, "comparison")
        return self._http.call(Comparison, "GET", path, params={"before": before, "after": after})

    def restore(self, property: str, business_date: date, version_no: int) -> DayVersion:
        path = route("arr", "days", property, business_date, "versions", version_no, "restore")
        return self._http.call(DayVersion, "POST", path)

    def reprocess(
        self,
        property: str,
        business_date: date,
        *,
        version_no: int | None = None,
        wait: float = 120,
    ) -> Job:
        path = route("arr", "days", property, business_date, "reprocess")
        return self._http.call(Job, "POST", path, params={"version_no": version_no, "wait": wait})

    def erase(self, property: str, business_date: date) -> Erasure:
        return self._http.call(Erasure, "DELETE", route("arr", "days", property, business_date))

    def put_rules(
        self, property: str, yaml: str | bytes, *, replaces: int | None = None
    ) -> RuleSetVersion:
        path, params = route("arr", "rules", property), {"replaces": replaces}
        return self._http.call(RuleSetVersion, "PUT", path, params=params, content=yaml)

    def try_rules(self, property: str, yaml: str | bytes, business_date: date) -> Trial:
        path, params = route("arr", "rules", property, "trial"), {"business_date": business_date}
        return self._http.call(Trial, "POST", path, params=params, content=yaml)

    def rules(self, property: str, *, version_no: int | None = None) -> RuleSetText:
        path = route("arr", "rules", property)
        return self._http.call(RuleSetText, "GET", path, params={"version_no": version_no})

    def rule_versions(self, property: str) -> Iterator[RuleSetVersion]:
        return self._http.items(Page[RuleSetVersion], route("arr", "rules", property, "versions"))
