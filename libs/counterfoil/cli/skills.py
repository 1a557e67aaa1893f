"""Commands for skills. Those for an author import their work late, since that takes seconds."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points
from importlib.resources import as_file, files
from pathlib import Path
from typing import Annotated

import typer
from pydantic import TypeAdapter

from counterfoil.cli.connection import api
from counterfoil.cli.output import AsJson, fail, say, show, table
from counterfoil_contracts.arr_ingest.rule_sets import RulesProperty

app = typer.Typer()
skills = typer.Typer(no_args_is_help=True)
app.add_typer(
    skills, name="skills", help="Write, list and export skills.", rich_help_panel="Agents"
)

Project = Annotated[
    Path, typer.Option(exists=True, file_okay=False, help="The folder with its pyproject.toml.")
]


@contextmanager
def _explained() -> Iterator[None]:
    from counterfoil.authoring.project import AuthoringError

    try:
        yield
    except AuthoringError as error:
        fail(error)


@skills.command()
def new(
    name: Annotated[str, typer.Argument(help="Such as vendor_invoices.")],
    folder: Annotated[Path, typer.Option("--in", help="Where to make its folder.")] = Path(),
) -> None:
    """Write a package with one tool, its Chinese and its tests."""
    from counterfoil.authoring.scaffold import write_package

    with _explained():
        for file in write_package(name, folder):
            say(f"Wrote {file}")
    say("Run pytest in its folder. Install it beside Counterfoil with pip, and restart.")


@skills.command("list")
def list_skills(as_json: AsJson = False) -> None:
    """List the skills, and say why any has failed to load."""
    from counterfoil.authoring import listing

    found = list(listing.list_skills())
    rows = ((s.name, s.source, s.state, len(s.tools), " ".join(s.roles), s.detail) for s in found)
    show(found, as_json, lambda _: table(("Skill", "From", "State", "Tools", "Roles", ""), rows))


@skills.command()
def migration(
    title: Annotated[str, typer.Argument(help='What it does, such as "add the due date".')],
    project: Project = Path(),
) -> None:
    """Write the migration that leads to the tables that the skill declares."""
    from counterfoil.authoring.migrations import write_migration
    from counterfoil.authoring.project import SkillSource

    with _explained():
        for skill in (source.load() for source in SkillSource.all_in(project)):
            if (history := skill.migration_history()) is None:
                say(f"{skill.name} declares no `tables`.")
            elif file := write_migration(history, title):
                say(f"Wrote {file}")
                say("Read it: a renamed column shows as dropped and added, and no data is moved.")
            else:
                say(f"The migrations of {skill.name} already lead to its tables.")


@skills.command()
def translations(
    project: Project = Path(),
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 if any is missing.")] = False,
) -> None:
    """Add the skill's messages and labels to its zh.po, and list those that lack Chinese."""
    from counterfoil.authoring.project import SkillSource
    from counterfoil.authoring.translations import update_skill

    faults = []
    with _explained():
        for source in SkillSource.all_in(project):
            faults += update_skill(source.load(), source.folder)
            say(f"Updated {source.folder / 'locale/zh.po'}")
    for fault in faults:
        say(fault, "yellow")
    if check and faults:
        raise typer.Exit(1)


@skills.command()
def export(
    folder: Annotated[Path, typer.Argument(file_okay=False)] = Path("skills"),
    property: Annotated[
        str | None, typer.Option(help="Put the rules now in force for this hotel inside.")
    ] = None,
) -> None:
    """Write the skills for outside agents, with their schemas and prompts, into a folder."""
    rules = api().arr.rules(property) if property else None
    owner = TypeAdapter(RulesProperty).validate_python(property) if property else None
    unwanted = shutil.ignore_patterns("__init__.py", "__pycache__")
    for skill in entry_points(group="counterfoil.agent_skills"):
        with as_file(files(skill.value)) as source:
            shutil.copytree(source, folder, ignore=unwanted, dirs_exist_ok=True)
        if bundle := getattr(skill.load(), "bundle", None):
            bundle(folder / skill.name, owner, rules and rules.text)
        say(f"Wrote {folder / skill.name}")
    if rules:
        say(f"The rules inside are version {rules.version_no} of {rules.property}.")
        say("Export again when they change, or when Counterfoil is upgraded.")
    else:
        say("No hotel's rules are inside. Add --property, or run the script with --rules.")
