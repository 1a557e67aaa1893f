from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from artifact_store import (
    grants,
    keeping,
    listing,
    origins,
    reading,
    reservations,
    saving,
    shares,
    tables,
)
from artifact_store.admission import Admission
from artifact_store.markup import check
from counterfoil_contracts.services import ARTIFACT_STORE
from counterfoil_runtime import children
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.service import Service


@asynccontextmanager
async def setup(runtime: Runtime) -> AsyncIterator[Admission]:
    children.preload(check.__name__)
    yield Admission(runtime.objects)


service = Service(
    ARTIFACT_STORE,
    MigrationHistory(tables.metadata, Path(__file__).parent / "migrations"),
    features=[
        module.feature
        for module in (saving, reservations, reading, listing, shares, grants, origins, keeping)
    ],
    setup=setup,
)
