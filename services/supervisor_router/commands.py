"""`counterfoil check-sop`, which needs no running installation."""

from pathlib import Path
from typing import Annotated

import typer

from counterfoil.cli.output import AsJson, ExistingFile, say, show
from counterfoil.cli.routing_files import read_cards, read_sop_file
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.supervisor_router.lobs import Card
from counterfoil_contracts.supervisor_router.sops import SopWarning

app = typer.Typer(rich_help_panel="Routing")


@app.command()
def check_sop(
    sop: ExistingFile,
    agents: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Cards, as JSON or YAML.")
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A router.yaml that names this SOP."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on warnings too, except needs_model.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check an SOP and replay its examples, offline. Exits with 1 if it would be refused."""
    # Imported here because every command loads this module, and these bring numpy.
    from supervisor_router.definition import Definition
    from supervisor_router.engine.builder import fit, targets
    from supervisor_router.sop.parser import read_sop
    from supervisor_router.sop.review import review

    text = read_sop_file(sop)
    cards, validate_format = _as_configured(config, sop) if config else (None, True)
    outline = read_sop(text, strict=validate_format)
    cards = read_cards(agents) if agents else cards
    if cards is None:  # assume that every agent that an example names exists
        named = targets(example.agent[:100] for example in outline.examples)
        cards = tuple(Card(name=name) for key, name in named.items() if key not in targets(()))
    definition = Definition(agents=cards, sop=text)
    warnings = review(definition, fit(definition, encode=None), has_model=False)

    report = {"sop_hash": definition.sop_hash(), "examples": outline.examples, "warnings": warnings}
    show(report, as_json, lambda _: _show(sop, len(outline.examples), warnings))
    if strict and any(warning.code != "needs_model" for warning in warnings):
        raise typer.Exit(1)


def _as_configured(config: Path, sop: Path) -> tuple[tuple[Card, ...] | None, bool]:
    """The cards of the LOB that has this SOP, and its `validate_format`."""
    from supervisor_router.sources.config import read_config

    for entry in read_config(config.read_bytes(), config.parent).values():
        if entry.source and Path(entry.source.url).resolve() == sop.resolve():
            return entry.agents, entry.validate_format
    raise InvalidRequest(Text.verbatim(f"No LOB in {config} has {sop} for its SOP."))


def _show(sop: Path, examples: int, warnings: tuple[SopWarning, ...]) -> None:
    for warning in warnings:
        say(f"{sop}:{warning.line or 1}: {warning.code}: {warning.detail}", "yellow")
    say(f"Examples: {examples}. Warnings: {len(warnings)}.")
