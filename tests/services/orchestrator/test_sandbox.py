"""The sandbox by itself, as whichever user runs the tests. CI runs them as root."""

import socket
from io import BytesIO

import pytest
from python_calamine import CalamineWorkbook

from orchestrator.sandbox import workspace as files
from orchestrator.sandbox.bubblewrap import Sandbox, SandboxLimitReached
from orchestrator.settings import OrchestratorSettings

pytestmark = pytest.mark.usefixtures("sandbox")


async def run(code, workspace=b"", **limits):
    return await Sandbox(OrchestratorSettings(**limits)).run(code, workspace)


async def complaint(code, **limits):
    printed = (await run(code, **limits)).printed
    assert printed.exit_code
    return printed.stderr


async def test_the_workspace_lasts_from_one_call_to_the_next():
    first = await run("open('三月.txt', 'w').write('a')")

    second = await run("open('三月.txt', 'a').write('b')", first.workspace)

    assert files.read(second.workspace, "三月.txt") == b"ab"


async def test_a_file_of_the_host_is_out_of_reach(tmp_path):
    (own := tmp_path / "own.txt").write_text("ours")

    assert "FileNotFoundError" in await complaint(f"open({str(own)!r})")
    assert "FileNotFoundError" in await complaint(f"open({__file__!r})")


async def test_the_environment_is_out_of_reach_and_the_user_is_not_root(monkeypatch):
    monkeypatch.setenv("A_TESTS_OWN", "ours")

    executed = await run("import os; print('A_TESTS_OWN' in os.environ, os.geteuid() == 0)")

    assert executed.printed.stdout == "False False\n"


async def test_a_loopback_listener_is_out_of_reach():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket; socket.create_connection({listener.getsockname()})"

        assert "ConnectionRefusedError" in await complaint(code)


async def test_an_endless_loop_is_stopped():
    with pytest.raises(SandboxLimitReached, match="after 1 seconds"):
        await run("while True: pass", sandbox_seconds=1)


async def test_a_memory_hog_is_stopped():
    assert "MemoryError" in await complaint("b'x' * 200 * 2**20", sandbox_memory_mib=128)


async def test_memory_is_limited_for_all_processes_together():
    code = "import os, time; os.fork(); os.fork(); held = b'x' * 60 * 2**20; time.sleep(60)"

    with pytest.raises(SandboxLimitReached, match="128 MiB of memory"):
        await run(code, sandbox_memory_mib=128)


async def test_too_many_processes_are_refused():
    code = "import os, time\nfor _ in range(20):\n    if not os.fork(): time.sleep(60)"

    assert "BlockingIOError" in await complaint(code, sandbox_processes=8)


async def test_the_disk_is_limited():
    code = "for name in 'abc': open(name, 'wb', buffering=0).writelines([bytes(4096)] * 200)"

    assert "No space left" in await complaint(code, sandbox_disk_mib=1)


async def test_the_code_can_make_a_workbook():
    code = (
        "import openpyxl; book = openpyxl.Workbook(); book.active['A1'] = 42; book.save('a.xlsx')"
    )

    made = files.read((await run(code)).workspace, "a.xlsx")

    assert CalamineWorkbook.from_filelike(BytesIO(made)).get_sheet_by_index(0).to_python() == [[42]]


async def test_only_the_named_packages_and_their_dependencies_are_there():
    code = """\
import glob, sys, jinja2, google.protobuf
print(glob.glob(sys.base_prefix + "/lib/python*/site-packages/*"), glob.glob("/packages/google/*"))
import yaml
"""

    printed = (await run(code, sandbox_packages="jinja2, protobuf")).printed

    assert "site-packages" not in printed.stdout
    assert "/packages/google/protobuf" in printed.stdout
    assert "/packages/google/api" not in printed.stdout
    assert "No module named 'yaml'" in printed.stderr


async def test_a_package_that_is_not_installed_is_named():
    sandbox = Sandbox(OrchestratorSettings(sandbox_packages="no-such-package"))

    assert "no-such-package" in await sandbox.why_unavailable()
