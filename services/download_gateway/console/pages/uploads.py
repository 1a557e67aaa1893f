"""The upload form, the list of jobs and each job's page."""

from uuid import UUID

from fastapi import Request, Response

from counterfoil_contracts.arr_ingest.jobs import (
    MAX_EXPORT_BYTES,
    GetJob,
    JobStatus,
    ListJobs,
    RetryJob,
)
from counterfoil_contracts.console import job_page
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage
from download_gateway.routes import arr_jobs

router = section_router("uploads")

_WAIT_SECONDS = 2  # most jobs are done by then, and a slower one's page polls


@router.get("")
async def list_jobs(
    paging: WantedPage, visitor: CurrentVisitor, status: JobStatus | None = None
) -> Response:
    jobs = await visitor.ask(ListJobs(status=status, paging=paging))
    return visitor.render(
        "hotel/uploads.html", jobs=jobs, status=status, max_bytes=MAX_EXPORT_BYTES
    )


@router.post("", openapi_extra=arr_jobs.TAKES_EXPORT)
async def send_export(request: Request, visitor: CurrentVisitor) -> Response:
    job = await arr_jobs.send_export(request, visitor, _WAIT_SECONDS)
    return visitor.redirect(job_page(job.job_id))


@router.get("/{job_id}")
async def show_job(job_id: UUID, visitor: CurrentVisitor) -> Response:
    return visitor.render("hotel/job.html", job=await visitor.ask(GetJob(job_id=job_id)))


@router.post("/{job_id}/retry")
async def retry_job(job_id: UUID, visitor: CurrentVisitor) -> Response:
    await visitor.ask(RetryJob(job_id=job_id))
    return visitor.redirect(job_page(job_id))
