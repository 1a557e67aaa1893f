"""The settings and limits that skills share with the orchestrator."""

from counterfoil_contracts.values import TimeZone
from counterfoil_runtime.children import Limits
from counterfoil_runtime.settings import Settings

CHILD_LIMITS = Limits(memory_bytes=2 * 1024**3, cpu_seconds=60, keeps_environment=True)
"""For `run_in_child` on long texts and large tables. Other people's files need tighter limits."""


class SkillSettings(Settings):
    """The base of a skill's settings. Each field is read from COUNTERFOIL_ and its name."""

    time_zone: TimeZone = "UTC"
    """For accounts that have none."""
