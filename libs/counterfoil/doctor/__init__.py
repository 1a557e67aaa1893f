"""`counterfoil doctor`: checks an installation without changing it, and suggests remedies."""

import os
from collections.abc import Iterator

from counterfoil.doctor import machine, model, services, settings
from counterfoil.doctor.check_result import CheckResult
from counterfoil.home import Home


def examine(home: Home) -> Iterator[CheckResult]:
    yield from settings.examine(home)
    if not os.getenv("COUNTERFOIL_URL"):
        yield from machine.examine(home)
    yield from model.examine()
    yield from services.examine()
