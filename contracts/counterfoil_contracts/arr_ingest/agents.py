"""The protocol for an outside agent that processes a job. The agent is not trusted."""

from datetime import date
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import AwareDatetime, ConfigDict, Field, PositiveInt

from counterfoil_contracts.access import ANY_ACCOUNT
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.values import Blob, Ordinal, Sha256

FETCH_TOOL = "fetch_oss_file"
SUBMIT_TOOL = "arr_submit_processing_result"


class Exact(Model):
    # An agent's misspelt field must be refused, not ignored.
    model_config = ConfigDict(extra="forbid")


class Attachment(Exact):
    id: str
    name: Literal["source.xml"]
    content_type: Literal["application/xml"]
    size: int
    sha256: Sha256


class ObjectLocation(Model):
    """Where the source is kept. It is for the record: no credentials come with it."""

    bucket: str
    endpoint: str
    object_key: str


class FetchPolicy(Model):
    tool_name: Literal["fetch_oss_file"] = "fetch_oss_file"
    required_before_skill_call: Literal[True] = True


class ResultSubmission(Model):
    tool_name: Literal["arr_submit_processing_result"] = "arr_submit_processing_result"
    payload_source: Literal["structured-result.json"] = "structured-result.json"
    required_after_successful_skill_call: Literal[True] = True
    job_id: UUID
    attempt_no: int
    submission_grant: str | None = Field(
        None, description="A secret for one use, shown only to the request that opened the attempt"
    )
    expires_at: AwareDatetime


class ProgramInput(Model):
    job_id: UUID
    attempt_no: int
    source_file_id: str
    property: str
    business_date: date
    processor_version: str
    rule_set_sha256: Sha256
    oss_attachments: tuple[Attachment]
    oss: ObjectLocation
    attachment_fetch_policy: FetchPolicy = FetchPolicy()
    result_submission: ResultSubmission


class Handle(Model):
    """Its URLs work only with the key that asked for it, and only during the attempt."""

    job_id: UUID
    attempt_no: int
    source_url: str
    rule_set_url: str
    size: int
    sha256: Sha256
    rule_set_sha256: Sha256
    expires_at: AwareDatetime


class LocalHandle(Handle):
    """A handle whose files `counterfoil mcp` has downloaded, and checked by size and hash."""

    source_path: str
    rule_set_path: str


class FetchAttachment(Command[Handle]):
    access = ANY_ACCOUNT

    attachment: Attachment


class OfAttempt(Model):
    job_id: UUID
    attempt_no: Ordinal


class StageSource(OfAttempt, Query[Blob]):
    """Puts a copy of the source in transit, which the gateway deletes when it has read it."""

    access = ANY_ACCOUNT
    deadline_seconds = 120


class PinnedRules(Model):
    text: str


class GetPinnedRules(OfAttempt, Query[PinnedRules]):
    access = ANY_ACCOUNT


class Submission(OfAttempt, Exact):
    submission_grant: str
    payload: dict[str, Any] = Field(description="structured-result.json, as an object, unchanged")


class IngestionReceipt(Model):
    contract_version: Literal["arr-direct-ingestion-1"] = "arr-direct-ingestion-1"
    status: Literal["committed", "already_committed"]
    job_id: UUID
    attempt_no: int
    business_date: date
    record_count: int
    daily_version_id: PositiveInt
    version_no: PositiveInt


class SubmitResult(OfAttempt, Command[IngestionReceipt]):
    access = ANY_ACCOUNT
    deadline_seconds = 240

    grant_sha256: Sha256
    payload: Blob = Field(description="JSON with sorted keys, so that its hash identifies it")


class LocalFile(Exact):
    filename: str
    local_path: str


class AnswerFiles(Exact):
    daily_report: LocalFile | None
    result_json: LocalFile | None
    structured_result: LocalFile | None
    exception_report: LocalFile | None


class AgentAnswer(Exact):
    """The agent's final answer. It does not prove that the job was committed."""

    contract_version: Literal["arr-opera-daily-agent-1"]
    job_id: str
    source_file_id: str
    status: Literal["success", "failed"]
    business_date: Annotated[str, Field(pattern=r"^(\d{4}-\d\d-\d\d)?$")]
    processor_result: dict[str, Any] = Field(
        description="result.json; or `status` and `error` alone, if a step around it failed"
    )
    files: AnswerFiles


class NotForAnAgent(Refusal):
    status, code = 422, "not_for_an_agent"


class GrantInvalid(Refusal):
    status, code = 403, "grant_invalid"


class GrantExpired(Refusal):
    """The grant has timed out, or a later attempt has replaced it."""

    status, code = 409, "grant_expired"


class GrantSpent(Refusal):
    status, code = 409, "grant_spent"


class PayloadRefused(Refusal):
    status, code = 422, "payload_refused"
