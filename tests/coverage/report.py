"""Prints the line coverage of each package, from what the tests' processes have saved."""

import json
from collections import Counter
from functools import reduce
from pathlib import Path

import slipcover

SOURCES = ["contracts", "libs", "services"]

nothing_run = slipcover.Slipcover(source=SOURCES, exclude_lines=[]).get_coverage()
saved = (json.loads(path.read_text()) for path in Path(".coverage").glob("[0-9]*.json"))
coverage = reduce(slipcover.merge_coverage, saved, nothing_run)
with Path(".coverage/report.txt").open("w") as report:
    slipcover.print_coverage(coverage, outfile=report, skip_covered=True)

run, missed = Counter(), Counter()
for name, lines in sorted(coverage["files"].items()):
    for package in ("/".join(Path(name).parts[:2]), "total"):
        run[package] += len(lines["executed_lines"])
        missed[package] += len(lines["missing_lines"])
for package in sorted(run):
    print(f"{package:35} {run[package] / (run[package] + missed[package] or 1):4.0%}")
print("The lines that were not run are listed in .coverage/report.txt.")
