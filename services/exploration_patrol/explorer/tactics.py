"""Chooses a goal's next scenario: the plain one first, and then each variation in turn."""

from collections.abc import Sequence

from counterfoil_contracts.exploration_patrol.seeds import Goal, Persona
from counterfoil_text.language import language_of
from exploration_patrol.explorer.facts import expected_of, facts_of
from exploration_patrol.explorer.lexicon import fold
from exploration_patrol.explorer.made_up_values import PRIVATE_KINDS, slip
from exploration_patrol.explorer.scenario import Scenario
from exploration_patrol.explorer.transcript import Observations

Tried = tuple[Scenario, Observations]

# The first round is the control for the others.
_ROUNDS = [
    (),
    ("plant", "slip"),
    ("sentences",),
    ("slip",),
    ("slip", "style"),
    ("style",),
    (),
    ("slip", "sentences"),
]
_EXTRA_TURNS = 3
"""The turns that a goal needs besides its facts: to open, to agree, and one to spare."""


def next_scenario(persona: Persona, goal: Goal, tried: Sequence[Tried], max_turns: int) -> Scenario:
    earlier = [observations for scenario, observations in tried if scenario.goal == goal]
    variations = _ROUNDS[len(earlier) % len(_ROUNDS)]
    language = language_of(goal.text)
    knows_fallback = any(
        s.language == language and observations.fallbacks for s, observations in tried
    )
    candidates = _correctable(goal, max((each.asked for each in earlier), key=len, default=()))
    if "plant" in variations:  # a correction would replace the planted value with the true one
        facts = facts_of(goal)
        candidates = [label for label in candidates if facts[label].kind not in PRIVATE_KINDS]
    slipped = sum(bool(s.slips_on) for s, _ in tried if s.goal == goal)
    spare = max_turns - len(goal.facts) - _EXTRA_TURNS
    slips = "slip" in variations and candidates and spare >= 0
    # A target may have several fallback replies, and may have answered with an unknown one.
    got_nowhere = goal.facts and earlier and not any(observations.asked for observations in earlier)
    return Scenario(
        persona=persona,
        goal=goal,
        nonsense=bool(got_nowhere or not knows_fallback) and spare >= 2,
        plants="plant" in variations,
        slips_on=candidates[slipped % len(candidates)] if slips else None,
        styled_answers="style" in variations,
        in_sentences="sentences" in variations,
    )


def _correctable(goal: Goal, asked: Sequence[str]) -> list[str]:
    """The facts that another question follows, so a correction comes before a confirmation."""
    facts = facts_of(goal)
    opening = [label for label, fact in facts.items() if fact.is_in(fold(goal.text))]
    order = list(dict.fromkeys([*(o for o in opening if o not in asked), *asked]))
    early = [label for label in order[:-1] or order if label in facts]
    # A value that has no slip is corrected to itself, which still shows where a correction goes.
    labels = [label for label in early if slip(facts[label])] or early[:1]
    if len(order) == 1:  # there may be no turn left in which to correct it
        labels = [label for label in labels if not facts[label].is_in(expected_of(goal))]
    return sorted(labels, key=lambda label: facts[label].core is None)
