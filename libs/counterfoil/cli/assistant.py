"""Commands for talking to the assistant, and for runs, confirmations and conversations."""

import sys
from itertools import islice
from typing import Annotated
from uuid import UUID

import typer

from counterfoil.cli.answers import show_answer, show_progress
from counterfoil.cli.connection import api
from counterfoil.cli.files import id_in
from counterfoil.cli.output import AsJson, local, say, show, table, who
from counterfoil_contracts.orchestrator.conversations import Conversation, Exchange
from counterfoil_contracts.orchestrator.runs import Confirmation, Run, RunSummary, RunTrace

app = typer.Typer(rich_help_panel="Assistant")
confirmations = typer.Typer(no_args_is_help=True)
runs = typer.Typer(no_args_is_help=True)
conversations = typer.Typer(no_args_is_help=True)
for group, name, about in (
    (confirmations, "confirmations", "Actions that wait for you."),
    (runs, "runs", "What the assistant did."),
    (conversations, "conversations", "Your conversations."),
):
    app.add_typer(group, name=name, help=about, rich_help_panel="Assistant")

Note = Annotated[str, typer.Option(help="For the requester, such as the reason.")]

_EXIT_CODES = {"succeeded": 0, "failed": 1, "blocked": 3, "running": 3}


def exit_with(run: Run, as_json: bool) -> None:
    show(run, as_json, show_run)
    raise typer.Exit(_EXIT_CODES[run.status])


def _asked(run: RunSummary | Exchange) -> str:
    return f"(by {run.acted_by.name}) {run.message}" if run.acted_by else run.message


def show_run(run: Run) -> None:
    show_answer(run.result, "red" if run.status == "failed" else None)
    for file in run.result.files:
        say(f"To save {file.file_name}: counterfoil download {file.download_url}", "green")
    for asked in run.confirmations:
        step = f"For the role {asked.approver}" if asked.approver else "To go on"
        say(f"{step}: counterfoil confirmations approve {asked.id}", "yellow")
    say(f"Run {run.run_id}: {run.status}{', degraded' if run.result.degraded else ''}", "dim")


@app.command()
def ask(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="MESSAGE", help="- reads standard input.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--continue", "-c", help="Go on with your latest conversation.")
    ] = False,
    conversation: Annotated[UUID | None, typer.Option(help="Go on with this one.")] = None,
    lob: Annotated[str | None, typer.Option(help="Hand it to this line of business.")] = None,
    attach: Annotated[
        list[UUID] | None,
        typer.Option(parser=id_in, metavar="LINK", help="A file or a receipt that you uploaded."),
    ] = None,
    today: Annotated[str | None, typer.Option(help="The day that counts as today.")] = None,
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Fill in the conversation's form, and submit it."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Ask in English or Chinese. Exits with 1 if the run fails, and with 3 if it is blocked."""
    message = sys.stdin.read() if words == ["-"] else " ".join(words or ())
    if not (words or field):
        raise typer.BadParameter("give a message, or a form's values with --field")
    if wrong := [pair for pair in field or () if "=" not in pair]:
        raise typer.BadParameter(f"write --field NAME=VALUE, not {wrong[0]}")
    values = dict(pair.split("=", 1) for pair in field) if field else None
    context = {"lob": lob, "today": today, "attachment_ids": attach or ()}
    if (resume or not words) and not conversation:
        conversation = api().assistant.conversation().conversation_id
    watcher = show_progress if sys.stderr.isatty() else None
    run = api().assistant.ask(
        message,
        conversation_id=conversation,
        context=context,
        review_action="submit" if values else None,
        review_form_values=values,
        on_progress=watcher,
    )
    exit_with(run, as_json)


@confirmations.command("list")
def list_confirmations(as_json: AsJson = False) -> None:
    """List what waits for your decision."""
    waiting = list(api().assistant.confirmations())
    rows = ((x.id, local(x.expires_at), _requester(x), x.summary) for x in waiting)
    show(waiting, as_json, lambda _: table(("Id", "Expires", "Asked by", "Action"), rows))


def _requester(asked: Confirmation) -> str:
    return who(asked.requested_by.name if asked.requested_by else "you", asked.acted_by)


@confirmations.command()
def approve(confirmation_id: UUID, note: Note = "", as_json: AsJson = False) -> None:
    """Let the action run, once."""
    exit_with(api().assistant.decide(confirmation_id, "approve", note), as_json)


@confirmations.command()
def reject(confirmation_id: UUID, note: Note = "", as_json: AsJson = False) -> None:
    """Drop the action, or withdraw your own request for an approval."""
    show(api().assistant.decide(confirmation_id, "reject", note), as_json, show_run)


@runs.command("list")
def list_runs(
    everyone: Annotated[bool, typer.Option("--everyone", help="For admin.")] = False,
    limit: Annotated[int, typer.Option(min=1)] = 50,
    as_json: AsJson = False,
) -> None:
    """List the latest runs."""
    found = list(islice(api().assistant.runs(everyone=everyone), limit))
    rows = ((r.run_id, local(r.started_at), r.selected_agent, r.status, _asked(r)) for r in found)
    show(found, as_json, lambda _: table(("Id", "Started", "Agent", "Status", "Message"), rows))


@runs.command("show")
def show_trace(run_id: UUID, as_json: AsJson = False) -> None:
    """Show how a run was understood and routed, and each of its tool calls."""
    show(api().assistant.run(run_id), as_json, _show_trace)


def _show_trace(run: RunTrace) -> None:
    say(f"> {run.message}", "bold")
    show_run(run)
    say(f"\nAccount: {who(run.user_id, run.acted_by)}")
    say(f"Agent: {run.selected_agent or 'none'} ({run.permission_level}). {run.route_reason}")
    say(f"Trace: {run.trace_summary.trace_id}\n")
    rows = (
        (c.tool_name, c.permission_level, c.status, c.duration_ms, c.error and c.error.detail)
        for c in run.tool_calls
    )
    table(("Tool", "Level", "Status", "ms", "Error"), rows)
    if run.model_calls:
        asked = (
            (c.tokens, c.duration_ms, ", ".join(c.tools), c.error or "\n".join(c.objections))
            for c in run.model_calls
        )
        table(("Model tokens", "ms", "Asked for", "Error, or why its answer was held back"), asked)


@runs.command("revoke")
def revoke_run(run_id: UUID, as_json: AsJson = False) -> None:
    """Take a run's authority back: it calls nothing more, and its files are withdrawn."""
    api().assistant.revoke(run_id)
    show({}, as_json, lambda _: say("Revoked."))


@conversations.command("list")
def list_conversations(as_json: AsJson = False) -> None:
    """List them, the latest first."""
    found = list(api().assistant.conversations())
    rows = ((each.conversation_id, local(each.updated_at), each.title) for each in found)
    show(found, as_json, lambda _: table(("Id", "Updated", "Began with"), rows))


@conversations.command("show")
def show_conversation(
    conversation_id: Annotated[UUID | None, typer.Argument(help="Or else the latest.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the latest messages and their answers."""
    show(api().assistant.conversation(conversation_id), as_json, _show_exchanges)


def _show_exchanges(conversation: Conversation) -> None:
    for exchange in conversation.exchanges:
        say(f"> {_asked(exchange)}", "bold")
        show_answer(exchange.result)
        say()


@conversations.command("delete")
def delete_conversations(
    conversation_id: Annotated[UUID | None, typer.Argument()] = None,
    everything: Annotated[bool, typer.Option("--all", help="All of yours.")] = False,
    as_json: AsJson = False,
) -> None:
    """Delete the words. The runs stay, as the record of what was done."""
    if bool(conversation_id) == everything:
        raise typer.BadParameter("give a conversation's id, or --all")
    if conversation_id:
        api().assistant.delete_conversation(conversation_id)
    else:
        api().assistant.delete_conversations()
    show({}, as_json, lambda _: say("Deleted."))
