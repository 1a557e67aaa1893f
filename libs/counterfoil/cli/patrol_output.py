"""Prints beat reports, findings, transcripts and a run's result for the patrol's commands."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from counterfoil.cli.output import local, say, table
from counterfoil.cli.patrol_checks import Check, ExitCode, exit_code
from counterfoil_contracts.exploration_patrol.beats import BeatReport
from counterfoil_contracts.exploration_patrol.campaigns import CampaignSummary
from counterfoil_contracts.exploration_patrol.findings import CaseState, Finding, Quote
from counterfoil_contracts.exploration_patrol.seeds import Goal, Persona
from counterfoil_contracts.exploration_patrol.sessions import Session, Turn

_STYLES = {"passed": "green", "failed": "red"} | dict.fromkeys(
    ["unverified", "inconclusive", "incomplete"], "yellow"
)
_CASE_STATES: dict[CaseState, str] = {
    "failing": "still failing",
    "passing": "now passing",
    "not_replayed": "not replayed yet",
}
_EXITS = {
    ExitCode.FOUND: "A finding was confirmed.",
    ExitCode.INCOMPLETE: "The run could not be completed.",
    ExitCode.NOT_REACHED: "A goal was never reached.",
    ExitCode.UNCONFIRMED: "A session showed a fault, which no replay has confirmed or ruled out.",
}


def show_report(report: BeatReport) -> None:
    say(
        f"{report.verdict.capitalize()}. Campaigns seen: {report.campaigns_seen}, "
        f"sessions opened: {report.sessions_opened}, goals reached: {report.goals_reached}",
        _STYLES.get(report.verdict),
    )
    for visit in report.visits:
        if visit.notes:
            say(
                f"  {visit.notes}" + f" (session {visit.session_id})" * bool(visit.session_id),
                "dim",
            )
        if visit.reason and not visit.problems:
            say(f"  {visit.verdict}: {visit.reason}")
    for refusal in report.refusals:
        say(f"  {refusal.code}: {refusal.detail}")
    for problem in report.problems:
        say(f"  {problem.kind}{' (confirmed)' * problem.confirmed}: {problem.summary}")


def show_findings(findings: Sequence[Finding]) -> None:
    for finding in findings:
        status = "confirmed" if finding.confirmed else "not confirmed"
        say(f"{finding.kind}, {status}: {finding.summary}", "bold")
        source = "".join(f", from session {quote.session_id}" for quote in finding.evidence[:1])
        say(f"Finding {finding.id}{source}", "dim")
        if finding.case_state:
            when = f" ({local(finding.case_checked_at)})" if finding.case_checked_at else ""
            say(f"Regression case: {_CASE_STATES[finding.case_state]}{when}")
        show_turns(finding.evidence)
        say()
    if not findings:
        say("No findings.")


def show_checks(checks: Sequence[Check]) -> None:
    """A fault's turns are left out, since `show_findings` has printed them."""
    for check in checks:
        say(f"{check.status.capitalize()}: {check.name}", _STYLES[check.status])
        say(f"  {check.reason}" + f" Sessions: {check.tally}." * bool(check.tally))
        if check.exit_code == ExitCode.NOT_REACHED and check.turns:
            say(f"  Session {check.session_id}", "dim")
            show_turns(check.turns)
    say()
    say(conclusion(checks), "bold")


def conclusion(checks: Sequence[Check]) -> str:
    goals = Counter(check.status for check in checks if check.group == "goals")
    counts = ", ".join(f"{count} {status}" for status, count in goals.items()) or "none"
    code = exit_code(checks)
    return f"Goals: {counts}." + (f" {_EXITS[code]} Exit code {code}." if code else "")


def show_campaigns(campaigns: Iterable[CampaignSummary]) -> None:
    headers = ("Id", "Name", "Line", "Status", "Sessions", "Budget")
    rows = (
        (
            *(c.id, c.name, c.line),
            "budget spent" if c.status == "running" and c.budget_spent else c.status,
            *(c.sessions_used, c.budget.max_sessions),
            *(c.verdicts.passed, c.verdicts.failed, c.verdicts.unverified),
        )
        for c in campaigns
    )
    table((*headers, "Passed", "Failed", "Unverified"), rows)


def show_sessions(sessions: Iterable[Session]) -> None:
    rows = (
        (s.id, Persona.of(s.persona).name, Goal.of(s.goal).text, s.verdict or s.status, s.reason)
        for s in sessions
    )
    table(("Id", "Persona", "Goal", "Verdict", "Reason"), rows)


def show_turns(turns: Iterable[Turn | Quote]) -> None:
    for line in lines_of(turns):
        say(line)


def lines_of(turns: Iterable[Turn | Quote]) -> Iterator[str]:
    for turn in turns:
        yield f"{turn.turn_no:>3} > {turn.content}"
        reply = f"({turn.error})" if isinstance(turn, Turn) and turn.error else turn.reply or ""
        yield "    < " + reply.replace("\n", "\n      ")
