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
    StoredExperience,
    TurnLimitReached,
)
from counterfoil_contracts.exploration_patrol.targets import TargetFailed
from counterfoil_contracts.refusals import Refusal
from counterfoil_runtime.language_model import LanguageModel
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.work import Work
from exploration_patrol import findings, history, progress, sessions, verdicts
from exploration_patrol.campaign_rows import load_campaign
from exploration_patrol.explorer.detectors import detect
from exploration_patrol.explorer.detectors.detection import Detection
from exploration_patrol.explorer.experience import experience_of
from exploration_patrol.explorer.explorer import Explorer
from exploration_patrol.explorer.transcript import Observations
from exploration_patrol.faults import detected, plain_turns
from exploration_patrol.judge import Judgement, judge, wrong_outcome
from exploration_patrol.planner import ActiveFinding, SessionPlan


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


def with_session(visit: Visit, session: Session) -> Visit:
    names = ("triggered_by", "verdict", "reason_code", "reason")
    shared = {name: getattr(session, name) for name in names}
    return visit.model_copy(update={"session_id": session.id, **shared})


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
        self._judgement: Judgement | None = None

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

    async def judge_outcome(self, model: LanguageModel | None) -> None:
        transcript, goal = self._explorer.transcript, self._plan.scenario.goal
        if not (goal.expected and self._was_answered):
            return
        judgement = self._judgement = await judge(model, goal, plain_turns(transcript.real_turns))
        if judgement.outcome == "not_met" and progress.was_up_to_the_target(transcript):
            cited = [turn for turn in transcript.turns if turn.turn_no in judgement.turn_nos]
            summary = wrong_outcome(goal, judgement)
            self._detections.append(Detection("wrong_outcome", goal.text, summary, cited))

    async def close(self, work: Work, visit: Visit) -> Visit:
        """Stores the verdict, the findings and a regression case's result together."""
        campaign, plan, judgement = self._campaign, self._plan, self._judgement
        # `end_campaign` locks the campaign before its sessions. The same order avoids a deadlock.
        await load_campaign(work.db, campaign.id, lock=True)
        faults = [detected(detection, plan.scenario) for detection in self._detections]
        problems = await findings.record(
            work, campaign, self._session, faults, is_replay=bool(plan.replay_of)
        )
        ruling = verdicts.rule(plan.scenario.goal, self._progress, problems, judgement)
        experience, completed = self._experience(), self._was_answered
        try:
            session = await sessions.close(work, self._session.id, ruling, experience)
        except AlreadySettled as refusal:
            self._refusals.append(refusal)
            session, completed = await sessions.load_session(work.db, self._session.id), False
        # Neither a replay nor an incomplete session counts as a try of its persona and goal.
        tried = plan.scenario if completed and not plan.replay_of else None
        observed = self._explorer.transcript.observations()
        await history.save(
            work.db, session.id, tried, observed.model_copy(update={"cut_short": not completed})
        )
        if plan.replay_of and completed:
            await findings.record_replay(
                work, session, plan.replay_of, self._passed(plan.replay_of)
            )
        outcome = {
            "completed": completed,
            "goal_achieved": completed and experience.goal_achieved,
            "notes": experience.notes,
            "refusals": report_refusals(campaign, *self._refusals),
            "problems": tuple(problems),
        }
        if judgement:
            outcome["degraded"] = visit.degraded or judgement.outcome == "void"
            outcome["model_tokens"] = visit.model_tokens + judgement.tokens
        return with_session(visit, session).model_copy(update=outcome)

    @property
    def _was_answered(self) -> bool:
        return bool(self._explorer.transcript.real_turns) and not self._failures_in_a_row

    @property
    def _progress(self) -> progress.Progress:
        if not self._was_answered:
            return "cut_short"
        return progress.of_explorer(
            self._explorer.transcript,
            may_confirm=self._campaign.may_confirm,
            showed_a_fault=bool(self._detections),
        )

    def _experience(self) -> StoredExperience:
        failures = [each.detail for each in self._refusals if isinstance(each, TargetFailed)]
        experience = experience_of(self._explorer.transcript, self._detections, failures)
        achieved = verdicts.is_achieved(self._plan.scenario.goal, self._progress, self._judgement)
        return experience.model_copy(update={"goal_achieved": achieved})

    def _passed(self, case: ActiveFinding) -> bool | None:
        """A case passes only if the conversation got to its end without the fault."""
        if (case.kind, case.subject) in {(d.kind, d.subject) for d in self._detections}:
            return False
        if case.kind == "wrong_outcome" and self._judgement:
            return self._judgement.outcome == "met" or None
        if case.scenario.goal.has_phrases:
            return self._explorer.ending in ("reached", "stopped_at_summary") or None
        return self._explorer.transcript.ending in ("finished", "confirmation") or None
