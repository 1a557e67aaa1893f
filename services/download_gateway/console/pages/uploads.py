"""The upload form, the list of jobs and each job's page."""

from typing import Annotated
from urllib.parse import urlencode
from uuid import UUID

from fastapi import Query, Request, Response

from counterfoil_contracts.arr_ingest.jobs import (
    MAX_EXPORT_BYTES,
    AcceptExport,
    ExportOptions,
    GetJob,
    Job,
    JobStatus,
    ListJobs,
    ResubmitJob,
    RetryJob,
)
from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_contracts.console import job_page
from counterfoil_contracts.values import Page
from download_gateway.console.forms import FormModel, Posted
from download_gateway.console.routing import section_router
from download_gateway.console.sections import SECTIONS
from download_gateway.console.visitor import CurrentVisitor, Visitor
from download_gateway.http.caller import WantedPage
from download_gateway.http.uploads import uploaded_files
from download_gateway.routes import arr_jobs

router = section_router("uploads")

_MAX_FILES = 50
_WAIT_SECONDS = 2  # most jobs are done by then, and a slower one's page polls
# The same file may succeed once the rules, the profile or what is sent beside it have changed.
_MENDABLE = (
    *("unpriced_row", "no_currency", "no_profile", "property_not_stated", "as_of_in_future"),
    *("day_not_stated", "day_not_in_file"),
)


class OptionsForm(FormModel, ExportOptions):
    pass


@router.get("")
async def list_jobs(
    paging: WantedPage,
    visitor: CurrentVisitor,
    status: JobStatus | None = None,
    property: str | None = None,
    job: Annotated[list[UUID] | None, Query(max_length=_MAX_FILES)] = None,
) -> Response:
    """With `job`, it lists the files that were just sent together."""
    if job:
        jobs = Page[Job](items=[await visitor.ask(GetJob(job_id=each)) for each in job], next=None)
    else:
        jobs = await visitor.ask(ListJobs(status=status, paging=paging))
    own = visitor.actor.own_properties()
    if len(own) == 1 and not any(map(visitor.actor.holds, ("revenue", "upload"))):
        [property] = own
    return visitor.render(
        "hotel/uploads.html",
        jobs=jobs,
        status=status,
        just_sent=bool(job),
        given=ExportOptions(property=property or None),
        hotels=await _hotels(visitor),
        max_bytes=MAX_EXPORT_BYTES,
    )


@router.post("", openapi_extra=arr_jobs.TAKES_EXPORT)
async def send_exports(request: Request, visitor: CurrentVisitor) -> Response:
    job_ids = []
    async with uploaded_files(request, MAX_EXPORT_BYTES, ExportOptions, _MAX_FILES) as uploads:
        for number, upload in enumerate(uploads):
            options = ExportOptions.model_validate(upload.fields)
            async with visitor.gateway.runtime.objects.staged(upload.file) as source:
                command = AcceptExport(**dict(options), source=source, file_name=upload.name)
                job_ids.append((await visitor.step(str(number)).ask(command)).job_id)
    if len(job_ids) == 1:
        return await _to_job(visitor, job_ids[0])
    return visitor.redirect(f"{router.prefix}?{urlencode({'job': job_ids}, doseq=True)}")


@router.get("/{job_id}")
async def show_job(job_id: UUID, visitor: CurrentVisitor) -> Response:
    job = await visitor.ask(GetJob(job_id=job_id))
    mendable = bool(job.error and job.error.code in _MENDABLE)
    hotels = await _hotels(visitor) if mendable else {}
    return visitor.render("hotel/job.html", job=job, mendable=mendable, hotels=hotels)


@router.post("/{job_id}/retry")
async def retry_job(job_id: UUID, visitor: CurrentVisitor) -> Response:
    await visitor.ask(RetryJob(job_id=job_id))
    return visitor.redirect(job_page(job_id))


@router.post("/{job_id}/resubmit")
async def resubmit_job(
    job_id: UUID, options: Posted[OptionsForm], visitor: CurrentVisitor
) -> Response:
    accepted = await visitor.ask(ResubmitJob(**dict(options), job_id=job_id))
    return await _to_job(visitor, accepted.job_id)


async def _to_job(visitor: Visitor, job_id: UUID) -> Response:
    await visitor.ask(GetJob(job_id=job_id, wait=_WAIT_SECONDS))
    return visitor.redirect(job_page(job_id))


async def _hotels(visitor: Visitor) -> dict[str, KnownProperty]:
    """An account that may only upload sees none."""
    return await visitor.properties() if SECTIONS["snapshots"].admits(visitor.actor) else {}
