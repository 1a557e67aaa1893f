"""Lists the installed services. Every command imports this, so it imports nothing heavy."""

from importlib.metadata import entry_points

ENTRY_POINTS = "counterfoil.services"


def installed_services() -> list[str]:
    return sorted(entry_points(group=ENTRY_POINTS).names)
