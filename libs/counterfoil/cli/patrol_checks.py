"""What `patrol run` concludes. Its output, exit code and JUnit report all come from here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal
from uuid import UUID

from counterfoil_contracts.exploration_patrol.beats import BeatReport
from counterfoil_contracts.exploration_patrol.findings import Finding, Quote
from counterfoil_contracts.exploration_patrol.seeds import Goal
from counterfoil_contracts.exploration_patrol.sessions import Session, Turn
from counterfoil_contracts.exploration_patrol.verdicts import ReasonCode

Status = Literal["passed", "unverified", "failed", "incomplete"]


class ExitCode(IntEnum):
    """If several apply, the lowest is given. 2 is for a mistake in the command line."""

    OK = 0
    FOUND = 1
    INCOMPLETE = 3
    NOT_REACHED = 4
    UNCONFIRMED = 5


# Of a goal's sessions, the one that comes first here decides, unless it would hide a fault.
_GOAL_EXITS: dict[ReasonCode | None, ExitCode] = {
    "reached": ExitCode.OK,
    "no_model": ExitCode.OK,
    "nothing_to_check": ExitCode.OK,
    "not_reached": ExitCode.NOT_REACHED,
    "stopped_at_summary": ExitCode.OK,
    "handed_off": ExitCode.NOT_REACHED,
    "not_shown": ExitCode.NOT_REACHED,
    "not_judged": ExitCode.INCOMPLETE,
    "incomplete": ExitCode.INCOMPLETE,
    None: ExitCode.INCOMPLETE,
    "fault": ExitCode.UNCONFIRMED,
}


@dataclass(frozen=True)
class Check:
    group: Literal["goals", "findings", "run"]
    name: str
    reason: str
    exit_code: ExitCode
    passed: bool = False
    session_id: UUID | None = None
    turns: Sequence[Turn | Quote] = ()
    tally: str = ""
    """The verdicts of a goal's sessions."""

    @property
    def status(self) -> Status:
        if self.exit_code == ExitCode.OK:
            return "passed" if self.passed else "unverified"
        return "incomplete" if self.exit_code == ExitCode.INCOMPLETE else "failed"


def checks_of(
    goals: Iterable[Goal],
    beats: Sequence[BeatReport],
    sessions: Sequence[Session],
    findings: Sequence[Finding],
) -> list[Check]:
    """`sessions` are in the order in which they were opened."""
    excused = {quote.session_id for f in findings if _did_not_recur(f) for quote in f.evidence}
    return [
        *(_of_goal(g, [s for s in sessions if Goal.of(s.goal) == g], excused) for g in goals),
        *map(_of_finding, findings),
        *_of_run(beats),
    ]


def exit_code(checks: Iterable[Check]) -> ExitCode:
    return min(filter(None, (check.exit_code for check in checks)), default=ExitCode.OK)


def _of_goal(goal: Goal, sessions: Sequence[Session], excused: set[UUID]) -> Check:
    if not sessions:
        untried = "No session tried this goal. Raise `budget.max_sessions`."
        matters = goal.has_phrases or goal.expected
        return Check("goals", goal.text, untried, ExitCode.NOT_REACHED if matters else ExitCode.OK)
    faulty = (s for s in sessions if s.reason_code == "fault" and s.id not in excused)
    first = min(sessions, key=lambda session: [*_GOAL_EXITS].index(session.reason_code))
    deciding = first if _GOAL_EXITS[first.reason_code] else next(faulty, first)
    verdicts = Counter(session.verdict or "running" for session in sessions)
    return Check(
        "goals",
        goal.text,
        deciding.reason or "Its session is still running.",
        _GOAL_EXITS[deciding.reason_code],
        passed=deciding.verdict == "passed",
        session_id=deciding.id,
        tally=", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()),
    )


def _of_finding(finding: Finding) -> Check:
    if finding.confirmed:
        code, reason = ExitCode.FOUND, "A replay confirmed it."
    elif _did_not_recur(finding):
        code, reason = ExitCode.OK, "One session showed it, and a replay did not."
    else:
        code = ExitCode.UNCONFIRMED
        reason = "No replay has confirmed it or ruled it out. Raise `budget.max_sessions`."
    session_id = next((quote.session_id for quote in finding.evidence), None)
    name = f"{finding.kind}: {finding.summary}"
    return Check("findings", name, reason, code, session_id=session_id, turns=finding.evidence)


def _did_not_recur(finding: Finding) -> bool:
    return finding.occurrences == 1 and finding.replays > 0


def _of_run(beats: Sequence[BeatReport]) -> Iterator[Check]:
    missed = [beat for beat in beats if not beat.sessions_completed]
    if not beats:
        yield Check("run", "Sessions", "The budget allows no session.", ExitCode.INCOMPLETE)
    elif missed:
        count = f"{len(missed)} of {len(beats)} could not be completed."
        causes = dict.fromkeys(cause for beat in missed for cause in _causes(beat))
        yield Check("run", "Sessions", " ".join([count, *causes]), ExitCode.INCOMPLETE)


def _causes(beat: BeatReport) -> list[str]:
    if not beat.visits:
        return ["The campaign has `exploration: false`."]
    return [refusal.detail for refusal in beat.refusals] or [visit.notes for visit in beat.visits]
