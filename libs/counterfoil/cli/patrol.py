"""Commands for testing chat agents."""

import time
from pathlib import Path
from typing import Annotated
from uuid import UUID, uuid4

import typer

from counterfoil.cli.campaign_file import SHIPPED, read_campaign
from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, ExistingFile, say, show, table
from counterfoil.cli.patrol_output import show_findings, show_report, show_turns
from counterfoil_contracts.exploration_patrol.campaigns import CampaignPlan
from counterfoil_contracts.exploration_patrol.seeds import Goal
from counterfoil_contracts.exploration_patrol.sessions import Turn

FOUND, INCONCLUSIVE = 1, 3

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
def run(file: CampaignFile = None, as_json: AsJson = False) -> None:
    """Spend a new campaign's budget. Exits with 1 on a confirmed finding, 3 if inconclusive."""
    plan = _plan(file).model_copy(update={"resident": False})
    campaign, completed = api().patrol.create_campaign(plan), []
    try:
        for number in range(plan.budget.max_sessions):
            time.sleep(plan.budget.min_interval_seconds if number else 0)
            report = api().patrol.beat(campaign.id)
            completed.append(report.sessions_completed)
            if not as_json:
                show_report(report)
    finally:
        api().patrol.end_campaign(campaign.id)
    findings(campaign.id, as_json=as_json)
    if not (completed and all(completed)):
        raise typer.Exit(INCONCLUSIVE)


@patrol.command()
def beat(
    campaign: Annotated[UUID | None, typer.Argument()] = None, as_json: AsJson = False
) -> None:
    """Run one beat now. Exits with 1 if it found a problem, and 3 if it is inconclusive."""
    report = api().patrol.beat(campaign)
    show(report, as_json, show_report)
    raise typer.Exit({"failed": FOUND, "inconclusive": INCONCLUSIVE}.get(report.verdict, 0))


@patrol.command()
def findings(campaign: UUID, dismissed: bool = False, as_json: AsJson = False) -> None:
    """List a campaign's findings with their evidence. Exits with 1 if one is confirmed."""
    found = list(api().patrol.findings(campaign, dismissed=dismissed))
    show(found, as_json, show_findings)
    if not dismissed and any(finding.confirmed for finding in found):
        raise typer.Exit(FOUND)


@patrol.command()
def dismiss(finding: UUID, reason: str | None = None, as_json: AsJson = False) -> None:
    """Stop reporting a finding."""
    show(api().patrol.dismiss(finding, reason), as_json, lambda _: say("Dismissed."))


@patrol.command()
def keep(finding: UUID, as_json: AsJson = False) -> None:
    """Make a confirmed finding a regression case."""
    case = api().patrol.make_regression_case(finding)
    show(case, as_json, lambda _: say("It is a regression case now."))


@patrol.command()
def transcript(session: UUID, as_json: AsJson = False) -> None:
    """Show all of a session's turns."""
    show(list(api().patrol.turns(session)), as_json, show_turns)


@patrol.command()
def campaigns(as_json: AsJson = False) -> None:
    """List campaigns, the newest first."""
    listed = list(api().patrol.campaigns())
    headers = ("Id", "Name", "Line", "Status", "Sessions", "Budget")
    rows = (
        (c.id, c.name, c.line, c.status, c.sessions_used, c.budget.max_sessions) for c in listed
    )
    show(listed, as_json, lambda _: table(headers, rows))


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
