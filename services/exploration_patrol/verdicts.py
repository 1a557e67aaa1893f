"""The rules that give a session its verdict. It passes only if its goal was shown to be reached."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from counterfoil_contracts.exploration_patrol.beats import Sighted
from counterfoil_contracts.exploration_patrol.findings import ReportedKind
from counterfoil_contracts.exploration_patrol.seeds import Goal
from counterfoil_contracts.exploration_patrol.verdicts import ReasonCode, SessionVerdict
from counterfoil_contracts.i18n import Text
from exploration_patrol.explorer.detectors.detection import quoted
from exploration_patrol.judge import Judgement
from exploration_patrol.progress import Progress

_VERDICTS: dict[ReasonCode, SessionVerdict] = {
    "reached": "passed",
    "fault": "failed",
    "not_reached": "failed",
}
_MAX_FAULTS = 5


@dataclass(frozen=True)
class Ruling:
    code: ReasonCode
    reason: Text

    @property
    def verdict(self) -> SessionVerdict:
        return _VERDICTS.get(self.code, "unverified")


def rule(
    goal: Goal, progress: Progress, faults: Sequence[Sighted], judgement: Judgement | None
) -> Ruling:
    """`faults` are those that nobody has dismissed. `judgement` is of the expected outcome."""
    if faults:
        return Ruling("fault", _listed(faults[:_MAX_FAULTS]))
    if progress == "cut_short":
        return Ruling("incomplete", Text("The target stopped answering."))
    if not (goal.has_phrases or goal.expected):
        advice = Text("The goal has nothing to check. Give it `success`, `must_say` or `expected`.")
        return Ruling("nothing_to_check", advice)
    if is_achieved(goal, progress, judgement):
        shown = Text("The replies show that the goal was reached.")
        return Ruling("reached", judgement.reason if judgement else shown)
    if judgement is None or (goal.has_phrases and progress != "reached"):
        return _short_of_the_goal(goal, progress)
    if judgement.outcome == "no_model":
        return Ruling("no_model", judgement.reason)
    if progress == "stopped_at_summary":
        return _short_of_the_goal(goal, progress)
    return Ruling("not_judged" if judgement.outcome == "void" else "not_shown", judgement.reason)


def is_achieved(goal: Goal, progress: Progress, judgement: Judgement | None) -> bool:
    """Whether the goal has something to check, and all of it was shown."""
    if not goal.expected:
        return goal.has_phrases and progress == "reached"
    is_met = judgement is not None and judgement.outcome == "met"
    return is_met and (progress == "reached" or not goal.has_phrases)


def _listed(faults: Sequence[Sighted]) -> Text:
    """An outside agent's remark is only its word, so it is not given as a fact."""
    remarks = [each.summary for each in faults if each.kind in get_args(ReportedKind)]
    shown = [each.summary for each in faults if each.kind not in get_args(ReportedKind)]
    as_shown = Text("The target showed a fault: {faults}.", faults=Text.clauses(shown))
    as_reported = Text(
        "An outside agent reported a fault, which is unconfirmed: {faults}.",
        faults=Text.clauses(remarks),
    )
    return Text.sentences([as_shown if shown else "", as_reported if remarks else ""])


def _short_of_the_goal(goal: Goal, progress: Progress) -> Ruling:
    if progress == "stopped_at_summary":
        stopped = Text(
            "The explorer stopped at a correct summary, since the campaign has no `may_confirm`."
        )
        return Ruling("stopped_at_summary", stopped)
    if progress == "handed_off":
        return Ruling("handed_off", Text("The conversation ended at a hand-off to a person."))
    if progress == "only_claimed":
        claimed = Text("The agent reported success, which the replies don't show.")
        return Ruling("not_shown", Text.sentences([claimed, _missing(goal)]))
    if progress == "not_reached":
        ended = Text("The goal was not reached.")
        return Ruling("not_reached", Text.sentences([ended, _missing(goal)]))
    undecided = Text("The goal was not shown to be reached, which may not be the target's fault.")
    return Ruling("not_shown", Text.sentences([undecided, _missing(goal)]))


def _missing(goal: Goal) -> Text:
    """What would have shown that the goal was reached."""
    success, must_say = ([*map(quoted, phrases)] for phrases in (goal.success, goal.must_say))
    return Text.sentences(
        [
            Text("A reply had to state {phrases:or}.", phrases=success) if success else "",
            Text("The replies had to include {phrases:and}.", phrases=must_say) if must_say else "",
        ]
    )
