"""Chooses the persona, goal and purpose of a campaign's next session."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from uuid import UUID

from counterfoil_contracts.exploration_patrol.campaigns import Campaign, NewResult
from counterfoil_contracts.exploration_patrol.findings import FindingKind
from counterfoil_contracts.exploration_patrol.seeds import Goal, Persona
from counterfoil_contracts.models import Model
from exploration_patrol.explorer.lexicon import terms
from exploration_patrol.explorer.scenario import Scenario
from exploration_patrol.explorer.tactics import Tried, next_scenario
from exploration_patrol.seeds import as_seeded_now


class ActiveFinding(Model):
    """A finding that has not been dismissed, and has a scenario to replay."""

    id: UUID
    kind: FindingKind
    subject: str
    scenario: Scenario
    confirmed: bool
    occurrences: int
    replays: int
    replayed_in: int
    regression_case: bool


@dataclass(frozen=True)
class SessionPlan:
    scenario: Scenario
    triggered_by: str
    replay_of: ActiveFinding | None = None


def plan_session(
    campaign: Campaign,
    new_results: Sequence[NewResult],
    findings: Sequence[ActiveFinding],
    tried: Sequence[Tried],
    failures: Counter[str],
) -> SessionPlan:
    """A falling capability comes first, then a replay, then the pair that was tried least."""
    goals = [Goal.of(seed) for seed in campaign.exploration_seeds.goals]
    # A goal on which the target keeps failing is paused, or it would take every session.
    fewest = min(failures[goal.text] for goal in goals)
    paused = {text for text, count in failures.items() if count > fewest + 1}
    findings = [
        finding.model_copy(update={"scenario": scenario})
        for finding in findings
        if (scenario := as_seeded_now(finding.scenario, campaign.exploration_seeds))
        and scenario.goal.text not in paused
    ]
    for result in sorted(filter(_is_falling, new_results), key=_rate_change):
        if about := [g for g in _goals_for(result.capability, goals) if g.text not in paused]:
            return SessionPlan(
                _least_tried(campaign, about, tried), f"falling: {result.capability}"
            )
    # A finding that keeps coming back gets another chance to be confirmed.
    if due := [f for f in findings if not f.confirmed and f.replays < min(f.occurrences, 3)]:
        return SessionPlan(due[0].scenario, "replay", due[0])
    cases = [f for f in findings if f.regression_case]
    case = min(cases, key=lambda each: each.replayed_in, default=None)
    if case and campaign.sessions_used - case.replayed_in >= 2 * len(cases) - 1:
        return SessionPlan(case.scenario, "regression case", case)
    available = [goal for goal in goals if goal.text not in paused]
    return SessionPlan(_least_tried(campaign, available, tried), "exploration")


def _rate_change(result: NewResult) -> float:
    """A capability that is seen for the first time is expected to pass."""
    previous = result.previous_pass_rate
    return result.pass_rate - (1 if previous is None else previous)


def _is_falling(result: NewResult) -> bool:
    return _rate_change(result) < 0


def _goals_for(capability: str, goals: Sequence[Goal]) -> list[Goal]:
    """The goals that name the capability, or else those that share most words with its name."""
    if named := [goal for goal in goals if goal.capability == capability]:
        return named
    shared = [len(terms(capability) & terms(goal.text)) for goal in goals]
    return [goal for goal, count in zip(goals, shared, strict=True) if 0 < count == max(shared)]


def _least_tried(campaign: Campaign, goals: Sequence[Goal], tried: Sequence[Tried]) -> Scenario:
    # Goals with one text may differ in their facts, and an edited goal counts as a new one.
    pairs = Counter((each.persona.name, each.goal.model_dump_json()) for each, _ in tried)
    by_goal = Counter(each.goal.model_dump_json() for each, _ in tried)
    by_persona = Counter(each.persona.name for each, _ in tried)

    def times_tried(pair: tuple[Persona, Goal]) -> tuple[int, int, bool, int]:
        name, goal = pair[0].name, pair[1].model_dump_json()
        return pairs[name, goal], by_goal[goal], not pair[1].facts, by_persona[name]

    personas = map(Persona.of, campaign.exploration_seeds.personas)
    persona, goal = min(product(personas, goals), key=times_tried)
    return next_scenario(persona, goal, tried, campaign.budget.max_turns)
