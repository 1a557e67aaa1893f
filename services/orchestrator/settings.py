from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import SettingsConfigDict

from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_runtime.http_client import HttpPolicy
from counterfoil_runtime.settings import Hosts, Origin
from counterfoil_skills import SkillSettings

Mebibytes = Annotated[int, Field(ge=1)]
Names = Hosts[str]
"""With commas between them."""


class OrchestratorSettings(SkillSettings):
    model_config = SettingsConfigDict(env_nested_delimiter="__")

    home: Path = Field(default_factory=Path.cwd)
    skills_folder: Path = Path("skills")
    """Relative to the home. Each folder in it that has a SKILL.md is a skill."""
    language: Language = "en"
    """Used when neither the account, the message nor the request has a language."""
    public_url: Origin | None = None
    """If set, a notification that is sent by e-mail or chat includes a link."""
    confirmation_seconds: PositiveFloat = 900
    approval_days: PositiveFloat = 7
    """How long a confirmation waits for an approver, or for the account of a background run."""
    run_tool_calls: PositiveInt = 60
    run_tokens: PositiveInt = 200_000
    run_model_turns: PositiveInt = 12
    llm_sees_guest_names: bool = False
    agent_run_tool_calls: PositiveInt = 2000
    agent_run_idle_seconds: PositiveFloat = 4 * 3600
    """An outside agent's calls share a run until it has been silent for this long."""
    remote_agent_seconds: PositiveFloat = 30
    """For each request to an A2A agent."""
    remote_task_seconds: PositiveFloat = 600
    """How long an A2A agent may work on one message."""
    router_allowed_hosts: Hosts[str] = ()
    """The router's list of hosts for A2A cards, which also limits where messages to agents go."""
    outage_seconds: NonNegativeFloat = 20
    """How long a built-in tool waits for a service or a server that is down."""

    webhook_hosts: Hosts[str] = ("localhost", "127.0.0.0/8", "::1")
    """The allowed hosts of webhooks, comma-separated: names, `*.domain`, addresses or networks."""
    webhook_retry_hours: PositiveFloat = 72
    """How long a delivery is tried before it is parked."""

    sandbox_seconds: PositiveFloat = 30
    sandbox_memory_mib: Mebibytes = 512
    sandbox_disk_mib: Mebibytes = 64
    sandbox_processes: PositiveInt = 32
    sandbox_packages: Names = ()
    """Installed packages that the sandbox may import besides openpyxl."""

    secrets: dict[str, SecretStr] = {}
    """COUNTERFOIL_SECRETS__NAME: what `admin` gives an MCP server or an A2A agent."""
    channels: dict[str, SecretStr] = {}
    """COUNTERFOIL_CHANNELS__NAME: an Apprise URL."""

    def secrets_for(self, names: Mapping[str, str]) -> dict[str, str]:
        """By header or variable, the value of the secret that `names` has for it."""
        if unset := sorted(set(names.values()) - self.secrets.keys()):
            setting = f"COUNTERFOIL_SECRETS__{unset[0].upper()}"
            raise InvalidRequest(
                Text("Set {setting}, and restart the orchestrator.", setting=setting)
            )
        return {key: self.secrets[name].get_secret_value() for key, name in names.items()}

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

    @property
    def webhook_policy(self) -> HttpPolicy:
        return HttpPolicy(
            seconds=15,
            max_bytes=0,  # only the status is read
            hosts=self.webhook_hosts,
            hosts_setting="COUNTERFOIL_WEBHOOK_HOSTS",
        )
