"""Commands for testing chat agents."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated
from uuid import UUID, uuid4

import typer

from counterfoil.cli.campaign_file import SHIPPED, read_campaign
from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, ExistingFile, say, say_aside, show
from counterfoil.cli.patrol_checks import Check, ExitCode, checks_of, exit_code
from counterfoil.cli.patrol_junit import write_junit
from counterfoil.cli.patrol_output import (
    conclusion,
    show_campaigns,
    show_checks,
    show_findings,
    show_report,
    show_sessions,
    show_turns,
)
from counterfoil_contracts.exploration_patrol.beats import BeatReport
from counterfoil_contracts.exploration_patrol.campaigns import Campaign, CampaignPlan
from counterfoil_contracts.exploration_patrol.seeds import Goal
from counterfoil_contracts.exploration_patrol.sessions import Turn

app = typer.Typer()
patrol = typer.Typer(no_args_is_help=True)
app.add_typer(patrol, name="patrol", help="Test a chat agent.", rich_help_panel="Patrol")

CampaignFile = Annotated[
    Path | None,
    typer.Argument(
        exists=True, dir_okay=False, help="YAML or JSON. Without it, Counterfoil tests itself."
    ),
]


@patrol.command("try")
def try_target(
    file: ExistingFile,
    message: Annotated[
        str | None, typer.Option(help="Send this instead of the first goal.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show one exchange with a campaign file's target, before any campaign starts."""
    plan = read_campaign(file)
    goals = (Goal.of(seed).text for seed in plan.exploration_seeds.goals)
    trial = api().patrol.try_target(plan.target, message or next(goals, "Hello"))
    show(trial, as_json, lambda _: show_turns([Turn(turn_no=1, **dict(trial))]))


@patrol.command()
def create(file: CampaignFile = None, as_json: AsJson = False) -> None:
    """Start a campaign, and print its id."""
    campaign = api().patrol.create_campaign(_plan(file))
    show(campaign, as_json, lambda _: say(str(campaign.id)))


@patrol.command()
def edit(
    campaign: UUID,
    file: ExistingFile,
    replaces: Annotated[
        int | None, typer.Option(help="Refuse unless the campaign is at this version.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Replace a running campaign's plan with a file's. Its sessions and findings stay."""
    edited = api().patrol.edit_campaign(campaign, read_campaign(file), replaces=replaces)
    left = edited.budget.max_sessions - edited.sessions_used
    show(edited, as_json, lambda _: say(f"Version {edited.version_no}. Sessions left: {left}."))


@patrol.command()
def run(
    file: CampaignFile = None,
    junit: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write a JUnit XML report to this file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Spend a new campaign's budget, and say how each goal fared.

    Exits with 1 on a confirmed finding, 3 if the run could not be completed,
    4 if a goal was never reached, and 5 on a fault that no replay has settled.
    """
    if junit:
        _start_report(junit, file)
    plan, started = _plan(file).model_copy(update={"resident": False}), time.monotonic()
    campaign = api().patrol.create_campaign(plan)
    try:
        beats = list(_spend_budget(campaign, quietly=as_json))
    finally:
        api().patrol.end_campaign(campaign.id)
    found = list(api().patrol.findings(campaign.id))
    goals = map(Goal.of, plan.exploration_seeds.goals)
    oldest_first = list(api().patrol.sessions(campaign.id))[::-1]
    checks = [_with_turns(check) for check in checks_of(goals, beats, oldest_first, found)]
    if junit:
        write_junit(junit, plan.name, checks, time.monotonic() - started)
    show(found, as_json, show_findings)
    if as_json:
        for check in (check for check in checks if not check.passed):
            say_aside(f"{check.status.capitalize()}: {check.name}: {check.reason}")
        say_aside(conclusion(checks))
    else:
        show_checks(checks)
    raise typer.Exit(exit_code(checks))


@patrol.command()
def beat(
    campaign: Annotated[UUID | None, typer.Argument()] = None, as_json: AsJson = False
) -> None:
    """Run one beat now. Exits with 1 if a session failed, and 3 if it is inconclusive."""
    report = api().patrol.beat(campaign)
    show(report, as_json, show_report)
    codes = {"failed": ExitCode.FOUND, "inconclusive": ExitCode.INCOMPLETE}
    raise typer.Exit(codes.get(report.verdict, ExitCode.OK))


@patrol.command()
def findings(campaign: UUID, dismissed: bool = False, as_json: AsJson = False) -> None:
    """List a campaign's findings with their evidence. Exits with 1 if one is confirmed."""
    found = list(api().patrol.findings(campaign, dismissed=dismissed))
    show(found, as_json, show_findings)
    if not dismissed and any(finding.confirmed for finding in found):
        raise typer.Exit(ExitCode.FOUND)


@patrol.command()
def dismiss(finding: UUID, reason: str | None = None, as_json: AsJson = False) -> None:
    """Stop reporting a finding."""
    show(api().patrol.dismiss(finding, reason), as_json, lambda _: say("Dismissed."))


@patrol.command()
def restore(finding: UUID, as_json: AsJson = False) -> None:
    """Undo a finding's dismissal."""
    show(api().patrol.restore(finding), as_json, lambda _: say("Restored."))


@patrol.command()
def keep(finding: UUID, as_json: AsJson = False) -> None:
    """Make a confirmed finding a regression case."""
    case = api().patrol.make_regression_case(finding)
    show(case, as_json, lambda _: say("It is a regression case now."))


@patrol.command()
def sessions(campaign: UUID, as_json: AsJson = False) -> None:
    """List a campaign's sessions with their verdicts, the newest first."""
    show(list(api().patrol.sessions(campaign)), as_json, show_sessions)


@patrol.command()
def transcript(session: UUID, as_json: AsJson = False) -> None:
    """Show all of a session's turns."""
    show(list(api().patrol.turns(session)), as_json, show_turns)


@patrol.command()
def campaigns(as_json: AsJson = False) -> None:
    """List campaigns, the newest first."""
    show(list(api().patrol.campaigns()), as_json, show_campaigns)


@patrol.command()
def end(campaign: UUID, as_json: AsJson = False) -> None:
    """End a campaign, and its open sessions with it."""
    show(api().patrol.end_campaign(campaign), as_json, lambda _: say("Ended."))


def _plan(file: Path | None) -> CampaignPlan:
    """The shipped campaign gets a new account for testing, which only `admin` can make."""
    if file is not None:
        return read_campaign(file)
    account = api().accounts.create(f"patrol-{uuid4().hex[:8]}", ["revenue"], testing=True)
    return read_campaign(SHIPPED, target={"kind": "self", "account_id": account.id})


def _start_report(junit: Path, campaign_file: Path | None) -> None:
    """Finds an unwritable path early. If the run breaks off, no older report passes for its own."""
    unfinished = Check("run", "Sessions", "The run did not finish.", ExitCode.INCOMPLETE)
    try:
        if campaign_file and junit.exists() and junit.samefile(campaign_file):
            raise typer.BadParameter("That is the campaign's file.", param_hint="--junit")
        write_junit(junit, "patrol", [unfinished])
    except OSError as error:
        cause = f"{junit} can't be written: {error.strerror}."
        raise typer.BadParameter(cause, param_hint="--junit") from None


def _spend_budget(campaign: Campaign, *, quietly: bool) -> Iterator[BeatReport]:
    for number in range(campaign.budget.max_sessions):
        time.sleep(campaign.budget.min_interval_seconds if number else 0)
        report = api().patrol.beat(campaign.id)
        if not quietly:
            show_report(report)
        yield report


def _with_turns(check: Check) -> Check:
    if check.group != "goals" or not (check.exit_code and check.session_id):
        return check
    return replace(check, turns=list(api().patrol.turns(check.session_id)))
