from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from threadpoolctl import threadpool_limits

from counterfoil_contracts.services import ROUTER
from counterfoil_runtime.language_model import LanguageModel
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.service import Service
from supervisor_router import corrections, decisions, editing, lobs, tables, trials
from supervisor_router.encoder.supply import Supply
from supervisor_router.routers import Routers
from supervisor_router.settings import RouterSettings
from supervisor_router.sources.reader import Reader
from supervisor_router.sources.watcher import Watcher
from supervisor_router.state import State


@asynccontextmanager
async def setup(runtime: Runtime[State]) -> AsyncIterator[State]:
    settings = RouterSettings()
    supply = Supply(None if settings.router_encoder == "off" else settings.router_encoder)
    model = None if settings.router_model_decides == "nothing" else LanguageModel.if_set()
    # Fitting a router on every core would stall routing decisions.
    with threadpool_limits(1), closing(Routers(runtime.ledger, supply)) as routers:
        runtime.spawn(routers.take_up_encoder())
        runtime.spawn(Watcher(runtime).run())
        yield State(settings, routers, Reader(settings, runtime.objects.own), model)
    if model:
        await model.close()


service = Service(
    ROUTER,
    MigrationHistory(tables.metadata, Path(__file__).parent / "migrations"),
    features=[module.feature for module in (editing, lobs, decisions, corrections, trials)],
    setup=setup,
)
