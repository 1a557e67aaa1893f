import subprocess
import sys

import psutil
import pytest

pytestmark = pytest.mark.long

SERVICE = "artifact-store"


@pytest.mark.parametrize("history", ["service_version", "runtime_version"])
def test_a_service_refuses_a_ledger_that_a_later_release_has_migrated(stack, history):
    [(current,)] = stack.sql(SERVICE, f"TABLE {history}")
    stack.sql(SERVICE, f"UPDATE {history} SET version_num = '9999'")
    try:
        served = subprocess.run(
            [sys.executable, "-m", "counterfoil", "serve", SERVICE],
            env=psutil.Process(stack.pid(SERVICE)).environ(),
            capture_output=True,
            text=True,
            timeout=60,
        )
    finally:
        stack.sql(SERVICE, f"UPDATE {history} SET version_num = %s", current)

    assert served.returncode == 1
    assert "A later release has migrated this ledger" in served.stderr
    assert "Traceback" not in served.stderr
