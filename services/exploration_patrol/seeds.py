"""The rules that tie a session to its campaign's seeds."""

from counterfoil_contracts.exploration_patrol.seeds import Goal, Persona, Seeds
from counterfoil_contracts.exploration_patrol.sessions import GoalDiffers, Opening, UnknownSeed
from counterfoil_contracts.i18n import Text
from exploration_patrol.explorer.scenario import Scenario

_COMPARED = ("text", "facts", "success", "must_say", "must_not_say", "expected")


def goal_to_pursue(opening: Opening, seeds: Seeds) -> Goal | str:
    """The goal of a new session. A seed's text alone stands for that whole seed."""
    ref, goal = opening.seed_ref, opening.goal
    if Persona.of(ref.persona_seed).name not in (Persona.of(seed).name for seed in seeds.personas):
        raise UnknownSeed(
            Text("`persona_seed` must be the name of one of the campaign's personas.")
        )
    text = Goal.of(ref.goal_seed).text
    if not (named := [seed for seed in seeds.goals if Goal.of(seed).text == text]):
        raise UnknownSeed(Text("`goal_seed` must be the text of one of the campaign's goals."))
    if goal == text:
        return ref.goal_seed if ref.goal_seed in named else named[0]
    differences = min((_differences(Goal.of(goal), Goal.of(seed)) for seed in named), key=len)
    if differences and not ref.derived:
        raise GoalDiffers(
            Text(
                "The goal differs from its seed in {fields:and}. Send the seed's text alone, "
                "or set `derived`, `derived_from` and `variant` in `seed_ref`.",
                fields=[f"`{name}`" for name in differences],
            )
        )
    return goal


def as_seeded_now(scenario: Scenario, seeds: Seeds) -> Scenario | None:
    """A stored scenario, after any edits of its campaign. None if its goal has been removed."""
    goals = [goal for goal in map(Goal.of, seeds.goals) if goal.text == scenario.goal.text]
    if not goals:
        return None
    goal = scenario.goal if scenario.goal in goals else goals[0]
    personas = [Persona.of(seed) for seed in seeds.personas]
    persona = next((each for each in personas if each.name == scenario.persona.name), personas[0])
    slips_on = scenario.slips_on if goal.facts == scenario.goal.facts else None
    return scenario.model_copy(update={"goal": goal, "persona": persona, "slips_on": slips_on})


def _differences(goal: Goal, seed: Goal) -> list[str]:
    return [name for name in _COMPARED if getattr(goal, name) != getattr(seed, name)]
