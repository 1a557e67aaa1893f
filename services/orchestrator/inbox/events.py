"""What other services report, and whom it concerns."""

from counterfoil_contracts.actors import revenue_role
from counterfoil_contracts.arr_ingest.jobs import JobFailed
from counterfoil_contracts.console import campaign_page, job_page
from counterfoil_contracts.exploration_patrol.findings import FindingConfirmed
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from orchestrator.inbox.sending import Notice, notify
from orchestrator.phrases import Text, say

feature = Feature()


@feature.on(JobFailed)
async def tell_of_failed_job(event: JobFailed, work: Work) -> None:
    """An unreadable file names no property, so unless someone sent it, it concerns them all."""
    roles = [revenue_role(property) for property in event.properties]
    notice = Notice(
        kind="job_failed",
        title=say.both("job_failed"),
        body=Text.verbatim(f"{', '.join(event.properties)} {event.error.detail}".strip()),
        link=job_page(event.job_id),
    )
    everyone = [] if event.sender_ids else ["revenue"]
    notify(work, notice, accounts=event.sender_ids, roles=roles or everyone, holding="all")
    if len(roles) > 1:  # the cause may quote any of the hotels' bookings
        bare = Notice(kind="job_failed", title=notice.title, body=say.both("shared_file_failed"))
        notify(work, bare, roles=roles, but=event.sender_ids, holding="only_some")


@feature.on(FindingConfirmed)
async def tell_of_finding(event: FindingConfirmed, work: Work) -> None:
    notice = Notice(
        kind="finding",
        title=say.both(f"finding_{event.kind}"),
        body=Text.verbatim(f"{event.campaign_name}: {event.summary}"),
        link=campaign_page(event.campaign_id),
        key=f"finding:{event.finding_id}",
    )
    notify(work, notice, accounts=[event.tell_account_id])
