"""The providers of models, as `providers.toml` lists them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import urlsplit

from counterfoil_text.data_files import toml_file


@dataclass(frozen=True)
class Provider:
    name: str
    url: str | None = None
    hosts: Sequence[str] = ()
    profile: Mapping[str, Any] = field(default_factory=dict)
    streams: bool = False

    def serves(self, url: str) -> bool:
        given = urlsplit(url)
        if self.url and given.netloc.lower() == urlsplit(self.url).netloc:
            return True
        return any(fnmatchcase(given.hostname or "", host) for host in self.hosts)


PROVIDERS = {
    name: Provider(name, **fields)
    for name, fields in toml_file(__package__, "providers.toml").items()
}
ANY_SERVER = PROVIDERS["openai-compatible"]


def provider_at(url: str) -> Provider:
    return next((known for known in PROVIDERS.values() if known.serves(url)), ANY_SERVER)
