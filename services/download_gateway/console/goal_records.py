"""How each of a campaign's goals has fared in its sessions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from counterfoil_contracts.exploration_patrol.seeds import Goal, Seeds
from counterfoil_contracts.exploration_patrol.sessions import Session
from counterfoil_contracts.exploration_patrol.verdicts import VerdictCounts


@dataclass(frozen=True)
class GoalRecord:
    goal: Goal
    verdicts: VerdictCounts
    latest: Session | None


def goal_records(seeds: Seeds, newest_first: Sequence[Session]) -> list[GoalRecord]:
    """A session from before a goal was edited says nothing of the goal as it is now."""
    records = []
    for goal in map(Goal.of, seeds.goals):
        ended = [each for each in newest_first if each.verdict and each.goal in (goal, goal.text)]
        verdicts = VerdictCounts.model_validate(Counter(each.verdict for each in ended))
        records.append(GoalRecord(goal, verdicts, ended[0] if ended else None))
    return records
