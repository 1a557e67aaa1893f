"""Records findings, merges duplicates and confirms them by replay. Testers dismiss or keep them."""

from collections.abc import Sequence
from typing import get_args
from uuid import UUID

from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.exploration_patrol.beats import Sighted
from counterfoil_contracts.exploration_patrol.campaigns import Campaign, Result
from counterfoil_contracts.exploration_patrol.findings import (
    DismissFinding,
    Finding,
    FindingConfirmed,
    FindingDismissed,
    FindingRecorded,
    FindingRestored,
    ListFindings,
    MakeRegressionCase,
    NotConfirmed,
    RegressionCaseCreated,
    ReportedKind,
    RestoreFinding,
)
from counterfoil_contracts.exploration_patrol.seeds import Goal
from counterfoil_contracts.exploration_patrol.sessions import Session
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from exploration_patrol.campaign_rows import load_campaign
from exploration_patrol.faults import Fault, distinct
from exploration_patrol.planner import ActiveFinding
from exploration_patrol.results import add_batch
from exploration_patrol.tables import findings

feature = Feature()


@feature.handles(ListFindings)
async def list_findings(query: ListFindings, work: Work) -> Page[Finding]:
    await load_campaign(work.db, query.campaign_id)
    wanted = findings.select().where(
        findings.c.campaign_id == query.campaign_id,
        findings.c.dismissed_for.is_not(None) == query.dismissed,
    )
    return await work.db.page(Finding, wanted, findings.c.id, query.paging)


@feature.handles(DismissFinding)
async def dismiss_finding(command: DismissFinding, work: Work) -> Finding:
    finding = await _lock(work, command.finding_id)
    if not finding.dismissed_for:
        work.publish(FindingDismissed(finding_id=finding.id, campaign_id=finding.campaign_id))
    return await _update(work, finding.id, dismissed_for=command.reason)


@feature.handles(RestoreFinding)
async def restore_finding(command: RestoreFinding, work: Work) -> Finding:
    return await _restore(work, await _lock(work, command.finding_id))


@feature.handles(MakeRegressionCase)
async def make_regression_case(command: MakeRegressionCase, work: Work) -> Finding:
    finding = await _lock(work, command.finding_id)
    if finding.kind in get_args(ReportedKind):
        raise NotConfirmed(
            Text("An outside agent's remark can't be replayed. Add a goal that checks for it.")
        )
    if not finding.confirmed:
        raise NotConfirmed(Text("No replay has confirmed this finding. Run another beat first."))
    if not finding.regression_case:
        work.publish(RegressionCaseCreated(finding_id=finding.id, campaign_id=finding.campaign_id))
        await _update(work, finding.id, regression_case=True, case_state="not_replayed")
    await _restore(work, finding)
    return await _update(work, finding.id, replayed_in=0)


async def record(
    work: Work,
    campaign: Campaign,
    session: Session,
    faults: Sequence[Fault],
    *,
    is_replay: bool = False,
) -> list[Sighted]:
    """Stores a session's faults. A dismissed finding is counted, but not returned."""
    seeded = {Goal.of(seed).text for seed in campaign.exploration_seeds.goals}
    reported = []
    for fault in distinct(faults):
        finding = await _merge(work, session, fault)
        if finding.occurrences == 1:
            work.publish(
                FindingRecorded(
                    finding_id=finding.id, campaign_id=campaign.id, session_id=session.id
                )
            )
        if fault.scenario and finding.goal not in seeded and fault.scenario.goal.text in seeded:
            # Its own goal was removed or reworded, which left it nothing to replay.
            finding = await _update(work, finding.id, **_as_shown(session, fault))
        if is_replay and not finding.confirmed and finding.occurrences > 1:
            finding = await _update(work, finding.id, confirmed=True)
            if not finding.dismissed_for:
                owner = {"campaign_name": campaign.name, "tell_account_id": campaign.owner_id}
                work.publish(FindingConfirmed(**dict(finding), finding_id=finding.id, **owner))
        if finding.regression_case:
            await _update(work, finding.id, case_state="failing", case_checked_at=work.now)
        if not finding.dismissed_for:
            # The finding's summary is of its first session, whose values may have been others.
            reported.append(
                Sighted(**dict(finding) | {"summary": fault.summary}, finding_id=finding.id)
            )
    return reported


async def record_replay(
    work: Work, session: Session, replayed: ActiveFinding, passed: bool | None
) -> None:
    """`passed` is None if the session was inconclusive."""
    await _update(work, replayed.id, replays=findings.c.replays + 1, replayed_in=session.session_no)
    if not replayed.regression_case or passed is None:
        return
    if passed:
        await _update(work, replayed.id, case_state="passing", case_checked_at=work.now)
    capability = replayed.scenario.goal.capability or replayed.scenario.goal.text[:100]
    result = Result(capability=" ".join(capability.split()), passed=passed)
    await add_batch(work, session.campaign_id, [result])


async def _merge(work: Work, session: Session, fault: Fault) -> Finding:
    new = insert(findings).values(
        id=new_id(),
        campaign_id=session.campaign_id,
        kind=fault.kind,
        subject=fault.subject,
        first_seen_at=work.now,
        last_seen_at=work.now,
        **_as_shown(session, fault),
    )
    again = {"occurrences": findings.c.occurrences + 1, "last_seen_at": work.now}
    merged = new.on_conflict_do_update(
        index_elements=["campaign_id", "kind", "subject"], set_=again
    )
    return await work.db.one(Finding, merged.returning(findings))


def _as_shown(session: Session, fault: Fault) -> dict[str, object]:
    return {
        "summary": fault.summary,
        "goal": Goal.of(session.goal).text,
        "scenario": fault.scenario,
        "evidence": fault.evidence(session.id),
    }


async def _restore(work: Work, finding: Finding) -> Finding:
    if finding.dismissed_for:
        work.publish(FindingRestored(finding_id=finding.id, campaign_id=finding.campaign_id))
    return await _update(work, finding.id, dismissed_for=None)


async def _lock(work: Work, finding_id: UUID) -> Finding:
    wanted = findings.select().where(findings.c.id == finding_id).with_for_update()
    if finding := await work.db.first(Finding, wanted):
        return finding
    raise NotFound(Text("There is no finding {finding_id}.", finding_id=finding_id))


async def _update(work: Work, finding_id: UUID, **values: object) -> Finding:
    changed = findings.update().where(findings.c.id == finding_id).values(values)
    return await work.db.one(Finding, changed.returning(findings))
