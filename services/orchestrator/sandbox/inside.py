"""The sandbox's first program. It is passed as text, and has the standard library alone.

Standard input has a line of JSON and then the workspace as a tar; so has standard output.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

PRINTED_BYTES = 20_000


def tail(file: Path) -> str:
    return file.read_bytes()[-PRINTED_BYTES:].decode(errors="replace")


def main() -> None:
    given = json.loads(sys.stdin.buffer.readline())
    if given["has_files"]:
        with tarfile.open(fileobj=sys.stdin.buffer, mode="r|") as files:
            files.extraction_filter = lambda member, _: member
            files.extractall()
    program, out, err, results = (
        Path("/tmp", name) for name in ("main.py", "stdout", "stderr", "results.json")
    )
    program.write_text(given["code"], encoding="utf-8")
    results.write_text(json.dumps(given["results"]), encoding="utf-8")
    with out.open("wb") as stdout, err.open("wb") as stderr:
        command = [sys.executable, "-S", "-B", "-X", "utf8", str(program)]
        code = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
    with contextlib.suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)  # whatever the code has left running in this PID namespace
    print(json.dumps({"exit_code": code, "stdout": tail(out), "stderr": tail(err)}), flush=True)
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as files:
        for entry in sorted(Path().iterdir()):
            files.add(entry)


# Outside its own PID namespace, the kill above would reach every process of the user.
if __name__ == "__main__" and os.getppid() == 1 and os.getpid() == 2:
    main()
