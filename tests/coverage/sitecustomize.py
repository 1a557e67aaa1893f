"""Measures line coverage in every Python process that `make test` starts, the services included.

Python imports this module because its folder is on PYTHONPATH. SlipCover adds probes to our own
bytecode. A tracer would slow the libraries too, and the tests by more than half.
"""

import atexit
import json
import os
import sys
from pathlib import Path

import slipcover

ROOT = Path(__file__).parents[2]
SOURCES = tuple(str(ROOT / folder) for folder in ("contracts", "libs", "services"))
RESULTS = ROOT / ".coverage"


class OurSources:
    def matches(self, path):
        return str(path).startswith(SOURCES)


def save():
    os.chdir(ROOT)  # the file names are made relative to it
    (RESULTS / f"{os.getpid()}.json").write_text(json.dumps(probes.get_coverage()))


# Children of multiprocessing's fork server end without `atexit`, so probes would only slow them.
if not any("multiprocessing.forkserver" in argument for argument in sys.orig_argv):
    probes = slipcover.Slipcover(d_miss_threshold=-1, exclude_lines=[])
    slipcover.ImportManager(probes, OurSources()).__enter__()
    atexit.register(save)
