"""Commands that route a message, and list and correct decisions."""

from itertools import islice
from typing import Annotated
from uuid import UUID

import typer

from counterfoil.cli.connection import api
from counterfoil.cli.lobs import show_activation
from counterfoil.cli.output import AsJson, say, show, table
from counterfoil_contracts.supervisor_router.decisions import Decision, RecordedDecision, Turn

app = typer.Typer(rich_help_panel="Routing")
decisions = typer.Typer(no_args_is_help=True)
app.add_typer(decisions, name="decisions", help="What was routed.", rich_help_panel="Routing")


@app.command()
def route(
    lob: str,
    message: str,
    after: Annotated[str | None, typer.Option(help="The message before this one.")] = None,
    agent: Annotated[str | None, typer.Option(help="The agent that took that message.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show which agent a message goes to, and why."""
    history = [Turn(text=after or "", agent=agent)] if after or agent else []
    show(api().routing.route(lob, message, history), as_json, show_decision)


@decisions.command("list")
def list_decisions(
    lob: str, limit: Annotated[int, typer.Option(min=1)] = 20, as_json: AsJson = False
) -> None:
    """List a LOB's decisions, the newest first."""
    show(list(islice(api().routing.decisions(lob), limit)), as_json, show_decisions)


@decisions.command()
def correct(
    decision_id: UUID,
    agent: Annotated[str, typer.Argument(help="The right agent, or out_of_scope.")],
    as_json: AsJson = False,
) -> None:
    """Make a wrong decision's message an example for the right agent."""
    show(api().routing.correct(decision_id, agent), as_json, show_activation)


@decisions.command()
def withdraw(lob: str, decision_id: UUID, as_json: AsJson = False) -> None:
    """Take a correction back."""
    show(api().routing.withdraw_correction(lob, decision_id), as_json, show_activation)


def show_decision(decision: Decision) -> None:
    say(decision.agent or decision.outcome, "bold")
    say(decision.reason)
    if decision.basis.scene:
        say(decision.basis.scene)
    say(", ".join(f"{c.agent} {c.score:.2f}" for c in decision.candidates), "dim")
    say(f"Decision {decision.decision_id}, by version {decision.version_no}", "dim")
    if decision.degraded:
        say("Degraded: the encoder or the language model was unavailable.", "yellow")


def show_decisions(found: list[RecordedDecision]) -> None:
    table(
        ("Decision", "Message", "Went to", "By"),
        ((d.decision_id, d.query[:60], d.agent or d.outcome, d.basis.kind) for d in found),
    )
