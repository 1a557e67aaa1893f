"""Commands for background tasks, and for the deadlines that one of them watches."""

from typing import Annotated
from uuid import UUID

import typer

from counterfoil.cli.accounts import account_id
from counterfoil.cli.assistant import exit_with
from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, checked, local, say, show, table
from counterfoil_contracts.orchestrator.tasks import (
    FileDeadline,
    PropertyDeadline,
    StandingTask,
    TaskChanges,
    TaskPlan,
    read_step,
    step_line,
)

app = typer.Typer()
tasks = typer.Typer(no_args_is_help=True)
deadlines = typer.Typer(no_args_is_help=True)
app.add_typer(tasks, name="tasks", help="Work in the background.", rich_help_panel="Assistant")
app.add_typer(deadlines, name="deadlines", help="When files are due.", rich_help_panel="Hotel")


Routine = Annotated[str | None, typer.Option(help="Such as missing_file_alert.")]
Message = Annotated[str | None, typer.Option(help="Without a routine or steps, what to ask.")]
Steps = Annotated[
    list[str] | None,
    typer.Option("--step", metavar="'TOOL [JSON]'", help="A tool to call. Repeat it for more."),
]
Lob = Annotated[str | None, typer.Option(help="The LOB that gets the message.")]
Cron = Annotated[str | None, typer.Option(help="Five fields, as in crontab.")]
Zone = Annotated[str | None, typer.Option(help="Or else the account's.")]
Event = Annotated[str | None, typer.Option(help="A type that `counterfoil events` lists.")]
Account = Annotated[str | None, typer.Option(help="Whom it runs as, if not you: a name or an id.")]
NotifyRole = Annotated[str | None, typer.Option(help="Who else gets its results.")]


def _show_tasks(*found: StandingTask) -> None:
    rows = (
        (
            task.id,
            task.name,
            _work_of(task),
            task.event or f"{task.cron} ({task.time_zone})",
            local(task.next_at) if task.active else "paused",
            (last := task.last_result) and f"{last.status} {local(last.started_at)}",
        )
        for task in found
    )
    table(("Id", "Name", "Does", "When", "Next", "Last"), rows)


def _work_of(task: StandingTask) -> str:
    message = f"{task.lob}: {task.message}" if task.lob else task.message
    return task.routine or ", ".join(step.tool for step in task.steps) or message


def _show_task(task: StandingTask) -> None:
    _show_tasks(task)
    for step in task.steps:
        say(f"Step: {step_line(step)}")
    if last := task.last_result:
        say(f"Last run: {last.run_id}\n{last.answer or ''}".strip())


def _given(steps: list[str] | None, **options: object) -> dict[str, object]:
    options["steps"] = [*map(read_step, steps)] if steps else None
    return {name: value for name, value in options.items() if value is not None}


@tasks.command()
def create(
    name: str,
    routine: Routine = None,
    message: Message = None,
    steps: Steps = None,
    lob: Lob = None,
    cron: Cron = None,
    time_zone: Zone = None,
    event: Event = None,
    account: Account = None,
    notify_role: NotifyRole = None,
    as_json: AsJson = False,
) -> None:
    """Make a task that runs at a cron time, or on an event."""
    does = _given(steps, name=name, routine=routine, message=message, lob=lob)
    when = {"cron": cron, "time_zone": time_zone, "event": event}
    runs_as = account and account_id(account)
    plan = checked(TaskPlan, **does, **when, account_id=runs_as, notify_role=notify_role)
    show(api().tasks.create(plan), as_json, _show_tasks)


@tasks.command()
def edit(
    task_id: UUID,
    name: str | None = None,
    routine: Routine = None,
    message: Message = None,
    steps: Steps = None,
    lob: Lob = None,
    cron: Cron = None,
    time_zone: Zone = None,
    event: Event = None,
    account: Account = None,
    notify_role: NotifyRole = None,
    as_json: AsJson = False,
) -> None:
    """Change what is given, and leave the rest. An empty value, as in --lob '', clears a field."""
    does = {"name": name, "routine": routine, "message": message, "lob": lob}
    when = {"cron": cron, "time_zone": time_zone, "event": event}
    runs_as = account and account_id(account)
    given = _given(steps, **does, **when, account_id=runs_as, notify_role=notify_role)
    changes = checked(TaskChanges, **{field: value or None for field, value in given.items()})
    show(api().tasks.edit(task_id, changes), as_json, _show_tasks)


@tasks.command("show")
def show_task(task_id: UUID, as_json: AsJson = False) -> None:
    """Show a task with its steps and its last result."""
    show(api().tasks.get(task_id), as_json, _show_task)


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
