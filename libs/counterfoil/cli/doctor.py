import typer

from counterfoil.cli.output import AsJson, say, show
from counterfoil.home import Home

app = typer.Typer(rich_help_panel="Run")

_STYLES = {"ok": None, "warning": "yellow", "problem": "red"}


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check the settings, the machine and the services. Exits with 1 if it finds a problem."""
    from counterfoil.doctor import examine

    findings = list(examine(Home.find()))

    def for_people(_: object) -> None:
        for found in findings:
            say(f"{found.verdict:<9}{found.check:<14}{found.detail}", _STYLES[found.verdict])

    show(findings, as_json, for_people)
    if any(found.verdict == "problem" for found in findings):
        raise typer.Exit(1)
