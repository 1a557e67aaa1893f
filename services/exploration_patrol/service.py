from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from counterfoil_contracts.services import PATROL
from counterfoil_runtime.language_model import LanguageModel
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.service import Service
from exploration_patrol import (
    beats,
    campaigns,
    findings,
    outside_session,
    results,
    sessions,
    tables,
    turns,
    visit_executor,
)
from exploration_patrol.settings import PatrolSettings
from exploration_patrol.state import PatrolState


@asynccontextmanager
async def setup(runtime: Runtime[PatrolState]) -> AsyncIterator[PatrolState]:
    async with AsyncExitStack() as stack:
        if model := LanguageModel.if_set():
            stack.push_async_callback(model.close)
        yield PatrolState(PatrolSettings(), model, runtime.settings.sweep_seconds)


service = Service(
    PATROL,
    MigrationHistory(tables.metadata, Path(__file__).parent / "migrations"),
    features=[
        module.feature
        for module in (
            campaigns,
            results,
            sessions,
            outside_session,
            turns,
            findings,
            beats,
            visit_executor,
        )
    ],
    setup=setup,
)
