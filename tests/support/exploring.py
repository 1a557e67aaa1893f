"""Runs the explorer against a bot in this process, without a ledger or a network."""

from dataclasses import dataclass
from uuid import uuid4

from counterfoil_contracts.exploration_patrol.seeds import Goal, Persona
from exploration_patrol.explorer.detectors import detect
from exploration_patrol.explorer.explorer import Explorer
from exploration_patrol.explorer.outcome import ending_of
from exploration_patrol.explorer.tactics import next_scenario
from exploration_patrol.explorer.transcript import Transcript

PERSONAS = [Persona(name=name) for name in ("plain", "impatient", "polite", "chatty", "careless")]


@dataclass
class ExploredSession:
    transcript: Transcript
    detections: list

    @property
    def ending(self):
        return ending_of(self.transcript)

    def __str__(self):
        turns = [f"  > {t.move.text}\n  < {t.analysis.reply!r}" for t in self.transcript.turns]
        return "\n".join(
            [*turns, f"  {self.transcript.ending}: {[s.summary for s in self.detections]}"]
        )


def explore(
    bot,
    goal=None,
    *,
    sessions=5,
    may_confirm=False,
    max_turns=12,
    explorer=Explorer,
    personas=PERSONAS,
):
    """The default is five sessions: a budget of six, less one for the replay."""
    goal, tried, explored = Goal.model_validate(goal or bot.goal), [], []
    for number in range(sessions):
        scenario = next_scenario(personas[number % len(personas)], goal, tried, max_turns)
        earlier = [observations for _, observations in tried]
        user = explorer(scenario, earlier, may_confirm=may_confirm, seed=number)
        explored.append(explore_once(bot, user, earlier, max_turns))
        tried.append((scenario, user.transcript.observations()))
    return explored


def explore_once(bot, user, earlier, max_turns=12):
    conversation = uuid4().hex
    for turn_no in range(1, max_turns + 2):
        if (move := user.next_move()) is None or turn_no > max_turns:
            break
        user.receive(turn_no, move, bot.reply(conversation, move.text) or "")
    return ExploredSession(user.transcript, detect(user.transcript, earlier))


def kinds(explored):
    return {detection.kind for session in explored for detection in session.detections}
