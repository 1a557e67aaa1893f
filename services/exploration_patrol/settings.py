from pydantic import Field, NonNegativeFloat, PositiveFloat, SecretStr
from pydantic_settings import SettingsConfigDict

from counterfoil_contracts.exploration_patrol.targets import TARGET_SECONDS
from counterfoil_runtime.http_client import HttpPolicy
from counterfoil_runtime.settings import Hosts, Settings


class PatrolSettings(Settings):
    model_config = SettingsConfigDict(env_nested_delimiter="__")

    patrol_hosts: Hosts[str] = ("localhost", "127.0.0.0/8", "::1")
    """The allowed hosts of targets, comma-separated: names, `*.domain`, addresses or networks."""
    patrol_secrets: dict[str, SecretStr] = {}
    """COUNTERFOIL_PATROL_SECRETS__<name> is the value of a header in `secret_headers`."""
    patrol_beat_seconds: NonNegativeFloat = 300
    """How often the resident patrol runs a beat. 0 turns its timer off."""
    patrol_target_seconds: float = Field(30, gt=0, le=TARGET_SECONDS)
    patrol_idle_seconds: PositiveFloat = 900
    """How long a session may go without a message before it times out."""

    @property
    def target_policy(self) -> HttpPolicy:
        return HttpPolicy(
            seconds=self.patrol_target_seconds,
            max_bytes=2 * 2**20,
            hosts=self.patrol_hosts,
            hosts_setting="COUNTERFOIL_PATROL_HOSTS",
            allow_special_addresses=True,  # an operator has listed every host
        )
