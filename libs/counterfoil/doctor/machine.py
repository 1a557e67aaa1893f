"""Checks a local stack's home: its permissions, its disk and its processes."""

import shutil
from collections.abc import Iterator

from counterfoil.doctor.check_result import CheckResult, ok, problem, warning
from counterfoil.home import Home
from counterfoil.stack import control, health
from counterfoil_runtime.disk import is_full

_GIB = 1024**3


def examine(home: Home) -> Iterator[CheckResult]:
    if not home.path.exists():
        return
    yield from list(_exposed(home)) or [
        ok("home", f"Only you can read the secrets in {home.path}.")
    ]
    yield _disk(home)
    state = control.status(home)
    if faults := health.process_faults(home, state):
        yield from (problem("processes", fault) for fault in faults)
    elif state.url:
        yield ok("processes", f"All {len(state.processes)} are running.")


def _exposed(home: Home) -> Iterator[CheckResult]:
    if home.path.stat().st_mode & 0o011:
        for name in ("admin.key", "settings.env", "config", "data"):
            if (path := home.path / name).exists() and path.stat().st_mode & 0o044:
                yield warning("home", f"Other users can read {path}. `chmod go=` closes it.")


def _disk(home: Home) -> CheckResult:
    if is_full(home.path):
        return problem("disk", health.disk_full(home))
    free = shutil.disk_usage(home.path).free / _GIB
    if free >= 5:
        return ok("disk", f"{free:,.0f} GiB are free.")
    fault = warning if free >= 1 else problem
    return fault("disk", f"Only {free:.1f} GiB are free, and PostgreSQL stops on a full disk.")
