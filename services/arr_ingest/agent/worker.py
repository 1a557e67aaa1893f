"""The reference worker. It takes each step of the protocol once, and stops at a mismatch."""

import asyncio
import subprocess
import sys
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from arr_ingest.processor.results import CONTRACT_FAILED, ProcessorResult, StructuredResult
from counterfoil.mcp_connection import McpConnection
from counterfoil_contracts.arr_ingest.agents import (
    AgentAnswer,
    AnswerFiles,
    IngestionReceipt,
    LocalFile,
    LocalHandle,
    ProgramInput,
)
from counterfoil_contracts.refusals import Problem

M = TypeVar("M", bound=BaseModel)

_RESULT, _STRUCTURED = "result.json", "structured-result.json"


class WorkerStopped(Exception):
    def __init__(self, code: str, detail: str) -> None:
        self.error = {"code": code, "detail": detail}


async def run_job(job: ProgramInput, gateway: McpConnection, output: Path) -> AgentAnswer:
    result = None
    try:
        if not job.result_submission.submission_grant:
            raise WorkerStopped(
                "no_grant", "Only the reply that opened the attempt holds its grant."
            )
        handle = await _fetch(job, gateway)
        result = await asyncio.to_thread(_process, job, handle, output)
        if result.status == "success":
            await _submit(job, gateway, _checked_payload(job, output / _STRUCTURED))
    except WorkerStopped as stopped:
        return _answer(job, {"status": "failed", "error": stopped.error}, result, output)
    return _answer(job, result.model_dump(mode="json"), result, output)


async def _fetch(job: ProgramInput, gateway: McpConnection) -> LocalHandle:
    [attachment] = job.oss_attachments
    tool = job.attachment_fetch_policy.tool_name
    handle = await _call(gateway, tool, {"attachment": attachment.model_dump()}, LocalHandle)
    _expect(handle, size=attachment.size, sha256=attachment.sha256, attempt_no=job.attempt_no)
    return handle


def _process(job: ProgramInput, handle: LocalHandle, output: Path) -> ProcessorResult:
    options = {
        "xml": handle.source_path,
        "rules": handle.rule_set_path,
        "property": job.property,
        "business-date": job.business_date,
        "output-dir": output,
        "result-json": output / _RESULT,
        "structured-result-json": output / _STRUCTURED,
    }
    command = [sys.executable, "-m", "arr_ingest.processor.command"]
    command += [f"--{name}={value}" for name, value in options.items()]
    exit_code = subprocess.run(command, capture_output=True, check=False).returncode
    try:
        result = ProcessorResult.model_validate_json((output / _RESULT).read_bytes())
    except (OSError, ValidationError):
        raise WorkerStopped(
            CONTRACT_FAILED, f"The exit code is {exit_code}, with no valid result."
        ) from None
    if violation := result.contract_violation(exit_code, output):
        raise WorkerStopped(CONTRACT_FAILED, f"The processor broke its contract: {violation}.")
    return result


def _checked_payload(job: ProgramInput, file: Path) -> StructuredResult:
    payload = StructuredResult.model_validate_json(file.read_bytes())
    pinned = job.model_dump(include={"processor_version", "rule_set_sha256", "business_date"})
    _expect(
        payload, **pinned, activation_eligible=True, source_sha256=job.oss_attachments[0].sha256
    )
    return payload


async def _submit(job: ProgramInput, gateway: McpConnection, payload: StructuredResult) -> None:
    terms = job.result_submission
    arguments = terms.model_dump(mode="json", include={"submission_grant", "job_id", "attempt_no"})
    arguments["payload"] = payload.model_dump(mode="json")
    receipt = await _call(gateway, terms.tool_name, arguments, IngestionReceipt)
    ours = job.model_dump(include={"job_id", "attempt_no", "business_date"})
    _expect(receipt, **ours, record_count=len(payload.records))


async def _call(gateway: McpConnection, tool: str, arguments: dict[str, Any], reply: type[M]) -> M:
    result = await gateway.call(tool, arguments)
    if result.is_error:
        problem = Problem.model_validate(result.structured_content)
        raise WorkerStopped(problem.code, problem.detail)
    return reply.model_validate(result.structured_content)


def _expect(found: BaseModel, **expected: object) -> None:
    for name, value in expected.items():
        if getattr(found, name) != value:
            raise WorkerStopped(
                "mismatch", f"The {type(found).__name__}'s {name} is not the program input's."
            )


def _answer(
    job: ProgramInput, outcome: dict[str, Any], result: ProcessorResult | None, output: Path
) -> AgentAnswer:
    names = [("result_json", _RESULT), *result.outputs.items()] if result else []
    made = {key: LocalFile(filename=name, local_path=str(output / name)) for key, name in names}
    return AgentAnswer(
        contract_version="arr-opera-daily-agent-1",
        job_id=str(job.job_id),
        source_file_id=job.source_file_id,
        status=outcome["status"],
        business_date=str(result.business_date or "") if result else "",
        processor_result=outcome,
        files=AnswerFiles(**{key: made.get(key) for key in AnswerFiles.model_fields}),
    )
