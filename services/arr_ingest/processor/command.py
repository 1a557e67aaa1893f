"""`counterfoil-process-daily`: the processor by itself, with no servers."""

import shutil
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from arr_ingest.processor.errors import FailureStage, Unprocessable
from arr_ingest.processor.exception_workbook import EXCEPTIONS_NAME, write_exceptions
from arr_ingest.processor.process import ProcessedExport, process
from arr_ingest.processor.request import ProcessRequest
from arr_ingest.processor.results import Output, ProcessorResult, ResultHeader, StructuredResult
from arr_ingest.processor.rules_yaml import default_rules, parse_rules
from counterfoil_contracts.arr_ingest.rule_sets import DEFAULT_PROPERTY, InvalidRules, rules_text
from counterfoil_contracts.i18n import Text

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def process_daily(
    context: typer.Context,
    xml: Annotated[Path, typer.Option(help='OPERA\'s "Arrivals: Detailed", as XML or text.')],
    output_dir: Annotated[Path, typer.Option(file_okay=False, help="Where the workbook goes.")],
    result_json: Annotated[Path, typer.Option(dir_okay=False)],
    structured_result_json: Annotated[Path, typer.Option(dir_okay=False)],
    rules: Annotated[
        Path | None, typer.Option(help="Unless given, those inside the skill, or the default.")
    ] = None,
    business_date: Annotated[
        date | None,
        typer.Option(
            parser=date.fromisoformat, metavar="YYYY-MM-DD", help="For a file of several."
        ),
    ] = None,
    property: Annotated[str | None, typer.Option(help="For a file of several, or no rows.")] = None,
) -> None:
    """Process one day. Exits with 2 for unreadable input, 3 for a rule, 4 for the validator."""
    for folder in (output_dir, result_json.parent, structured_result_json.parent):
        folder.mkdir(parents=True, exist_ok=True)
    rule_set_sha256 = None
    try:
        property = property.strip().upper() if property else None
        if context.obj and not rules:
            property, rules = _bundled_rules(context.obj, property)
        rule_set = parse_rules(rules_text(rules.read_bytes()) if rules else default_rules())
        rule_set_sha256 = rule_set.sha256()
        by_property = {DEFAULT_PROPERTY: rule_set}
        processed = process(
            ProcessRequest(xml, output_dir, by_property, property, business_date, one_day=True)
        )
    except InvalidRules as error:
        processed = _failed_before_start(output_dir, error.code, error.detail)
    except OSError as error:
        name = Path(error.filename or xml).name
        detail = Text("Can't open {name}: {cause}.", name=name, cause=error.strerror)
        processed = _failed_before_start(output_dir, "unreadable_file", detail)

    structured = StructuredResult.of(processed, rule_set_sha256)
    structured_result_json.write_text(structured.model_dump_json(), encoding="utf-8")
    if not structured_result_json.parent.samefile(output_dir):
        shutil.copy(structured_result_json, output_dir)
    outputs: dict[Output, str] = {"structured_result": structured_result_json.name}
    if processed.failure:
        outputs["exception_report"] = EXCEPTIONS_NAME
    else:
        outputs["daily_report"] = processed.days[0].workbook.name
    header = {name: getattr(structured, name) for name in ResultHeader.model_fields}
    result = ProcessorResult(**header, outputs=outputs)
    result_json.write_text(result.model_dump_json(indent=2), encoding="utf-8")
    if processed.failure:
        typer.echo(processed.failure.detail, err=True)
        raise typer.Exit(processed.failure.stage)


def _bundled_rules(assets: Path, property: str | None) -> tuple[str | None, Path]:
    """A property's rules are never applied to another's rows."""
    owner = (assets / "property.txt").read_text(encoding="utf-8")
    if owner == DEFAULT_PROPERTY:
        return property, assets / "rules.yaml"
    if property not in (None, owner):
        raise InvalidRules(
            Text(
                "The rules inside this skill are those of {owner}. "
                "For {property}, give its rule set with --rules.",
                owner=owner,
                property=property,
            )
        )
    return owner, assets / "rules.yaml"


def _failed_before_start(folder: Path, code: str, detail: Text) -> ProcessedExport:
    failure = Unprocessable(FailureStage.INPUT, code, detail)
    write_exceptions(folder / EXCEPTIONS_NAME, failure)
    return ProcessedExport(None, [], [], failure)


def main(assets: Path | None = None) -> None:
    """`assets` is where an exported skill has its rules, if it has any."""
    app(prog_name="counterfoil-process-daily", obj=assets if assets and assets.exists() else None)


if __name__ == "__main__":
    main()
