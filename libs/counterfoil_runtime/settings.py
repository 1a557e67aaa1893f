"""Settings come from the environment, under the prefix COUNTERFOIL_."""

from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BeforeValidator, HttpUrl, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

T = TypeVar("T")


def _origin(url: str) -> str:
    parsed = HttpUrl(url)
    if parsed.path != "/" or parsed.query or parsed.username:
        raise ValueError("give a scheme and a host alone, such as https://counterfoil.example.com")
    return str(parsed).removesuffix("/")


Origin = Annotated[str, AfterValidator(_origin)]
"""As a browser writes it in its `Origin` header."""


def _split_hosts(hosts: object) -> object:
    return hosts.lower().replace(",", " ").split() if isinstance(hosts, str) else hosts


Hosts = Annotated[tuple[T, ...], NoDecode, BeforeValidator(_split_hosts)]
"""Written with commas between them."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="COUNTERFOIL_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )


class RuntimeSettings(Settings):
    database_url: SecretStr
    nats_url: SecretStr
    """One URL, or a cluster's with commas between them."""
    s3_url: SecretStr
    """http(s)://KEY:SECRET@HOST:PORT"""
    s3_region: str | None = None
    """By default the one in an AWS host's name, or else us-east-1."""
    bucket_prefix: str = "counterfoil"
    data_folder: Path | None = None
    """Where the servers on this machine keep their data, so that a full disk can be noticed."""

    database_connections: PositiveInt = 8
    history_days: PositiveInt = 400
    stream_replicas: PositiveInt = 1
    lease_seconds: PositiveFloat = 15
    """How long work stays with a replica that has stopped renewing its lease."""
    retry_seconds: PositiveFloat = 1
    """The delay after a first failure. It doubles with each further one, up to a minute."""
    sweep_seconds: PositiveFloat = 5
    """How often a service looks for work that a dead replica or a lost stream has left undone."""

    def retry_delay(self, failures: int) -> float:
        return min(self.retry_seconds * 2.0 ** min(failures - 1, 20), 60)
