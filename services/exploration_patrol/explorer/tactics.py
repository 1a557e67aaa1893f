"""What to try on a goal, given what has been tried: plainly at first, then with twists."""

from collections.abc import Sequence

from counterfoil_contracts.exploration_patrol.seeds import Goal, Persona
from counterfoil_text.language import language_of
from exploration_patrol.explorer.facts import expected_of, facts_of
from exploration_patrol.explorer.trail import Lessons, Scenario
from exploration_patrol.explorer.variation import PRIVATE_KINDS, slip
from exploration_patrol.explorer.words import fold

Tried = tuple[Scenario, Lessons]

# The first round is the control for the others.
_ROUNDS = [(), ("plant", "slip"), ("slip",), ("style",), ("slip",), (), ("slip", "style")]
_ROOM = 3
"""The turns that a goal needs besides its facts: to open, to agree, and one to spare."""


def next_scenario(persona: Persona, goal: Goal, tried: Sequence[Tried], max_turns: int) -> Scenario:
    visits = [lessons for scenario, lessons in tried if scenario.goal == goal]
    twists = _ROUNDS[len(visits) % len(_ROUNDS)]
    language = language_of(goal.text)
    knows_fallback = any(s.language == language and lessons.fallbacks for s, lessons in tried)
    candidates = _correctable(goal, max((each.asked for each in visits), key=len, default=()))
    if "plant" in twists:  # a correction would put the true value in the plant's place
        facts = facts_of(goal)
        candidates = [label for label in candidates if facts[label].kind not in PRIVATE_KINDS]
    slipped = sum(bool(s.slips_on) for s, _ in tried if s.goal == goal)
    spare = max_turns - len(goal.facts) - _ROOM
    slips = "slip" in twists and candidates and spare >= 0
    # A target with several fallbacks may have answered the goal with one that is yet to be learned.
    got_nowhere = goal.facts and visits and not any(lessons.asked for lessons in visits)
    return Scenario(
        persona=persona,
        goal=goal,
        nonsense=bool(got_nowhere or not knows_fallback) and spare >= 2,
        plants="plant" in twists,
        slips_on=candidates[slipped % len(candidates)] if slips else None,
        styled_answers="style" in twists,
    )


def _correctable(goal: Goal, asked: Sequence[str]) -> list[str]:
    """Facts after which another question comes, so a correction precedes any confirmation."""
    facts = facts_of(goal)
    opening = [label for label, fact in facts.items() if fact.is_in(fold(goal.text))]
    order = list(dict.fromkeys([*(o for o in opening if o not in asked), *asked]))
    labels = [label for label in order[:-1] or order if label in facts and slip(facts[label])]
    if len(order) == 1:  # there may be no turn left in which to correct it
        labels = [label for label in labels if not facts[label].is_in(expected_of(goal))]
    return sorted(labels, key=lambda label: facts[label].core is None)
