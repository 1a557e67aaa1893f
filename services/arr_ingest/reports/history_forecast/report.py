"""History and Forecast as a report type."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from uuid import UUID

from arr_ingest.job_rows import JobRow
from arr_ingest.job_workspace import JobWorkspace
from arr_ingest.processor.notices import notice
from arr_ingest.reports.history_forecast import storage
from arr_ingest.reports.history_forecast.content import SnapshotContent
from arr_ingest.reports.history_forecast.processing import SnapshotRequest, process
from arr_ingest.reports.history_forecast.reader import HISTORY_FORECAST
from arr_ingest.reports.history_forecast.snapshots import SNAPSHOTS
from arr_ingest.reports.interface import JobResults, Prepared, ReportType, WorkbookLabel
from arr_ingest.tables import profiles, snapshots
from counterfoil_contracts.actors import revenue_role
from counterfoil_contracts.arr_ingest import origins
from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_contracts.arr_ingest.snapshots import Snapshot
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.values import Blob
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work

_NO_PROPERTY = Text(
    "A History and Forecast names no hotel. Send it with its property (?property=CODE, --property "
    "CODE, or the upload form's field), or deliver it into a subfolder or key prefix that is "
    "named after a hotel with a profile."
)


class HistoryForecast(ReportType[SnapshotContent]):
    name = "history_forecast"
    layout = HISTORY_FORECAST
    names_its_property = False
    uses_rules = False
    versions = snapshots

    async def prepare(self, job: JobRow, workspace: JobWorkspace) -> Prepared[SnapshotContent]:
        if job.property is None:
            return Prepared(error=JobError(code="property_not_stated", detail=_NO_PROPERTY))
        profile = profiles.select().filter_by(property=job.property)
        hotel = await workspace.context.reads.first(KnownProperty, profile)
        if not (hotel and hotel.currency and (today := hotel.today(job.accepted_at))):
            return Prepared(error=_no_profile(job.property))
        request = SnapshotRequest(
            source=workspace.source,
            source_sha256=job.source_sha256,
            workbook=workspace.output / "snapshot.xlsx",
            exceptions=workspace.exceptions,
            property=hotel.property,
            currency=hotel.currency,
            as_of=job.as_of,
            today=today,
        )
        outcome = await workspace.run(partial(process, request))
        if isinstance(outcome, JobError):
            return Prepared.failure(outcome, workspace)
        return Prepared(outcome, [request.workbook])

    async def store(
        self, work: Work, job: JobRow, content: SnapshotContent, workbooks: Mapping[Path, Blob]
    ) -> JobError | None:
        [workbook] = workbooks.values()
        return await storage.store_snapshot(work, job, content, workbook)

    async def label_workbook(self, db: Db, version_id: int) -> WorkbookLabel | None:
        found = await db.first(Snapshot, SNAPSHOTS.where(snapshots.c.id == version_id))
        if found is None:
            return None
        name = f"history-forecast-{found.as_of}.xlsx"
        origin = origins.snapshot_origin(version_id, found.property, found.as_of, found.version_no)
        readers = (revenue_role(found.property),)
        return WorkbookLabel(name, f"{found.property}-{name}", (origin,), readers)

    async def results(self, db: Db, jobs: Sequence[JobRow]) -> Mapping[UUID, JobResults]:
        of_the_jobs = SNAPSHOTS.where(snapshots.c.job_id.in_(job.id for job in jobs))
        made = {snapshot.job_id: snapshot for snapshot in await db.all(Snapshot, of_the_jobs)}
        ended = (job for job in jobs if job.status in ("committed", "completed"))
        return {job.id: _results(job, made.get(job.id)) for job in ended}

    async def redact(self, lease: Lease, source_id: UUID) -> None:
        await storage.delete_erased_file(lease, source_id)


def _no_profile(property: str) -> JobError:
    detail = Text(
        "{property} has no profile, which gives a History and Forecast its currency. Check the "
        "code, or set the profile on the console's Hotels and budgets page or with PUT "
        "/api/v1/arr/properties/{property}. Then send the file again.",
        property=property,
    )
    return JobError(code="no_profile", detail=detail)


def _results(job: JobRow, snapshot: Snapshot | None) -> JobResults:
    if snapshot is None:
        return JobResults(notices=[notice("snapshot_erased", [])])
    notices = []
    if not snapshot.current:
        notices.append(notice("not_current", [f"{snapshot} v{snapshot.version_no}"]))
    if job.business_date not in (None, job.as_of, snapshot.as_of):
        notices.append(notice("business_date_ignored", [str(snapshot.as_of)]))
    return JobResults(snapshot=snapshot, notices=notices)
