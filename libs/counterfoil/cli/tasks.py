"""Commands for background tasks, and for the deadlines that one of them watches."""

from typing import Annotated
from uuid import UUID

import typer

from counterfoil.cli.assistant import exit_with
from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, checked, local, say, show, table
from counterfoil_contracts.orchestrator.tasks import (
    FileDeadline,
    PropertyDeadline,
    StandingTask,
    TaskEvent,
    TaskPlan,
)

app = typer.Typer()
tasks = typer.Typer(no_args_is_help=True)
deadlines = typer.Typer(no_args_is_help=True)
app.add_typer(tasks, name="tasks", help="Work in the background.", rich_help_panel="Assistant")
app.add_typer(deadlines, name="deadlines", help="When files are due.", rich_help_panel="Hotel")


def _show_tasks(*found: StandingTask) -> None:
    rows = (
        (
            task.id,
            task.name,
            task.routine or task.message,
            task.event or f"{task.cron} ({task.time_zone})",
            local(task.next_at) if task.active else "paused",
        )
        for task in found
    )
    table(("Id", "Name", "Does", "When", "Next"), rows)


@tasks.command()
def create(
    name: str,
    routine: Annotated[str | None, typer.Option(help="Such as missing_file_alert.")] = None,
    message: Annotated[str, typer.Option(help="Without a routine, what to ask each time.")] = "",
    cron: Annotated[str | None, typer.Option(help="Five fields, as in crontab.")] = None,
    time_zone: Annotated[str | None, typer.Option(help="Or else the account's.")] = None,
    event: Annotated[TaskEvent | None, typer.Option()] = None,
    account: Annotated[UUID | None, typer.Option(help="Whom it runs as, if not you.")] = None,
    notify_role: Annotated[str | None, typer.Option(help="Who else gets its results.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make a task that runs at a cron time, or on an event."""
    plan = checked(
        TaskPlan,
        name=name,
        routine=routine,
        message=message,
        cron=cron,
        time_zone=time_zone,
        event=event,
        account_id=account,
        notify_role=notify_role,
    )
    show(api().tasks.create(plan), as_json, _show_tasks)


@tasks.command("list")
def list_tasks(as_json: AsJson = False) -> None:
    """List the tasks."""
    show(list(api().tasks.all()), as_json, lambda found: _show_tasks(*found))


@tasks.command("run")
def run_now(task_id: UUID, as_json: AsJson = False) -> None:
    """Run a task now, and show its answer. Exits as `ask` does."""
    exit_with(api().assistant.ask(source="schedule", task_id=task_id), as_json)


@tasks.command()
def pause(task_id: UUID, as_json: AsJson = False) -> None:
    """Keep a task from firing."""
    show(api().tasks.switch(task_id, active=False), as_json, _show_tasks)


@tasks.command()
def resume(task_id: UUID, as_json: AsJson = False) -> None:
    """Undo `pause`."""
    show(api().tasks.switch(task_id, active=True), as_json, _show_tasks)


@tasks.command()
def delete(task_id: UUID, as_json: AsJson = False) -> None:
    """Delete a task. Its runs stay."""
    api().tasks.delete(task_id)
    show({}, as_json, lambda _: say("Deleted."))


def _show_deadlines(*found: PropertyDeadline) -> None:
    rows = ((d.property, f"{d.file_deadline:%R}", d.time_zone, d.days_after) for d in found)
    table(("Property", "Due by", "Time zone", "Days after"), rows)


@deadlines.command("set")
def set_deadline(
    property: str,
    by: Annotated[str, typer.Argument(metavar="HH:MM")],
    time_zone: Annotated[str, typer.Argument(help="Such as Asia/Shanghai.")],
    days_after: Annotated[int, typer.Option(help="1: a day's file is due on the next day.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Say by what local time a property's daily file is due."""
    due = checked(
        FileDeadline, file_deadline=by.zfill(5), time_zone=time_zone, days_after=days_after
    )
    show(api().tasks.set_deadline(property, due), as_json, _show_deadlines)


@deadlines.command("list")
def list_deadlines(as_json: AsJson = False) -> None:
    """List those that are set. Any other property's file is due by 09:00 on the next day."""
    show(list(api().tasks.deadlines()), as_json, lambda found: _show_deadlines(*found))
