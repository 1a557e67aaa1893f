from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from artifact_store import (
    authorization,
    commit,
    grants,
    origins,
    queries,
    reservations,
    retention,
    shares,
    tables,
    verification,
)
from artifact_store.markup import check
from counterfoil_contracts.services import ARTIFACT_STORE
from counterfoil_runtime import children
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.service import Service


@asynccontextmanager
async def setup(runtime: Runtime) -> AsyncIterator[None]:
    children.preload(check.__name__)
    yield


service = Service(
    ARTIFACT_STORE,
    MigrationHistory(tables.metadata, Path(__file__).parent / "migrations"),
    features=[
        module.feature
        for module in (
            commit,
            reservations,
            authorization,
            queries,
            shares,
            grants,
            origins,
            retention,
            verification,
        )
    ],
    setup=setup,
)
