"""Runs one session for the resident patrol, with the same commands that outside agents use."""

from collections.abc import Sequence

from counterfoil_contracts.exploration_patrol.beats import Refused, Visit
from counterfoil_contracts.exploration_patrol.campaigns import Campaign
from counterfoil_contracts.exploration_patrol.sessions import (
    AlreadySettled,
    AwaitReply,
    OpenSession,
    SeedRef,
    SendMessage,
    Session,
    SessionNotRunning,
    TurnLimitReached,
)
from counterfoil_contracts.exploration_patrol.targets import TargetFailed
from counterfoil_contracts.refusals import Refusal
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.work import Work
from exploration_patrol import findings, history, sessions
from exploration_patrol.campaign_rows import load_campaign
from exploration_patrol.explorer.detectors import detect
from exploration_patrol.explorer.detectors.detection import Detection
from exploration_patrol.explorer.experience import experience_of
from exploration_patrol.explorer.explorer import Explorer
from exploration_patrol.explorer.transcript import Observations
from exploration_patrol.planner import SessionPlan


def open_command(campaign: Campaign, plan: SessionPlan) -> OpenSession:
    scenario = plan.scenario
    seeds = SeedRef(persona_seed=scenario.persona.name, goal_seed=scenario.goal.text)
    if variant := scenario.variant:
        derived = {"derived": True, "derived_from": scenario.goal.text, "variant": variant}
        seeds = seeds.model_copy(update=derived)
    return OpenSession(
        campaign_id=campaign.id,
        persona=scenario.persona,
        goal=scenario.goal,
        seed_ref=seeds,
        triggered_by=plan.triggered_by,
    )


def report_refusals(campaign: Campaign, *refusals: Refusal) -> tuple[Refused, ...]:
    each = (Refused(campaign_id=campaign.id, code=r.code, detail=r.detail) for r in refusals)
    return tuple(dict.fromkeys(each))


class ResidentSession:
    def __init__(
        self,
        campaign: Campaign,
        session: Session,
        plan: SessionPlan,
        earlier: Sequence[Observations],
    ) -> None:
        self._campaign, self._session, self._plan = campaign, session, plan
        self._other_users = () if campaign.one_user or campaign.target.kind == "self" else earlier
        self._explorer = Explorer(
            plan.scenario, earlier, may_confirm=campaign.may_confirm, seed=session.id.int
        )
        self._refusals: list[Refusal] = []
        self._failures_in_a_row = 0
        self._detections: list[Detection] = []

    async def talk(self, lease: Lease) -> None:
        session_id, move = self._session.id, self._explorer.next_move()
        while move is not None and self._failures_in_a_row < 2:
            try:
                sent = await lease.ask(SendMessage(session_id=session_id, content=move.text[:4000]))
                turn = await lease.ask(AwaitReply(session_id=session_id, turn_no=sent.turn_no))
            except (TurnLimitReached, SessionNotRunning) as refusal:
                self._refusals.append(refusal)
                break
            except TargetFailed as failure:
                self._refusals.append(failure)
                self._failures_in_a_row += 1
                move = self._explorer.after_failure(move)
            else:
                self._explorer.receive(turn.turn_no, move, turn.reply or "")
                self._failures_in_a_row, move = 0, self._explorer.next_move()
        self._detections = detect(self._explorer.transcript, self._other_users)

    async def close(self, work: Work, visit: Visit) -> Visit:
        """Stores the experience, the findings and a regression case's result together."""
        campaign, session, plan = self._campaign, self._session, self._plan
        transcript = self._explorer.transcript
        # `end_campaign` locks the campaign before its sessions. The same order avoids a deadlock.
        await load_campaign(work.db, campaign.id, lock=True)
        failures = [
            refusal.detail for refusal in self._refusals if isinstance(refusal, TargetFailed)
        ]
        experience = experience_of(transcript, self._detections, failures)
        completed = bool(transcript.real_turns) and not self._failures_in_a_row
        try:
            await sessions.close(work, session.id, experience)
        except AlreadySettled as refusal:
            self._refusals.append(refusal)
            completed = False
        # Neither a replay nor an incomplete session counts as a try of its persona and goal.
        tried = plan.scenario if completed and not plan.replay_of else None
        observations = transcript.observations().model_copy(update={"cut_short": not completed})
        await history.save(work.db, session.id, tried, observations)
        problems = await findings.record(work, campaign, session, plan, self._detections)
        if plan.replay_of and completed:
            await findings.record_replay(work, session, plan.replay_of, self._passed())
        outcome = {
            "session_id": session.id,
            "triggered_by": plan.triggered_by,
            "completed": completed,
            "goal_achieved": experience.goal_achieved,
            "notes": experience.notes,
            "refusals": report_refusals(campaign, *self._refusals),
            "problems": tuple(problems),
        }
        return visit.model_copy(update=outcome)

    def _passed(self) -> bool | None:
        """A case passes only if the conversation got to its end without the fault."""
        case = self._plan.replay_of
        if case and (case.kind, case.subject) in {(d.kind, d.subject) for d in self._detections}:
            return False
        return self._explorer.transcript.ending in ("reached", "finished", "confirmation") or None
