"""The services' names, as they stand in subjects, receipts and `counterfoil status`."""

from importlib.metadata import EntryPoint, entry_points

GATEWAY = "download-gateway"
ORCHESTRATOR = "orchestrator"
ROUTER = "supervisor-router"
ARR_INGEST = "arr-ingest"
ARTIFACT_STORE = "artifact-store"
PATROL = "exploration-patrol"

SERVICES = (GATEWAY, ORCHESTRATOR, ROUTER, ARR_INGEST, ARTIFACT_STORE, PATROL)

SKILL_ENTRY_POINTS = "counterfoil.skills"
"""The entry point group in which a package offers its skills to the orchestrator."""


def skill_entry_points() -> list[EntryPoint]:
    """Counterfoil's own come first, so that no other package takes a name or a word from them."""
    found = entry_points(group=SKILL_ENTRY_POINTS)
    return sorted(found, key=lambda entry: (not is_shipped(entry), entry.name, entry.value))


def is_shipped(entry: EntryPoint) -> bool:
    return entry.dist is not None and entry.dist.name == "counterfoil"
