"""Follows docs/first-skill.md, beside a Counterfoil that is installed from its wheel."""

import json
import os
import re
import shlex
import subprocess
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt

from counterfoil.authoring import translations
from counterfoil.stack import control
from tests.support.routing import encoder_folder
from tests.support.stack import HURRIED, Stack
from tests.support.waiting import eventually
from tests.support.webhooks import Receiver
from tests.support.wheel import CHECKOUT, install_wheel

pytestmark = [pytest.mark.long, pytest.mark.timeout(900)]

PAGE = CHECKOUT / "docs/first-skill.md"
EXAMPLE = CHECKOUT / "examples/vendor_invoices"
OFFLINE = {
    "PIP_NO_INDEX": "1",
    "PIP_NO_BUILD_ISOLATION": "0",  # which is how pip spells "on"
    "PYTEST_ADDOPTS": "-p no:schemathesis -p no:slipcover",
}
STOP_AT_A_FAILURE = "set -uo pipefail; trap '[ $? = 3 ] || exit 1' ERR\n"


def as_script(page):
    """Its commands. A block that names a file replaces that file, or goes on from the last."""
    script, begun = STOP_AT_A_FAILURE, set()
    for block in MarkdownIt().parse(page.read_text("utf-8")):
        match block.info.split():
            case ["sh"]:
                script += block.content
            case [_, file] if file in begun:
                script += f"printf '\\n\\n%s' {shlex.quote(block.content)} >> {file}\n"
            case [_, file]:
                script += f"printf %s {shlex.quote(block.content)} > {file}\n"
                begun.add(file)
    return script


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first-skill")
    python = install_wheel(folder)
    encoder_folder()
    path = f"{python.parent}:{os.environ['PATH']}"
    stack = Stack(folder / "home", HURRIED | {"PORT": 0}, python, PATH=path, **OFFLINE)
    with Receiver() as receiver:
        try:
            done = subprocess.run(
                ["bash", "-c", as_script(PAGE)],
                cwd=folder,
                env=stack.environment | {"RECEIVER": receiver.url},
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, done.stdout + done.stderr
            receiver.webhook = SimpleNamespace(secret=re.search(r"whsec_\S+", done.stdout)[0])
            yield SimpleNamespace(
                folder=folder, python=python, stack=stack, receiver=receiver, printed=done.stdout
            )
        finally:
            control.stop(stack.home)


def sources(project):
    files = [project / "pyproject.toml", *project.glob("[tv]*/**/*.py")]
    chinese = translations.read(project / "vendor_invoices/locale/zh.po")
    messages = {message.id: message.string for message in chinese if message.id}
    return {file.relative_to(project): file.read_text() for file in files}, messages


def test_the_page_writes_the_example(followed):
    assert sources(followed.folder / "vendor_invoices") == sources(EXAMPLE)


def test_an_invoice_goes_from_the_chat_to_the_webhook(followed):
    stack = followed.stack
    [event] = eventually(followed.receiver.taken)

    assert event["type"] == "invoice.approved"
    assert event["data"] == {"invoice_no": "INV-1001", "amount": "1280.50", "currency": "CNY"}
    assert stack.sql("orchestrator", "SELECT approved_by FROM vendor_invoices") == [("approver",)]
    assert re.search(r"vendor_invoices .* running", followed.printed)
    assert re.search(r"发票号码.*供应商.*金额", followed.printed)
    eventually(
        lambda: "Approved for payment: INV-1001." in stack.run("tasks", "list", "--json").stdout
    )


def test_its_rows_and_its_roles_holders_outlast_its_removal_and_a_restore(followed):
    folder, python = followed.folder, followed.python
    followed.stack.run("backup", folder / "backup")
    followed.stack.run("down")
    subprocess.run([python, "-m", "pip", "uninstall", "-qy", "vendor_invoices"], check=True)
    restored = Stack(folder / "restored", python=python)
    restored.run("restore", folder / "backup")

    with restored:
        checks = json.loads(restored.run("doctor", "--json", check=False).stdout)
        accounts = restored.admin.client.accounts
        [role] = (each for each in accounts.roles() if each.name == "accounts_payable")
        changed = accounts.change(role.holders.first[0].id, roles=[role.name, "qa"])

        assert [check for check in checks if check["verdict"] == "problem"] == []
        assert (role.source, changed.name, role.name in changed.roles) == (
            "left_over",
            "clerk",
            True,
        )
        assert restored.sql("orchestrator", "SELECT vendor FROM vendor_invoices") == [
            ("Paper mill",)
        ]
        assert restored.sql("orchestrator", "TABLE skill_vendor_invoices_version") == [("0001",)]
