from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from threadpoolctl import threadpool_limits

from counterfoil_contracts.services import ROUTER
from counterfoil_runtime.language_model import LanguageModel
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.service import Service
from supervisor_router import (
    corrections,
    decisions,
    evaluation,
    lob_commands,
    lob_queries,
    scores,
    tables,
)
from supervisor_router.encoder.loader import EncoderLoader
from supervisor_router.routers import Routers
from supervisor_router.settings import RouterSettings
from supervisor_router.sources.reader import SourceReader
from supervisor_router.sources.watcher import Watcher
from supervisor_router.state import RouterState


@asynccontextmanager
async def setup(runtime: Runtime[RouterState]) -> AsyncIterator[RouterState]:
    settings = RouterSettings()
    encoder_loader = EncoderLoader(
        None if settings.router_encoder == "off" else settings.router_encoder
    )
    model = None if settings.router_model_decides == "nothing" else LanguageModel.if_set()
    # Fitting a router on every core would stall routing decisions.
    with threadpool_limits(1), closing(Routers(runtime.ledger, encoder_loader)) as routers:
        runtime.spawn(routers.load_encoder())
        runtime.spawn(Watcher(runtime).run())
        yield RouterState(settings, routers, SourceReader(settings, runtime.objects.own), model)
    if model:
        await model.close()


service = Service(
    ROUTER,
    MigrationHistory(tables.metadata, Path(__file__).parent / "migrations"),
    features=[
        module.feature
        for module in (lob_commands, lob_queries, decisions, corrections, evaluation, scores)
    ],
    setup=setup,
)
