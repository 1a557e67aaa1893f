"""Commits an agent's result, but only if the processor gives the identical result here."""

from arr_ingest import access, attempts, commit, job_rows
from arr_ingest.agent.grants import GRANTS, Grant
from arr_ingest.days import VERSIONS, VersionRow
from arr_ingest.job_workspace import open_workspace
from arr_ingest.reports.arrivals import processing
from arr_ingest.reports.registry import REPORTS
from arr_ingest.tables import attempts as attempt_rows
from arr_ingest.tables import grants, versions
from counterfoil_contracts.arr_ingest.agents import (
    GrantExpired,
    GrantInvalid,
    GrantSpent,
    IngestionReceipt,
    PayloadRefused,
    SubmitResult,
)
from counterfoil_contracts.arr_ingest.days import DayWasErased
from counterfoil_contracts.i18n import Text
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work

feature = Feature()


@feature.handles(SubmitResult)
async def submit_result(command: SubmitResult, work: Work) -> IngestionReceipt:
    grant = await _usable_grant(work, work.reads, command)
    if grant.spent_on:
        return await _receipt(work.db, grant, "already_committed")
    job = await job_rows.get(work.reads, grant.job_id)
    with open_workspace(work) as workspace:
        await workspace.fetch(job.kept_source())
        rules = await processing.pinned_rules(work.reads, job)
        prepared = processing.as_prepared(
            await processing.process(workspace, job, rules, grant, submitted=command.payload)
        )
        if prepared.error:
            raise PayloadRefused(Text("{cause} Nothing was written.", cause=prepared.error.detail))
        workbooks = await commit.upload_workbooks(workspace, prepared)
        work.delete_on_rollback(*workbooks.values())

        await commit.lock_days(work.db)
        job = await job_rows.lock(work.db, job.id)
        if (await _usable_grant(work, work.db, command)).spent_on:  # by a concurrent request
            return await _receipt(work.db, grant, "already_committed")
        spend = grants.update().filter_by(id=grant.id).values(spent_on=command.payload.sha256)
        await work.db.execute(spend)
        await attempts.mark(work, job.id, attempt_rows.c.process_started_at)
        await commit.finish_attempt(work, job, REPORTS["arrivals"], prepared, workbooks)
    return await _receipt(work.db, grant, "committed")


async def _usable_grant(work: Work, db: Db, command: SubmitResult) -> Grant:
    grant = await db.first(Grant, GRANTS.where(grants.c.sha256 == command.grant_sha256))
    if (
        grant is None
        or (grant.job_id, grant.attempt_no) != (command.job_id, command.attempt_no)
        or grant.key_id not in (None, work.actor.key_id)
        or not access.may_send(work.actor, [grant.property])
    ):
        raise GrantInvalid(Text("This is not the grant of that job, that attempt and this key."))
    if grant.spent_on not in (None, command.payload.sha256):
        raise GrantSpent(Text("This grant was spent on another payload, which stands."))
    if not grant.spent_on and (grant.ended_at or grant.expires_at <= work.now):
        raise GrantExpired(Text("This grant has expired, or a later attempt has taken its place."))
    return grant


async def _receipt(db: Db, grant: Grant, status: str) -> IngestionReceipt:
    version = await db.first(VersionRow, VERSIONS.where(versions.c.job_id == grant.job_id))
    if version is None:
        job = await job_rows.get(db, grant.job_id)
        if left := [n for n in job.notices if n.code in ("corrected_since", "has_arrivals")]:
            raise PayloadRefused(left[0].detail)
        raise DayWasErased(Text("{day} was erased after this job began.", day=str(grant.key())))
    return IngestionReceipt.model_validate(
        {
            "status": status,
            "job_id": grant.job_id,
            "attempt_no": grant.attempt_no,
            "business_date": version.business_date,
            "record_count": version.summary.record_count,
            "daily_version_id": version.id,
            "version_no": version.version_no,
        }
    )
