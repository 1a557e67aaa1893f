from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import SettingsConfigDict

from counterfoil_contracts.i18n import Language
from counterfoil_runtime.http_client import HttpPolicy
from counterfoil_runtime.settings import Hosts, Origin
from counterfoil_skills import SkillSettings

Mebibytes = Annotated[int, Field(ge=1)]


class OrchestratorSettings(SkillSettings):
    model_config = SettingsConfigDict(env_nested_delimiter="__")

    language: Language = "en"
    """Used when neither the account, the message nor the request has a language."""
    public_url: Origin | None = None
    """If set, a notification that is sent by e-mail or chat includes a link."""
    confirmation_seconds: PositiveFloat = 900
    run_tool_calls: PositiveInt = 60
    run_tokens: PositiveInt = 200_000
    run_model_turns: PositiveInt = 12
    llm_sees_guest_names: bool = False
    agent_run_tool_calls: PositiveInt = 2000
    agent_run_idle_seconds: PositiveFloat = 4 * 3600
    """An outside agent's calls share a run until it has been silent for this long."""
    remote_agent_seconds: PositiveFloat = 30
    router_allowed_hosts: Hosts[str] = ()
    """The router's list of hosts for A2A cards, which also limits where messages to agents go."""
    outage_seconds: NonNegativeFloat = 20
    """How long a built-in tool waits for a service or a server that is down."""

    sandbox_seconds: PositiveFloat = 30
    sandbox_memory_mib: Mebibytes = 512
    sandbox_disk_mib: Mebibytes = 64
    sandbox_processes: PositiveInt = 32

    secrets: dict[str, SecretStr] = {}
    """COUNTERFOIL_SECRETS__NAME: a credential that an MCP server's registration names."""
    channels: dict[str, SecretStr] = {}
    """COUNTERFOIL_CHANNELS__NAME: an Apprise URL."""

    @property
    def agent_policy(self) -> HttpPolicy:
        """For messages to A2A agents."""
        return HttpPolicy(
            seconds=self.remote_agent_seconds,
            max_bytes=16 * 2**20,
            hosts=self.router_allowed_hosts or None,
            hosts_setting="COUNTERFOIL_ROUTER_ALLOWED_HOSTS",
            use_proxy=True,
        )
