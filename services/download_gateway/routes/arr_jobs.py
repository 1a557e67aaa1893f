"""Routes that take a hotel's export, or give it to an outside agent."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Annotated
from uuid import UUID

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BeforeValidator

from counterfoil_contracts.arr_ingest.agents import GetPinnedRules, StageSource
from counterfoil_contracts.arr_ingest.jobs import (
    MAX_EXPORT_BYTES,
    Accepted,
    AcceptExport,
    Executor,
    GetJob,
    Job,
    RetryJob,
)
from counterfoil_contracts.endpoints import HOTEL_JOBS
from counterfoil_contracts.models import Model
from counterfoil_contracts.values import Wait
from counterfoil_runtime.objects import CHUNK_BYTES
from download_gateway.http.caller import Caller, CurrentCaller
from download_gateway.http.routing import api_router, takes
from download_gateway.http.uploads import BINARY, FORM_BYTES, multipart, uploaded
from download_gateway.keys import mint

router = api_router(HOTEL_JOBS)

_MAY_BE_BLANK = BeforeValidator(lambda given: given or None)  # as a form's fields may
_PRIVATE = {"Cache-Control": "no-store", "Content-Disposition": "attachment"}


class _ExportOptions(Model):
    """Options that come in the query, or beside the file in a form."""

    wait: Wait
    property: str | None
    business_date: date | None
    as_of: date | None
    executor: Executor


TAKES_EXPORT = takes(
    MAX_EXPORT_BYTES + FORM_BYTES,
    dict.fromkeys(("application/xml", "text/plain"), BINARY) | multipart(_ExportOptions),
)


@router.post("/jobs", openapi_extra=TAKES_EXPORT)
async def send_export(
    request: Request,
    caller: CurrentCaller,
    wait: Wait = 0,
    property: Annotated[str | None, _MAY_BE_BLANK] = None,
    business_date: Annotated[date | None, _MAY_BE_BLANK] = None,
    as_of: Annotated[date | None, _MAY_BE_BLANK] = None,
    executor: Executor = "service",
) -> Job:
    """Takes arrivals, or a History and Forecast with its `property` and perhaps its `as_of`.

    With `executor=agent`, the job holds `program_input` and is not waited for.
    """
    async with (
        uploaded(request, MAX_EXPORT_BYTES, _ExportOptions) as upload,
        caller.gateway.runtime.objects.staged(upload.file) as source,
    ):
        query = _ExportOptions(
            wait=wait,
            property=property,
            business_date=business_date,
            as_of=as_of,
            executor=executor,
        )
        given = _ExportOptions.model_validate(dict(query) | upload.fields)
        attempt = _NewAttempt(given.executor)
        command = AcceptExport(
            source=source,
            file_name=upload.name,
            property=given.property,
            business_date=given.business_date,
            as_of=given.as_of,
            grant=attempt.grant,
        )
        accepted = await caller.ask(command)
    return await attempt.job(caller, accepted, given.wait)


@router.post("/jobs/{job_id}/attempts")
async def retry_job(
    job_id: UUID, caller: CurrentCaller, wait: Wait = 0, executor: Executor = "service"
) -> Job:
    attempt = _NewAttempt(executor)
    accepted = await caller.ask(RetryJob(job_id=job_id, grant=attempt.grant))
    return await attempt.job(caller, accepted, wait)


class _NewAttempt:
    """Mints an agent's grant here, so that only its hash goes over the bus."""

    def __init__(self, executor: Executor) -> None:
        self._secret, minted = mint("grant")
        self.grant = minted if executor == "agent" else None

    async def job(self, caller: Caller, accepted: Accepted, wait: float) -> Job:
        job = await caller.ask(GetJob(job_id=accepted.job_id, wait=0 if self.grant else wait))
        if not (job.program_input and self.grant and accepted.grant_id == self.grant.id):
            return job
        with_secret = job.model_dump()
        with_secret["program_input"]["result_submission"]["submission_grant"] = self._secret
        return Job.model_validate(with_secret)


@router.get("/jobs/{job_id}/attempts/{attempt_no}/source", response_class=Response)
async def get_attempt_source(job_id: UUID, attempt_no: int, caller: CurrentCaller) -> Response:
    """For the agent's key that `fetch_oss_file` gave this URL to."""
    transit = caller.gateway.runtime.objects.transit
    blob = await caller.ask(StageSource(job_id=job_id, attempt_no=attempt_no))
    copy = TemporaryFile()  # noqa: SIM115
    try:
        await transit.get(blob, copy)
    finally:
        await transit.delete(blob.key)
    headers = _PRIVATE | {"Content-Length": str(blob.size), "ETag": f'"{blob.sha256}"'}
    return StreamingResponse(_chunks(copy), headers=headers, media_type="application/xml")


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


@router.get("/jobs/{job_id}/attempts/{attempt_no}/rules", response_class=Response)
async def get_attempt_rules(job_id: UUID, attempt_no: int, caller: CurrentCaller) -> Response:
    rules = await caller.ask(GetPinnedRules(job_id=job_id, attempt_no=attempt_no))
    return Response(rules.text, headers=_PRIVATE, media_type="application/yaml")
