"""The services' names, as they stand in subjects, receipts and `counterfoil status`."""

GATEWAY = "download-gateway"
ORCHESTRATOR = "orchestrator"
ROUTER = "supervisor-router"
ARR_INGEST = "arr-ingest"
ARTIFACT_STORE = "artifact-store"
PATROL = "exploration-patrol"

SERVICES = (GATEWAY, ORCHESTRATOR, ROUTER, ARR_INGEST, ARTIFACT_STORE, PATROL)

SKILL_ENTRY_POINTS = "counterfoil.skills"
"""The entry point group in which a package offers its skills to the orchestrator."""
