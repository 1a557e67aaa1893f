from ipaddress import ip_network

from pydantic import HttpUrl, IPvAnyNetwork, NonNegativeInt, PositiveFloat, PositiveInt

from counterfoil_contracts.values import Sha256, TimeZone
from counterfoil_runtime.settings import Hosts, Origin, Settings


class GatewaySettings(Settings):
    host: str = "127.0.0.1"
    port: int = 8484
    admin_key_sha256: Sha256 | None = None
    """The hash of a key that the account `admin` is given at the start, unless it has had it."""
    public_url: Origin | None = None
    """Where browsers find the gateway, if that is behind a proxy."""
    trusted_proxies: Hosts[IPvAnyNetwork] = (ip_network("127.0.0.1"),)
    """Whose `X-Forwarded-For` and `X-Forwarded-Proto` are believed."""
    grafana_url: HttpUrl | None = None
    time_zone: TimeZone = "UTC"
    """For accounts that have none."""
    login_hours: PositiveFloat = 12
    requests_per_minute: NonNegativeInt = 12_000
    """For each account, in each replica. 0 is no limit."""
    download_cache_bytes: PositiveInt = 1024**3
