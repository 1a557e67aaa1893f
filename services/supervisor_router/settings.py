from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveInt, SecretStr

from counterfoil_runtime.http_client import HttpPolicy
from counterfoil_runtime.settings import Hosts, Settings

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class RouterSettings(Settings):
    home: Path = Field(default_factory=Path.cwd)
    router_config: Path = Path("router.yaml")
    """Relative to the home, as is `router_sop_folder`."""
    router_sop_folder: Path = Path("skills")
    """The only folder in which a source that is set through the API may name a file."""
    router_allowed_hosts: Hosts[str] = ()
    """If any are named, SOPs and agents' cards come from these alone. `*` is a wildcard."""
    router_s3_url: SecretStr | None = None
    """http(s)://KEY:SECRET@HOST:PORT of the store behind s3:// and oss:// sources."""
    router_s3_region: str | None = None

    router_encoder: str = ENCODER
    """The encoder's name on the model hub, a folder with its files, or `off`."""
    router_model_decides: Literal["close_calls", "all", "nothing"] = "close_calls"
    router_model_seconds: float = Field(20, gt=0, le=50)
    """A person waits for the route, and its sender gives up after a minute."""
    router_decision_days: PositiveInt = 90

    def source_policy(self, max_bytes: int) -> HttpPolicy:
        return HttpPolicy(
            seconds=5,
            max_bytes=max_bytes,
            hosts=self.router_allowed_hosts or None,
            hosts_setting="COUNTERFOIL_ROUTER_ALLOWED_HOSTS",
        )
