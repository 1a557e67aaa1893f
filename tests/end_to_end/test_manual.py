"""The README and the pages under docs/ say what is so."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from arr_ingest.processor.rules_yaml import parse_rules
from counterfoil.cli.campaign_file import read_campaign
from counterfoil.cli.main import app
from counterfoil_runtime.discovery import installed_services
from counterfoil_runtime.service import load_service
from counterfoil_runtime.settings import Settings

CHECKOUT = Path(__file__).parents[2]
DOCS, SAMPLES = CHECKOUT / "docs", Path("libs/counterfoil/samples")
PAGES = [CHECKOUT / "README.md", *sorted(DOCS.glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    tokens = MarkdownIt().parse(page.read_text("utf-8"))
    return [token.content for token in tokens if token.info == language]


@pytest.mark.long
def test_the_quickstart_and_then_the_clients_example_run_as_they_stand(stack, tmp_path):
    _installing, *steps, _stopping = blocks(DOCS / "quickstart.md", "sh")
    [example] = blocks(DOCS / "api.md", "python")
    shutil.copytree(CHECKOUT / SAMPLES, tmp_path / SAMPLES)
    shutil.copy(CHECKOUT / SAMPLES / "arrivals.xml", tmp_path)
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def run(*argv):
        return subprocess.check_output(argv, cwd=tmp_path, env=stack.environment | path, text=True)

    printed = run("bash", "-euo", "pipefail", "-c", "".join(steps))

    assert (tmp_path / "SAMPLE-2026-3.5.xlsx").exists()
    for shown in ("ARR 697.68 CNY", "平均房价 759.33 CNY", "CNY 842.00", "/console/sign-in#"):
        assert shown in printed
    assert "697.68" in run("python", "-c", example)


def test_the_example_files_are_accepted(tmp_path):
    [rules], [campaign] = (blocks(DOCS / name, "yaml") for name in ("hotel-rules.md", "patrol.md"))
    (file := tmp_path / "campaign.yaml").write_text(campaign, "utf-8")

    assert len(parse_rules(rules).channels) == 3
    assert len(read_campaign(file).exploration_seeds.goals) == 2


def unknown_words(line):
    """The commands and options in a command line that the program does not have."""
    command, words = get_command(app), shlex.split(line.partition(" -- ")[0], comments=True)
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        if not (command := command.commands.get(name := words.pop(0))):
            return [name]
    options = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    return [word for word in words if re.fullmatch(r"--?[a-z-]+", word) and word not in options]


@each_page
def test_its_commands_and_their_options_exist(page):
    typed = r"(?:^|\| |--rm )(?:counterfoil|cli) ([^|>\n]+)"
    script = "".join(blocks(page, "sh")).replace("\\\n", "")
    lines = re.findall(typed, script, re.MULTILINE)
    lines += re.findall(r"`counterfoil ([^`]+)`", page.read_text("utf-8"))

    assert [word for line in lines for word in unknown_words(re.sub(r"[][]", "", line))] == []


@each_page
def test_its_links_lead_somewhere(page):
    for file, _, anchor in re.findall(r"\]\((?!http)([^)#]*)(#([^)]+))?\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], file


def test_every_setting_is_in_the_manual():
    for service in installed_services():
        load_service(service)
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    names = {name.upper() for kind in Settings.__subclasses__() for name in kind.model_fields}

    assert [name for name in names if not re.search(rf"(`|COUNTERFOIL_){name}", manual)] == []
