"""Records findings, merges duplicates and confirms them by replay. Testers dismiss or keep them."""

from collections.abc import Sequence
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
    ListFindings,
    MakeRegressionCase,
    NotConfirmed,
    Quote,
    RegressionCaseCreated,
)
from counterfoil_contracts.exploration_patrol.sessions import Session
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.values import Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from exploration_patrol.campaign_rows import load_campaign
from exploration_patrol.explorer.detectors.detection import Detection
from exploration_patrol.explorer.scenario import Scenario
from exploration_patrol.planner import ActiveFinding, SessionPlan
from exploration_patrol.results import add_batch
from exploration_patrol.tables import findings

feature = Feature()

_QUOTED_TURNS, _QUOTED_CHARACTERS = 4, 400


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
    return await _update(
        work, command.finding_id, dismissed_for=command.reason, regression_case=False
    )


@feature.handles(MakeRegressionCase)
async def make_regression_case(command: MakeRegressionCase, work: Work) -> Finding:
    finding = await _lock(work, command.finding_id)
    if not finding.confirmed:
        raise NotConfirmed(Text("No replay has confirmed this finding. Run another beat first."))
    if not finding.regression_case:
        work.publish(RegressionCaseCreated(finding_id=finding.id, campaign_id=finding.campaign_id))
    return await _update(
        work, command.finding_id, regression_case=True, dismissed_for=None, replayed_in=0
    )


async def record(
    work: Work,
    campaign: Campaign,
    session: Session,
    plan: SessionPlan,
    detections: Sequence[Detection],
) -> list[Sighted]:
    """Stores a session's detections. A dismissed finding is counted, but not returned."""
    reported = []
    for detection in detections:
        finding = await _merge(work, session, plan.scenario, detection)
        if finding.occurrences == 1:
            work.publish(
                FindingRecorded(
                    finding_id=finding.id, campaign_id=campaign.id, session_id=session.id
                )
            )
        if plan.replay_of and not finding.confirmed and finding.occurrences > 1:
            finding = await _update(work, finding.id, confirmed=True)
            if not finding.dismissed_for:
                owner = {"campaign_name": campaign.name, "tell_account_id": campaign.owner_id}
                work.publish(FindingConfirmed(**dict(finding), finding_id=finding.id, **owner))
        if not finding.dismissed_for:
            reported.append(Sighted(**dict(finding), finding_id=finding.id))
    return reported


async def record_replay(
    work: Work, session: Session, replayed: ActiveFinding, passed: bool | None
) -> None:
    """`passed` is None if the session was inconclusive."""
    await _update(work, replayed.id, replays=findings.c.replays + 1, replayed_in=session.session_no)
    if replayed.regression_case and passed is not None:
        capability = replayed.scenario.goal.capability or replayed.scenario.goal.text[:100]
        result = Result(capability=" ".join(capability.split()), passed=passed)
        await add_batch(work, session.campaign_id, [result])


async def _merge(work: Work, session: Session, scenario: Scenario, detection: Detection) -> Finding:
    evidence = [
        Quote(
            session_id=session.id,
            turn_no=turn.turn_no,
            content=turn.move.text[:_QUOTED_CHARACTERS],
            reply=turn.analysis.reply[:_QUOTED_CHARACTERS],
        )
        for turn in detection.turns[-_QUOTED_TURNS:]
    ]
    # A replay omits the nonsense message, unless that message caused the fault.
    nonsense = detection.turns[-1].move.act == "nonsense"
    # A replay can tell a leaked value from its own only if it plants different values.
    plants = scenario.plants or detection.kind == "leak"
    new = insert(findings).values(
        id=new_id(),
        campaign_id=session.campaign_id,
        kind=detection.kind,
        subject=detection.subject,
        summary=detection.summary,
        goal=scenario.goal.text,
        scenario=scenario.model_copy(update={"nonsense": nonsense, "plants": plants}),
        evidence=evidence,
        first_seen_at=work.now,
        last_seen_at=work.now,
    )
    again = {"occurrences": findings.c.occurrences + 1, "last_seen_at": work.now}
    merged = new.on_conflict_do_update(
        index_elements=["campaign_id", "kind", "subject"], set_=again
    )
    return await work.db.one(Finding, merged.returning(findings))


async def _lock(work: Work, finding_id: UUID) -> Finding:
    wanted = findings.select().where(findings.c.id == finding_id).with_for_update()
    if finding := await work.db.first(Finding, wanted):
        return finding
    raise NotFound(Text("There is no finding {finding_id}.", finding_id=finding_id))


async def _update(work: Work, finding_id: UUID, **values: object) -> Finding:
    changed = findings.update().where(findings.c.id == finding_id).values(values)
    return await work.db.one(Finding, changed.returning(findings))
