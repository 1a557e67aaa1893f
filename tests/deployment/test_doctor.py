import json

import pytest

from counterfoil.stack.ports import reserve
from tests.support.stack import Stack

pytestmark = pytest.mark.long


def examined(stack):
    done = stack.run("doctor", "--json", check=False)
    assert "hunter2" not in done.stdout + done.stderr
    return done.returncode, [(f["verdict"], f["detail"]) for f in json.loads(done.stdout)]


def test_it_names_each_mistake_in_the_settings_and_quotes_no_secret(tmp_path):
    stopped = Stack(tmp_path, {})
    closed = reserve(stopped.home, "closed")
    settings = tmp_path / "settings.env"
    settings.write_text(
        "COUNTERFOIL_LEASE_SECOND=3\n"
        "COUNTERFOIL_SECRETS__CRM=hunter2\n"
        "COUNTERFOIL_TIME_ZONE=Asia/Peking\n"
        "COUNTERFOIL_TRUSTED_PROXIES=10.0.0.1, nginx\n"
        f"COUNTERFOIL_S3_URL=http://key:hunter2/+@127.0.0.1:{closed}\n"
        "COUNTERFOIL_DATABASE_URL=postgres:hunter2\n",
        encoding="utf-8-sig",
        newline="\r\n",
    )
    tmp_path.chmod(0o755)
    settings.chmod(0o644)

    status, findings = examined(stopped)

    assert status == 1
    expected = [
        ("warning", "Nothing reads COUNTERFOIL_LEASE_SECOND. Is it COUNTERFOIL_LEASE_SECONDS?"),
        ("problem", "COUNTERFOIL_TIME_ZONE: "),
        ("problem", "COUNTERFOIL_TRUSTED_PROXIES: "),
        ("problem", "The server in COUNTERFOIL_DATABASE_URL can't be reached: it is not a URL"),
        ("problem", "The server in COUNTERFOIL_S3_URL can't be reached: Connection refused"),
        ("warning", f"Other users can read {settings}."),
        ("problem", f"Nothing runs in {tmp_path}. Start it with"),
    ]
    faults = [
        (verdict, said) for verdict, said in findings if verdict != "ok" and "GiB" not in said
    ]
    for (verdict, said), (wanted, beginning) in zip(faults, expected, strict=True):
        assert (verdict, said[: len(beginning)]) == (wanted, beginning)


def test_it_names_the_service_that_does_not_answer(stack):
    with stack.frozen("exploration-patrol"):
        status, findings = examined(stack)

    assert status == 1
    assert ("problem", "Not ready: exploration-patrol.") in findings
