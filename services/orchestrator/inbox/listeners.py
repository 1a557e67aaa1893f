"""Turns events into notifications for the accounts that they concern."""

from counterfoil_contracts.actors import revenue_role
from counterfoil_contracts.arr_ingest.jobs import JobFailed
from counterfoil_contracts.console import campaign_page, job_page, run_page
from counterfoil_contracts.exploration_patrol.findings import FindingConfirmed
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import ConfirmationRequested
from counterfoil_contracts.orchestrator.runs import Confirmation, RunEnded
from counterfoil_contracts.orchestrator.tasks import StandingTask
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from counterfoil_skills import NewNotification, notify
from orchestrator.records import confirmation_rows, run_rows
from orchestrator.tables import confirmations, standing_tasks

feature = Feature()

_SUMMARY_CHARACTERS = 300

FINDING_TITLES = {
    "repeated_question": Text("The patrol has confirmed a repeated question"),
    "loop": Text("The patrol has confirmed a loop"),
    "dead_end": Text("The patrol has confirmed a dead end"),
    "ignored_correction": Text("The patrol has confirmed an ignored correction"),
    "contradiction": Text("The patrol has confirmed a contradiction"),
    "wrong_answer": Text("The patrol has confirmed a wrong answer"),
    "leak": Text("The patrol has confirmed a leak between conversations"),
    "wrong_language": Text("The patrol has confirmed a reply in the wrong language"),
    "raw_error": Text("The patrol has confirmed a raw error in a reply"),
    "empty_reply": Text("The patrol has confirmed an empty reply"),
    "swallowed_sentence": Text("The patrol has confirmed that a sentence was taken as a value"),
    "swapped_values": Text("The patrol has confirmed that values changed places"),
    "wrong_outcome": Text("The patrol has confirmed a wrong outcome"),
}


@feature.on(JobFailed)
async def notify_of_failed_job(event: JobFailed, work: Work) -> None:
    """An unreadable file names no property. Unless someone sent it, it concerns all of them."""
    roles = [revenue_role(property) for property in event.properties]
    cause = event.error.detail
    if names := [*event.properties, *filter(None, [event.file_name])]:
        cause = Text("{label}: {value}", label=names, value=cause)
    title = Text("An OPERA export could not be processed")
    full = NewNotification(kind="job_failed", title=title, body=cause, link=job_page(event.job_id))
    everyone = [] if event.sender_ids else ["revenue"]
    notify(work, full, accounts=event.sender_ids, roles=roles or everyone, holding="all")
    if len(roles) > 1:  # the cause may quote the bookings of any of the hotels
        body = Text(
            "A file with rows of your hotel and of another failed, and no day has changed. "
            "Ask whoever sent it, or an administrator, for the cause."
        )
        brief = NewNotification(kind="job_failed", title=title, body=body)
        notify(work, brief, roles=roles, but=event.sender_ids, holding="only_some")


@feature.on(FindingConfirmed)
async def notify_of_finding(event: FindingConfirmed, work: Work) -> None:
    notification = NewNotification(
        kind="finding",
        title=FINDING_TITLES[event.kind],
        body=Text("{label}: {value}", label=event.campaign_name, value=event.summary),
        link=campaign_page(event.campaign_id),
        key=f"finding:{event.finding_id}",
    )
    notify(work, notification, accounts=[event.tell_account_id])


@feature.on(ConfirmationRequested)
async def notify_of_confirmation(event: ConfirmationRequested, work: Work) -> None:
    """Approvers are told, and so is the owner of an agent's key, who gets no answer to read."""
    wanted = confirmations.select().filter_by(id=event.confirmation_id, status="pending")
    if not (event.approver or event.by_agent):
        return
    if (asked := await work.db.first(Confirmation, wanted)) is None:
        return
    title = Text("An action waits for your confirmation")
    if asked.requested_by:
        title = Text("{name} asks for your approval", name=asked.requested_by.name)
    notice = NewNotification(
        kind="confirmation", title=title, body=asked.summary, link=asked.url, run_id=asked.run_id
    )
    if event.approver:
        requesters = [event.account_id, *([asked.acted_by.id] if asked.acted_by else [])]
        notify(work, notice, roles=[event.approver], but=requesters)
    else:
        notify(work, notice, accounts=[event.account_id])


@feature.on(RunEnded)
async def notify_of_decision(event: RunEnded, work: Work) -> None:
    """An approver may decide days after the person asked."""
    if event.source != "user_message":
        return
    last = confirmations.select().filter_by(run_id=event.run_id).order_by(confirmations.c.id.desc())
    asked = await work.db.first(Confirmation, last.where(confirmations.c.approver.is_not(None)))
    if asked is None or not (asked.decided_by or asked.status == "expired"):
        return
    run = await run_rows.load(work.db, event.run_id)
    if run.status == "running":  # the event is that of its pause, and it will end again
        return
    notification = NewNotification(
        kind="decision",
        title=Text("Your request for approval has been settled"),
        body=Text.lines([asked.summary.shortened(_SUMMARY_CHARACTERS), run.marked_answer()]),
        link=run_page(event.run_id),
        key=f"decision:{asked.id}",
        run_id=event.run_id,
    )
    notify(work, notification, accounts=[event.account_id])


@feature.on(RunEnded)
async def notify_of_task_result(event: RunEnded, work: Work) -> None:
    """Nobody waits for a background run, so its result goes to the inbox."""
    if event.source == "user_message" or event.parent_run_id or event.quiet:
        return
    if (run := await run_rows.find(work.db, event.run_id)) is None:
        return
    task = await work.db.first(StandingTask, standing_tasks.select().filter_by(id=run.task_id))
    name = task.name if task else run.message[:80]
    titles = {
        "succeeded": Text.verbatim(name),
        "blocked": Text("{name}: needs your attention", name=name),
        "failed": Text("{name}: failed", name=name),
    }
    if run.status == "running":  # it has gone on after a decision, and will end again
        return
    waits = await confirmation_rows.pending(work.db, run.id)
    only_others = waits and all(asked.approver for asked in waits)
    notification = NewNotification(
        kind="task_result",
        title=Text("{name}: waits for approval", name=name) if only_others else titles[run.status],
        body=run.marked_answer(),
        link=run.result.files[-1].download_url if run.result.files else run_page(run.id),
        key=f"run:{run.id}:{waits[-1].id}" if waits else f"run:{run.id}",
        run_id=run.id,
    )
    roles = [task.notify_role] if task and task.notify_role else []
    notify(work, notification, accounts=[run.account_id], roles=roles)
