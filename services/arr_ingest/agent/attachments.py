"""Gives an attempt's source and rule set to the one key that asked for them first."""

from uuid import UUID

from arr_ingest import access, attempts, job_rows, rule_sets
from arr_ingest.agent import grants
from arr_ingest.agent.grants import Grant
from arr_ingest.tables import attempts as attempt_rows
from arr_ingest.tables import grants as grant_rows
from counterfoil_contracts.arr_ingest.agents import (
    FetchAttachment,
    GetPinnedRules,
    Handle,
    OfAttempt,
    PinnedRules,
    StageSource,
)
from counterfoil_contracts.arr_ingest.rule_sets import DEFAULT_PROPERTY
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_contracts.values import Blob
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()

_NO_ATTEMPT = Text("No open attempt of this key has that file. Ask for a new attempt; don't retry.")


@feature.handles(FetchAttachment)
async def fetch_attachment(command: FetchAttachment, work: Work) -> Handle:
    try:
        job_id = UUID(command.attachment.id)
    except ValueError:
        raise NotFound(_NO_ATTEMPT) from None
    await work.db.lock("fetch", job_id)
    grant = await _own_grant(work, job_id)
    job = await job_rows.get(work.db, job_id)
    if command.attachment != grants.attachment_of(job):
        raise InvalidRequest(Text("Pass the attachment exactly as it stands in the program input."))
    await work.db.execute(
        grant_rows.update().filter_by(id=grant.id).values(key_id=work.actor.key_id)
    )
    await attempts.mark(work, job_id, attempt_rows.c.fetch_started_at)
    url = f"/api/v1/arr/jobs/{job_id}/attempts/{grant.attempt_no}"
    return Handle(
        **dict(grant),
        source_url=f"{url}/source",
        rule_set_url=f"{url}/rules",
        size=job.source_size,
        sha256=job.source_sha256,
        rule_set_sha256=rule_sets.hash_for(grant.property, job.rule_sets),
    )


@feature.handles(StageSource)
async def stage_source(query: StageSource, work: Work) -> Blob:
    await _fetched_grant(work, query)
    source = (await job_rows.get(work.db, query.job_id)).whole_source()
    return await work.objects.transit.copy(source, work.objects.own, str(new_id()))


@feature.handles(GetPinnedRules)
async def get_pinned_rules(query: GetPinnedRules, work: Work) -> PinnedRules:
    grant = await _fetched_grant(work, query)
    texts = await rule_sets.texts_of(work.db, (await job_rows.get(work.db, query.job_id)).rule_sets)
    return PinnedRules(text=texts.get(grant.property, texts[DEFAULT_PROPERTY]))


async def _own_grant(work: Work, job_id: UUID) -> Grant:
    """The source holds guests' names, so only its sender or a reader of all of it gets it."""
    actor, grant = work.actor, await grants.current(work.db, job_id)
    if grant and grant.expires_at > work.now and grant.key_id in (None, actor.key_id):
        job = await job_rows.get(work.db, job_id)
        uploaded = job.trigger == "upload" and actor.id in job.sender_ids
        sent_it = uploaded and access.may_send(actor, [grant.property])
        if sent_it or all(access.may_read(actor, day.property) for day in job.days_in_file):
            return grant
    raise NotFound(_NO_ATTEMPT)


async def _fetched_grant(work: Work, attempt: OfAttempt) -> Grant:
    grant = await _own_grant(work, attempt.job_id)
    if grant.key_id is None or grant.attempt_no != attempt.attempt_no:
        raise NotFound(_NO_ATTEMPT)
    return grant
