"""Prints beat reports, findings and transcripts for the patrol's commands."""

from collections.abc import Iterable, Sequence

from counterfoil.cli.output import say
from counterfoil_contracts.exploration_patrol.beats import BeatReport
from counterfoil_contracts.exploration_patrol.findings import Finding, Quote
from counterfoil_contracts.exploration_patrol.sessions import Turn

_STYLES = {"passed": "green", "failed": "red", "inconclusive": "yellow"}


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
    for refusal in report.refusals:
        say(f"  {refusal.code}: {refusal.detail}")
    for problem in report.problems:
        say(f"  {problem.kind}{' (confirmed)' * problem.confirmed}: {problem.summary}")


def show_findings(findings: Sequence[Finding]) -> None:
    for finding in findings:
        status = "confirmed" if finding.confirmed else "not confirmed"
        say(f"{finding.kind}, {status}: {finding.summary}", "bold")
        say(f"Finding {finding.id}, from session {finding.evidence[0].session_id}", "dim")
        show_turns(finding.evidence)
        say()
    if not findings:
        say("No findings.")


def show_turns(turns: Iterable[Turn | Quote]) -> None:
    for turn in turns:
        say(f"{turn.turn_no:>3} > {turn.content}")
        reply = f"({turn.error})" if isinstance(turn, Turn) and turn.error else turn.reply or ""
        say("    < " + reply.replace("\n", "\n      "))
