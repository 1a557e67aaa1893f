"""Runs the explorer against a bot in this process, with no ledger and no network between them."""

from dataclasses import dataclass
from uuid import uuid4

from counterfoil_contracts.exploration_patrol.seeds import Goal, Persona
from exploration_patrol.explorer.detectors import detect
from exploration_patrol.explorer.explorer import Explorer
from exploration_patrol.explorer.tactics import next_scenario
from exploration_patrol.explorer.trail import Trail

PERSONAS = [Persona(name=name) for name in ("plain", "impatient", "polite", "chatty", "careless")]


@dataclass
class Explored:
    trail: Trail
    sightings: list

    def __str__(self):
        turns = [f"  > {e.move.text}\n  < {e.reading.reply!r}" for e in self.trail.exchanges]
        return "\n".join([*turns, f"  {self.trail.ending}: {[s.summary for s in self.sightings]}"])


def explore(bot, goal=None, *, sessions=5, may_confirm=False, max_turns=12, explorer=Explorer):
    """Five sessions leave one of six for a replay."""
    goal, tried, explored = Goal.model_validate(goal or bot.goal), [], []
    for number in range(sessions):
        scenario = next_scenario(PERSONAS[number % len(PERSONAS)], goal, tried, max_turns)
        earlier, conversation = [lessons for _, lessons in tried], uuid4().hex
        user = explorer(scenario, earlier, may_confirm=may_confirm, seed=number)
        for turn_no in range(1, max_turns + 2):
            if (move := user.next_move()) is None or turn_no > max_turns:
                break
            user.hear(turn_no, move, bot.reply(conversation, move.text) or "")
        explored.append(Explored(user.trail, detect(user.trail, earlier)))
        tried.append((scenario, user.trail.lessons()))
    return explored


def kinds(explored):
    return {sighting.kind for session in explored for sighting in session.sightings}
