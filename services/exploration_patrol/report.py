"""Sums a beat's visits up."""

from collections.abc import Sequence

from counterfoil_contracts.exploration_patrol.beats import Beat, BeatReport, Verdict, Visit

_SHOWN = 50


def report(beat: Beat, visits: Sequence[Visit | None]) -> BeatReport:
    """A visit that is None is still under way."""
    paid = sorted(filter(None, visits), key=lambda visit: visit.session_id is None)
    problems = [problem for visit in paid for problem in visit.problems]
    return BeatReport(
        **dict(beat),
        verdict=_verdict(paid) if all(visits) else "running",
        campaigns_seen=len(visits),
        sessions_opened=sum(visit.session_id is not None for visit in paid),
        sessions_completed=sum(visit.completed for visit in paid),
        goals_reached=sum(visit.goal_achieved for visit in paid),
        findings=len(problems),
        refusals=tuple(refusal for visit in paid for refusal in visit.refusals)[: 4 * _SHOWN],
        problems=tuple(sorted(problems, key=lambda problem: not problem.confirmed)[:_SHOWN]),
        visits=tuple(paid[:_SHOWN]),
    )


def _verdict(visits: Sequence[Visit]) -> Verdict:
    due = [visit for visit in visits if visit.due]
    if any(visit.problems for visit in due):
        return "failed"
    if not all(visit.completed for visit in due):
        return "inconclusive"
    return "passed" if due else "idle"
