"""Commands for a day's versions and a property's rules."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated
from uuid import UUID

import typer

from counterfoil.cli.arr import Date, Seconds, report_job
from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, ExistingFile, errors, local, say, show, table
from counterfoil.cli.reprocessing import follow
from counterfoil_contracts.arr_ingest.days import Figures
from counterfoil_contracts.arr_ingest.reprocessing import DayRules, PeriodTrial
from counterfoil_contracts.arr_ingest.rule_sets import RuleSetName, RuleWarning
from counterfoil_contracts.arr_ingest.versions import (
    Comparison,
    DayVersion,
    FiguresChange,
    RowChange,
    RowState,
    Trial,
)

app = typer.Typer(rich_help_panel="Hotel")
versions = typer.Typer(no_args_is_help=True)
rules = typer.Typer(no_args_is_help=True)
app.add_typer(versions, name="versions", help="A day's versions.", rich_help_panel="Hotel")
app.add_typer(rules, name="rules", help="A property's rule set.", rich_help_panel="Hotel")

Last = Annotated[
    date | None, typer.Argument(parser=date.fromisoformat, help="The last day, for a range.")
]


@versions.command("list")
def list_versions(property: str, business_date: Date, as_json: AsJson = False) -> None:
    """List a day's versions, the newest first."""
    show(list(api().arr.versions(property, business_date)), as_json, _show_versions)


@versions.command()
def compare(
    property: str,
    business_date: Date,
    before: int,
    after: Annotated[int | None, typer.Argument(help="The current one, unless given.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what differs between two versions."""
    show(api().arr.compare(property, business_date, before, after), as_json, _show_changes)


@versions.command()
def restore(property: str, business_date: Date, version_no: int, as_json: AsJson = False) -> None:
    """Make a version the current one."""
    restored = api().arr.restore(property, business_date, version_no)
    show(restored, as_json, lambda _: _show_versions([restored]))


@versions.command()
def reprocess(
    property: str,
    business_date: Date,
    last: Last = None,
    version_no: int | None = None,
    wait: Seconds = 120,
    as_json: AsJson = False,
) -> None:
    """Process a day or a range again under the rules now in force, each day from its source.

    Exits with 1 if a day fails, and with 3 if the wait ends first.
    """
    if last is None:
        job = api().arr.reprocess(property, business_date, version_no=version_no, wait=wait)
        return report_job(api(), job, as_json, wait)
    if version_no is not None:
        raise typer.BadParameter("it is for one day, not a range", param_hint="--version-no")
    started = api().reprocessing.start(property, business_date, last, wait=0)
    return follow(api(), started, as_json, wait)


@versions.command()
def progress(reprocessing_id: UUID, wait: Seconds = 120, as_json: AsJson = False) -> None:
    """Follow a range that is being processed again."""
    follow(api(), api().reprocessing.get(reprocessing_id), as_json, wait)


@app.command()
def erase(
    property: str,
    business_date: Date,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask.")] = False,
    as_json: AsJson = False,
) -> None:
    """Erase a day for good: its versions, its rows in stored exports, and files made from it."""
    if not yes:
        typer.confirm(
            f"Erase {property} {business_date}? It can't be undone.", abort=True, err=True
        )
    show(api().arr.erase(property, business_date), as_json, lambda _: say("Erased."))


@rules.command("put")
def put_rules(property: str, file: ExistingFile, as_json: AsJson = False) -> None:
    """Put a rule set live. The property `default` serves all that have none."""
    live = api().arr.put_rules(property, file.read_bytes())
    show(live, as_json, lambda _: say(f"Version {live.version_no} is live: {live.rule_set_sha256}"))
    _warn(live.warnings)


@rules.command("try")
def try_rules(
    property: str,
    file: ExistingFile,
    business_date: Date,
    last: Last = None,
    as_json: AsJson = False,
) -> None:
    """Show what a rule set would change on a day or a range. Exits with 1 if a day would fail."""
    if last:
        period = api().reprocessing.try_rules(property, file.read_bytes(), business_date, last)
        show(period, as_json, _show_period_trial)
        warnings, fails = period.warnings, bool(period.failing_days)
    else:
        trial = api().arr.try_rules(property, file.read_bytes(), business_date)
        show(trial, as_json, _show_trial)
        warnings, fails = trial.warnings, bool(trial.error)
    _warn(warnings)
    if fails:
        raise typer.Exit(1)


@rules.command("days")
def day_rules(property: str, first: Date, last: Date, as_json: AsJson = False) -> None:
    """Show which rules each day is under."""
    show(api().reprocessing.day_rules(property, first, last), as_json, _show_day_rules)


@rules.command("show")
def show_rules(property: str, version_no: int | None = None, as_json: AsJson = False) -> None:
    """Print the rule set that is in force for a property."""
    found = api().arr.rules(property, version_no=version_no)
    show(found, as_json, lambda _: print(found.text, end=""))


def _show_versions(found: list[DayVersion]) -> None:
    table(
        ("Version", "", "Committed", "Rows", "Net revenue (estimate)", "Rules"),
        (
            (
                v.version_no,
                "current" if v.current else "",
                local(v.committed_at),
                v.record_count,
                ", ".join(f"{total.revenue:,} {total.currency}" for total in v.totals),
                f"{_name(v.rules)} {v.rule_set_sha256[:12]}",
            )
            for v in found
        ),
    )


def _name(rules: RuleSetName) -> str:
    return f"{rules.property} v{rules.version_no}"


def _show_day_rules(found: DayRules) -> None:
    say(f"In force: {_name(found.in_force)}, with processor {found.processor_version}")
    table(
        ("Day", "Rules", "Processor", ""),
        (
            (d.business_date, _name(d.rules), d.processor_version, "outdated" * d.outdated)
            for d in found.days
        ),
    )


def _warn(warnings: Iterable[RuleWarning]) -> None:
    for warning in warnings:
        errors.print(f"Line {warning.line}: {warning.detail}", style="yellow")


def _show_period_trial(trial: PeriodTrial) -> None:
    say(f"Tried on {trial.day_count} day(s); nothing was stored.")
    for day in trial.failing_days:
        errors.print(f"{day.business_date} would fail. {day.error.detail}", style="red")
    if trial.figures:
        _show_figures(trial.figures)
    elif not trial.failing_days:
        say("No figure differs.")


def _show_figures(changes: Iterable[FiguresChange]) -> None:
    rows = ((c.channel or "Total", _line(c.before), _line(c.after)) for c in changes)
    table(("Channel", "Before", "After"), rows)
    say("Revenue and ARR are net estimates.", "dim")


def _show_trial(trial: Trial) -> None:
    if trial.error:
        errors.print(trial.error.detail, style="red")
    if trial.changes:
        say(f"Against version {trial.against_version_no}; nothing was stored.")
        _show_changes(trial.changes)


def _show_changes(changes: Comparison) -> None:
    if not changes.figures and not changes.rows:
        return say("No figure and no row differs.")
    _show_figures(changes.figures)
    say(f"\n{changes.row_count} row(s) differ.")
    rows = ((c.confirmation_no, _row(c.before), _row(c.after), _fields(c)) for c in changes.rows)
    return table(("Confirmation", "Before", "After", "What differs"), rows)


def _fields(change: RowChange) -> str:
    def differs(name: str) -> str:
        label = name.replace("_", " ")
        if name not in RowState.model_fields:
            return label
        values = (getattr(row, name) for row in (change.before, change.after))
        was, now = ("; ".join(v) if isinstance(v, tuple) else v for v in values)
        return f"{label} {was} → {now}"

    return "\n".join(map(differs, change.fields))


def _line(f: Figures | None) -> str | None:
    return f"{f.rooms} rooms, {f.revenue:,} {f.currency}, ARR {f.arr}" if f else None


def _row(row: RowState | None) -> str | None:
    if row is None or row.price is None:
        return row.outcome if row else None
    return f"{row.channel}: {row.room_nights} room night(s) for {row.revenue:,}"
