"""The result of one of the doctor's checks."""

from typing import Literal

from counterfoil_contracts.models import Model


class CheckResult(Model):
    check: str
    verdict: Literal["ok", "warning", "problem"]
    """With a warning the installation still works, but may be degraded."""
    detail: str


def ok(check: str, detail: str) -> CheckResult:
    return CheckResult(check=check, verdict="ok", detail=detail)


def warning(check: str, detail: str) -> CheckResult:
    return CheckResult(check=check, verdict="warning", detail=detail)


def problem(check: str, detail: str) -> CheckResult:
    return CheckResult(check=check, verdict="problem", detail=detail)
