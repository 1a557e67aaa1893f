"""Commands for a line of business: its cards, its SOP and its versions."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, ExistingFile, say, show, table
from counterfoil.cli.routing_files import read_cards, read_cases, read_sop_file
from counterfoil.home import Home
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_contracts.supervisor_router.lobs import Activation, LobVersion, LobWithSop
from counterfoil_contracts.supervisor_router.sops import SopWarning
from counterfoil_contracts.supervisor_router.trials import Calibrated, DryRun, Scores

app = typer.Typer()
lobs = typer.Typer(no_args_is_help=True)
app.add_typer(lobs, name="lob", help="A line of business.", rich_help_panel="Routing")

_EXAMPLES = Path(__file__).parents[1] / "samples" / "routing"
_SHARES = ("accuracy", "in_scope", "out_of_scope_recall", "switches", "clarified")

Replaces = Annotated[int | None, typer.Option(help="Refuse unless this version is the live one.")]


@lobs.command()
def examples() -> None:
    """Copy the example LOBs DC and ATA into the home, where the router finds them."""
    home = Home.find().folder("skills").parent
    files = sorted(file.relative_to(_EXAMPLES) for file in _EXAMPLES.rglob("*.*"))
    if taken := [file for file in files if (home / file).exists()]:
        raise InvalidRequest(
            Text.verbatim(f"{home / taken[0]} exists. The examples are in {_EXAMPLES}.")
        )
    for file in reversed(files):  # the configuration last, once its SOPs are there
        (home / file).parent.mkdir(exist_ok=True)
        say(f"Wrote {shutil.copyfile(_EXAMPLES / file, home / file)}")


@lobs.command()
def put(
    lob: str,
    agents: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Cards, as JSON or YAML.")
    ] = None,
    sop: Annotated[Path | None, typer.Option(exists=True, dir_okay=False)] = None,
    scope_threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="With --agents. See `lob threshold`.")
    ] = None,
    replaces: Replaces = None,
    as_json: AsJson = False,
) -> None:
    """Put a LOB's cards, its SOP or both live."""
    if scope_threshold is not None and not agents:
        raise typer.BadParameter("Give --agents too, or use `lob threshold`.")
    text = read_sop_file(sop) if sop else None
    if agents:
        cards, strict = read_cards(agents), True
        with suppress(NotFound):
            live = api().routing.lob(lob)
            strict = live.validate_format
            if text is None:  # the SOP is sent back, so it must still be the live one
                text = live.sop.raw_content if live.sop else None
                replaces = live.version_no if replaces is None else replaces
        active = api().routing.put_lob(
            lob,
            cards,
            text,
            validate_format=strict,
            scope_threshold=scope_threshold,
            replaces=replaces,
        )
    elif text is not None:
        active = api().routing.put_sop(lob, text, replaces=replaces)
    else:
        raise typer.BadParameter("Give --agents, --sop or both.")
    show(active, as_json, show_activation)


@lobs.command()
def threshold(
    lob: str,
    value: Annotated[
        float | None, typer.Argument(min=0, max=1, help="Higher refuses more.")
    ] = None,
    clear: Annotated[
        bool, typer.Option("--clear", help="Return to the calibration's, or else to the default.")
    ] = False,
    replaces: Replaces = None,
    as_json: AsJson = False,
) -> None:
    """Set the confidence below which a message is out of scope."""
    if clear == (value is not None):
        raise typer.BadParameter("Give a value or --clear. `lob show` gives the one in force.")
    show(api().routing.put_scope_threshold(lob, value, replaces=replaces), as_json, show_activation)


@lobs.command("list")
def list_lobs(as_json: AsJson = False) -> None:
    """List the LOBs, each with its version in force."""
    show(list(api().routing.lobs()), as_json, show_versions)


@lobs.command("show")
def show_lob(lob: str, version_no: int | None = None, as_json: AsJson = False) -> None:
    """Show a LOB's agents, warnings and problems."""
    show(api().routing.lob(lob, version_no=version_no), as_json, _show_lob)


@lobs.command()
def versions(lob: str, as_json: AsJson = False) -> None:
    """List a LOB's versions, the newest first."""
    show(list(api().routing.versions(lob)), as_json, show_versions)


@lobs.command()
def restore(lob: str, version_no: int, replaces: Replaces = None, as_json: AsJson = False) -> None:
    """Put an earlier version live again. Corrections stay."""
    show(api().routing.restore(lob, version_no, replaces=replaces), as_json, show_activation)


@lobs.command()
def dry_run(lob: str, sop: ExistingFile, recent: int = 200, as_json: AsJson = False) -> None:
    """Show which recent decisions an SOP would change."""
    show(api().routing.dry_run(lob, read_sop_file(sop), recent=recent), as_json, _show_dry_run)


@lobs.command()
def evaluate(
    lob: str,
    cases: ExistingFile,
    at_least: Annotated[
        float, typer.Option(min=0, max=100, help="Exit with 1 below this accuracy, in percent.")
    ] = 0,
    as_json: AsJson = False,
) -> None:
    """Score a LOB on a JSON Lines file of {query, history, agent}, and list its confusions."""
    scores = api().routing.evaluate(lob, read_cases(cases))
    show(scores, as_json, lambda _: _show_scores({"Score": scores}))
    if round(100 * scores.accuracy, 2) < at_least:
        raise typer.Exit(1)


@lobs.command()
def calibrate(
    lob: str,
    cases: ExistingFile,
    learn: Annotated[bool, typer.Option(help="Keep the cases as further examples.")] = True,
    as_json: AsJson = False,
) -> None:
    """Fit a LOB to a file of cases, and put that live."""
    show(api().routing.calibrate(lob, read_cases(cases), learn=learn), as_json, _show_gain)


def show_activation(active: Activation) -> None:
    say(f"{active.lob} is at version {active.version_no}. SOP: {active.sop_hash or 'none'}")
    show_warnings(active.warnings)


def show_warnings(warnings: Iterable[SopWarning]) -> None:
    for warning in warnings:
        say(f"Line {warning.line}: {warning.detail}" if warning.line else warning.detail, "yellow")


def show_versions(found: list[LobVersion]) -> None:
    table(
        ("LOB", "Version", "From", "At (UTC)", "SOP"),
        ((v.lob, v.version_no, v.origin, f"{v.created_at:%F %T}", v.sop_hash) for v in found),
    )


def _show_lob(lob: LobWithSop) -> None:
    calibrated = ", calibrated" if lob.calibrated else ""
    say(f"{lob.lob}, version {lob.version_no}{calibrated}. SOP: {lob.sop_hash or 'none'}", "bold")
    say(f"Scope threshold: {lob.threshold_in_force:g} ({lob.threshold_origin.replace('_', ' ')})")
    table(
        ("Agent", "Examples", "Description", "URL"),
        ((card.name, len(card.examples), card.description, card.url) for card in lob.agents),
    )
    show_warnings(lob.warnings)
    for problem in lob.problems:
        say(f"{problem.source} was not applied. {problem.detail}", "red")
    if lob.degraded and not lob.problems:
        say("Degraded: the encoder is missing, so wording alone decides.", "yellow")


def _show_dry_run(run: DryRun) -> None:
    say(f"{len(run.changes)} of {run.replayed} recent decisions would change.")
    if run.changes:
        rows = ((change.query, change.before, change.after, change.line) for change in run.changes)
        table(("Message", "Now", "Then", "By line"), rows)
    show_warnings(run.warnings)


def _show_gain(done: Calibrated) -> None:
    _show_scores({"Before": done.before, "After (cross-validated)": done.after})
    show_activation(done)


def _show_scores(columns: dict[str, Scores]) -> None:
    *_, last = columns.values()
    shares = {name: [getattr(scores, name) for scores in columns.values()] for name in _SHARES}
    table(
        (f"{last.cases} cases", *columns),
        (
            (name.replace("_", " "), *(f"{share:.1%}" for share in row))
            for name, row in shares.items()
            if None not in row
        ),
    )
    if last.confusions:
        say()
        rows = ((c.expected, c.got, c.count, c.example) for c in last.confusions)
        table(("Expected", "Got", "Times", "For example"), rows)
    if last.degraded:
        say("Degraded: these scores are without the encoder.", "yellow")
