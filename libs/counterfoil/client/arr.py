"""`client.arr`: hotels' exports, days and rules."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from uuid import UUID

from counterfoil.client.http import Resource, route
from counterfoil_contracts.arr_ingest.days import Day, GetDay, Outcome
from counterfoil_contracts.arr_ingest.facts import FindReservations, Reservation
from counterfoil_contracts.arr_ingest.jobs import (
    MAX_EXPORT_BYTES,
    Executor,
    GetJob,
    Job,
    JobStatus,
    ListJobs,
)
from counterfoil_contracts.arr_ingest.periods import Dimension, GetPeriod, Period
from counterfoil_contracts.arr_ingest.properties import KnownProperty, ListProperties
from counterfoil_contracts.arr_ingest.rule_sets import (
    GetRuleSet,
    ListRuleSets,
    LiveRuleSet,
    RuleSetText,
    RuleSetVersion,
)
from counterfoil_contracts.arr_ingest.versions import (
    CompareVersions,
    Comparison,
    DayVersion,
    Erasure,
    ListVersions,
    RestoreVersion,
    Trial,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import TooLarge


class Arr(Resource):
    def ingest(
        self,
        export: Path | str,
        *,
        property: str | None = None,
        business_date: date | None = None,
        as_of: date | None = None,
        executor: Executor = "service",
        wait: float = 120,
    ) -> Job:
        """Sends an OPERA export. A job that fails is returned too, with its `error`."""
        if Path(export).stat().st_size > MAX_EXPORT_BYTES:
            limit = f"the limit of {MAX_EXPORT_BYTES // 2**20} MiB"
            raise TooLarge(
                Text.verbatim(f"{export} is larger than {limit}. Export fewer days at once.")
            )
        params = {
            "property": property,
            "business_date": business_date,
            "as_of": as_of,
            "executor": executor,
            "wait": wait,
        }
        return self._http.call(Job, "POST", route("arr", "jobs"), params=params, file=Path(export))

    def job(self, job_id: UUID, *, wait: float = 0) -> Job:
        return self._send(GetJob, job_id=job_id, wait=wait)

    def jobs(self, *, status: JobStatus | None = None) -> Iterator[Job]:
        return self._list(ListJobs, status=status)

    def retry(self, job_id: UUID, *, executor: Executor = "service", wait: float = 120) -> Job:
        path = route("arr", "jobs", job_id, "attempts")
        return self._http.call(Job, "POST", path, params={"executor": executor, "wait": wait})

    def properties(self) -> Iterator[KnownProperty]:
        return self._list(ListProperties)

    def day(self, property: str, business_date: date, *, version_no: int | None = None) -> Day:
        return self._send(
            GetDay, property=property, business_date=business_date, version_no=version_no
        )

    def period(
        self, property: str, first: date, last: date, *, by: Dimension = "channel"
    ) -> Period:
        return self._send(GetPeriod, property=property, first=first, last=last, by=by)

    def reservations(
        self,
        *,
        number: str | None = None,
        property: str | None = None,
        business_date: date | None = None,
        version_no: int | None = None,
        outcomes: Sequence[Outcome] = (),
    ) -> Iterator[Reservation]:
        return self._list(
            FindReservations,
            number=number,
            property=property,
            business_date=business_date,
            version_no=version_no,
            outcomes=outcomes,
            limit=200,
        )

    def versions(self, property: str, business_date: date) -> Iterator[DayVersion]:
        return self._list(ListVersions, property=property, business_date=business_date)

    def compare(
        self, property: str, business_date: date, before: int, after: int | None = None
    ) -> Comparison:
        return self._send(
            CompareVersions,
            property=property,
            business_date=business_date,
            before=before,
            after=after,
        )

    def restore(self, property: str, business_date: date, version_no: int) -> DayVersion:
        return self._send(
            RestoreVersion, property=property, business_date=business_date, version_no=version_no
        )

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
    ) -> LiveRuleSet:
        path, params = route("arr", "rules", property), {"replaces": replaces}
        return self._http.call(LiveRuleSet, "PUT", path, params=params, content=yaml)

    def try_rules(self, property: str, yaml: str | bytes, business_date: date) -> Trial:
        path, params = route("arr", "rules", property, "trial"), {"business_date": business_date}
        return self._http.call(Trial, "POST", path, params=params, content=yaml)

    def rules(self, property: str, *, version_no: int | None = None) -> RuleSetText:
        return self._send(GetRuleSet, property=property, version_no=version_no)

    def rule_versions(self, property: str) -> Iterator[RuleSetVersion]:
        return self._list(ListRuleSets, property=property)
