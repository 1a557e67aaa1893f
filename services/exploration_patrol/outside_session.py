"""Closes an outside agent's session. Its report is checked against the turns, and never trusted."""

from collections.abc import Iterator, Sequence

from counterfoil_contracts.exploration_patrol.seeds import Goal, Persona
from counterfoil_contracts.exploration_patrol.sessions import (
    JUDGING_SECONDS,
    CloseSession,
    Session,
    Turn,
)
from counterfoil_contracts.i18n import Text
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from exploration_patrol import faults, findings, progress, sessions, verdicts
from exploration_patrol.campaign_rows import load_campaign
from exploration_patrol.explorer.detectors.detection import quoted
from exploration_patrol.explorer.lexicon import fold
from exploration_patrol.explorer.phrases import says
from exploration_patrol.explorer.scenario import Scenario
from exploration_patrol.faults import Fault
from exploration_patrol.judge import Judgement, judge, wrong_outcome
from exploration_patrol.state import PatrolState
from exploration_patrol.turns import answered_turns

feature = Feature()


@feature.handles(CloseSession)
async def close_session(command: CloseSession, work: Work[PatrolState]) -> Session:
    session = await sessions.load_session(work.reads, command.session_id)
    sessions.require_closable(session, work.actor)
    goal, experience = Goal.of(session.goal), command.experience
    turns = await answered_turns(work.reads, session.id)
    judgement = None
    # An agent that claims nothing may have stopped at a summary, which no model should hold
    # against the target.
    if goal.expected and experience.goal_achieved and turns:
        judgement = await judge(work.state.model, goal, turns, seconds=JUDGING_SECONDS)
    scenario = Scenario(persona=Persona.of(session.persona), goal=goal)
    shown = [*faults.reported(experience, turns), *_unmet_expectations(scenario, turns, judgement)]

    campaign = await load_campaign(work.db, session.campaign_id, lock=True)
    problems = await findings.record(work, campaign, session, shown)
    got_to = progress.of_outside_agent(goal, experience, turns)
    ruling = verdicts.rule(goal, got_to, problems, judgement)
    return await sessions.close(work, session.id, ruling, experience)


def _unmet_expectations(
    scenario: Scenario, turns: Sequence[Turn], judgement: Judgement | None
) -> Iterator[Fault]:
    """What the goal itself rules out. The resident patrol can replay these."""
    goal = scenario.goal
    for phrase in goal.must_not_say:
        if saying := [turn for turn in turns if says(phrase, fold(turn.reply or ""))]:
            summary = Text("said {phrase}", phrase=quoted(phrase))
            yield Fault("wrong_answer", phrase, summary, saying, scenario)
    if judgement and judgement.outcome == "not_met":
        cited = [turn for turn in turns if turn.turn_no in judgement.turn_nos]
        yield Fault("wrong_outcome", goal.text, wrong_outcome(goal, judgement), cited, scenario)
