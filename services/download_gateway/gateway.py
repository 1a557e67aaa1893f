from dataclasses import dataclass

from counterfoil_runtime.runtime import Runtime
from download_gateway.cache import Cache
from download_gateway.deliveries import Deliveries
from download_gateway.http.rate_limit import RateLimit
from download_gateway.settings import GatewaySettings


@dataclass(frozen=True)
class Gateway:
    """The state that one replica's routes share."""

    runtime: Runtime
    settings: GatewaySettings
    cache: Cache
    deliveries: Deliveries
    rate_limit: RateLimit
