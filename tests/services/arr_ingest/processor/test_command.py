import json
from datetime import date

import jsonschema
import pytest
from typer.testing import CliRunner

from arr_ingest.processor.command import app
from arr_ingest.processor.results import ProcessorResult
from tests.support.opera import export, row
from tests.tools.specs import REFERENCES

TWO_DAYS = export([row(), row(arrival=date(2026, 3, 6))])
NEEDS_A_PRICE = "channels: [{name: All, rate_codes: '*', require_price: true}]"


def process_daily(folder, xml, *options, rules=None):
    if xml is not None:
        (folder / "in.xml").write_bytes(xml)
    if rules:
        (folder / "rules.yaml").write_text(rules)
        options += (f"--rules={folder}/rules.yaml",)
    paths = [f"--xml={folder}/in.xml", f"--output-dir={folder}/out"]
    paths += [f"--result-json={folder}/r.json", f"--structured-result-json={folder}/s.json"]
    exit_code = CliRunner().invoke(app, [*paths, *options], catch_exceptions=False).exit_code
    result, structured = (json.loads((folder / name).read_text()) for name in ("r.json", "s.json"))
    for name, document in (("result", result), ("structured-result", structured)):
        jsonschema.validate(document, json.loads((REFERENCES / f"{name}.schema.json").read_text()))
    assert ProcessorResult(**result).contract_violation(exit_code, folder / "out") is None
    assert str(folder) not in json.dumps([result, structured])
    return exit_code, result, structured


def test_success_names_its_outputs_and_no_guest(tmp_path):
    exit_code, result, structured = process_daily(tmp_path, TWO_DAYS, "--business-date=2026-03-06")

    assert (exit_code, result["status"]) == (0, "success")
    assert result["outputs"] == {"daily_report": "3.6.xlsx", "structured_result": "s.json"}
    assert (structured["activation_eligible"], structured["business_date"]) == (True, "2026-03-06")
    assert [record["price"] for record in structured["records"]] == ["100.00"]
    assert "Guest" not in json.dumps(structured)


@pytest.mark.parametrize(
    ("xml", "rules", "exit_code", "code"),
    [
        (TWO_DAYS, None, 2, "several_days"),
        (b"<RES_DETAIL>", None, 2, "broken_xml"),
        (None, None, 2, "unreadable_file"),
        (export([row()]), "chanels: []", 2, "invalid_rules"),
        (export([row()]), NEEDS_A_PRICE, 3, "unpriced_row"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_has_its_exit_code_and_no_daily_report(tmp_path, xml, rules, exit_code, code):
    exited, result, structured = process_daily(tmp_path, xml, rules=rules)

    assert (exited, result["status"], result["error"]["code"]) == (exit_code, "failed", code)
    assert not structured["activation_eligible"]
    assert [path.name for path in (tmp_path / "out").glob("*.xlsx")] == ["exceptions.xlsx"]


@pytest.mark.parametrize(
    ("exit_code", "report", "expected"),
    [(3, "3.5.xlsx", "contradicts"), (0, "gone.xlsx", "missing"), (0, "../in.xml", "outside")],
)
def test_a_result_that_breaks_the_contract_is_found_out(tmp_path, exit_code, report, expected):
    _, result, _ = process_daily(tmp_path, export([row()]))
    result["outputs"]["daily_report"] = report
    assert expected in ProcessorResult(**result).contract_violation(exit_code, tmp_path / "out")
