"""Upload to stored workbook, beside a plain pandas script, in one run.

Usage: python -m tests.benchmarks.ingest GENERATOR RULES [ROWS ...]
       python -m tests.benchmarks.ingest long-sheet

GENERATOR is a script that takes --rows and --seed, and prints an export. `long-sheet` compares
the processor's CPU time with `long_sheet.py` and with XlsxWriter's public API.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from threading import Event, Thread

import psutil

from arr_ingest.processor.process import process
from arr_ingest.processor.request import ProcessRequest
from arr_ingest.processor.rules_yaml import parse_rules
from counterfoil.stack.state import StackState
from tests.support import opera
from tests.support.plain_sheet import with_public_api
from tests.support.stack import Stack

ROUNDS = 3
PANDAS = """
import resource, sys
import pandas as pd
rows = pd.read_xml(sys.argv[1], xpath="//G_RESERVATION")
sums = rows.groupby("RATE_CODE")[["NO_OF_ROOMS", "SHARE_AMOUNT"]].sum()
columns = '''CONFIRMATION_NO FULL_NAME ROOM_NO ROOM_CATEGORY_LABEL RATE_CODE COMPANY_NAME
    SHORT_RESV_STATUS TRUNC_BEGIN TRUNC_END NO_OF_ROOMS SHARE_AMOUNT'''.split()
with pd.ExcelWriter(sys.argv[2], engine="openpyxl") as book:
    sums.to_excel(book, sheet_name="Summary")
    rows[columns].to_excel(book, sheet_name="Rows", index=False)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""


@contextmanager
def peaks(stack):
    """The highest resident size, in MiB, of any process under each supervised one."""
    found, done = {}, Event()
    roots = {p.name: p.alive() for p in StackState.read(stack.home).processes}

    def watch():
        while not done.wait(0.05):
            for name, root in roots.items():
                for member in (root, *root.children(recursive=True)):
                    with suppress(psutil.Error, StopIteration, OSError):
                        lines = Path(f"/proc/{member.pid}/status").read_text().splitlines()
                        peak = next(line for line in lines if line.startswith("VmHWM"))
                        label = name if member is root else f"{name}'s children"
                        found[label] = max(found.get(label, 0), int(peak.split()[1]) // 1024)

    (watcher := Thread(target=watch)).start()
    yield found
    done.set()
    watcher.join()


def timed(call, clock=time.perf_counter):
    began = clock()
    result = call()
    return clock() - began, result


def ingest(stack, export):
    with export.open("rb") as content:
        job = stack.admin.http.post("/arr/jobs?wait=300", content=content, timeout=400).json()
    assert job["status"] == "completed", job


def main(generator, rules, *sizes):
    involved = ("download-gateway", "arr-ingest", "artifact-store", "postgres", "s3", "nats")
    with tempfile.TemporaryDirectory() as scratch, Stack(Path(scratch) / "home", {}) as stack:
        stack.admin.client.arr.put_rules("default", Path(rules).read_bytes())
        export = Path(scratch) / "export.xml"
        pandas = [sys.executable, "-c", PANDAS, export, Path(scratch) / "pandas.xlsx"]

        def generate(rows, seed):
            with export.open("wb") as out:
                command = [sys.executable, generator, f"--rows={rows}", f"--seed={seed}"]
                subprocess.run([*command, f"--property=R{rows}S{seed}"], stdout=out, check=True)

        for rows in sizes or (1000, 10_000, 50_000):
            generate(rows, ROUNDS)
            with peaks(stack) as memory:  # a round of its own, since watching takes time
                ingest(stack, export)
            ours, theirs = [], []
            for seed in range(ROUNDS):
                generate(rows, seed)
                ours.append(timed(lambda: ingest(stack, export))[0])
                seconds, printed = timed(lambda: subprocess.check_output(pandas))
                theirs.append(seconds)
            mine, baseline = statistics.median(ours), statistics.median(theirs)
            memory = {name: mib for name, mib in memory.items() if name.startswith(involved)}
            print(
                f"{int(rows):,} rows: {mine:.2f} s ({mine / int(rows) * 1e6:.0f} µs a row) beside "
                f"pandas' {baseline:.2f} s and {int(printed)} MiB: ratio {mine / baseline:.2f}\n"
                f"  peak MiB: {memory}",
                flush=True,
            )


def compare_long_sheet(rows=10_000):
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch) / "export.xml"
        export.write_bytes(opera.export([opera.row(str(100 + n % 500)) for n in range(rows)]))
        request = ProcessRequest(export, Path(scratch), {"default": parse_rules("{}")})
        seconds = {nullcontext: [], with_public_api: []}
        for variant in [*seconds] * 5:
            with variant():
                cpu, result = timed(lambda: process(request), time.process_time)
            assert not result.failure
            seconds[variant].append(cpu)
    direct, public = map(statistics.median, seconds.values())
    print(
        f"{rows:,} rows: {direct:.2f} s of CPU with long_sheet.py, {public:.2f} s with the "
        f"public API: {public / direct:.2f} times as much"
    )


if __name__ == "__main__":
    compare_long_sheet() if sys.argv[1:] == ["long-sheet"] else main(*sys.argv[1:])
