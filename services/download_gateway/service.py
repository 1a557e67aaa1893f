from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from counterfoil_contracts.services import ARTIFACT_STORE, GATEWAY
from counterfoil_runtime import children
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.service import Service
from download_gateway import accounts, cache, deliveries, keys, tables
from download_gateway.app import create_app
from download_gateway.auth import links, passwords, throttle
from download_gateway.deliveries import Deliveries
from download_gateway.exports import figures_workbook
from download_gateway.gateway import Gateway
from download_gateway.http.rate_limit import RateLimit
from download_gateway.http.server import listening
from download_gateway.settings import GatewaySettings


@asynccontextmanager
async def setup(runtime: Runtime) -> AsyncIterator[Gateway]:
    settings = GatewaySettings()
    if settings.admin_key_sha256:
        await accounts.ensure_admin(runtime.ledger, settings.admin_key_sha256, runtime.clock())
    copies = cache.Cache(runtime.objects.bucket_of(ARTIFACT_STORE), settings.download_cache_bytes)
    runtime.spawn(copies.evict_forever(runtime.change_signals))
    children.preload(figures_workbook.__name__, lazily=True)
    app = create_app()
    rate_limit = RateLimit(settings.requests_per_minute)
    app.state.gateway = Gateway(runtime, settings, copies, Deliveries(runtime), rate_limit)
    async with listening(app, settings):
        yield app.state.gateway


service = Service(
    GATEWAY,
    MigrationHistory(tables.metadata, Path(__file__).parent / "migrations"),
    features=[m.feature for m in (accounts, keys, passwords, links, throttle, cache, deliveries)],
    setup=setup,
)
