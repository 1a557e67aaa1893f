"""Checks that the settings are known and valid, and that the servers they name answer.

No result quotes a value, which may be a secret.
"""

import os
import socket
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from urllib.parse import urlsplit

import httpx2
from pydantic import ValidationError
from pydantic_settings import SettingsError

from counterfoil.doctor.check_result import CheckResult, ok, problem, warning
from counterfoil.home import Home
from counterfoil_runtime.discovery import installed_services
from counterfoil_runtime.service import load_service
from counterfoil_runtime.settings import Settings

_PREFIX = "COUNTERFOIL_"
_READ_ELSEWHERE = ("url", "api_key", "cache_dir", "conda_channel")
_SERVERS = {
    "COUNTERFOIL_DATABASE_URL": problem,
    "COUNTERFOIL_NATS_URL": problem,
    "COUNTERFOIL_S3_URL": problem,
    "OTEL_EXPORTER_OTLP_ENDPOINT": warning,
}
_USUAL_PORTS = {
    "postgresql": 5432,
    "postgres": 5432,
    "nats": 4222,
    "tls": 4222,
    "http": 80,
    "https": 443,
}
_SECONDS = 5


def examine(home: Home) -> Iterator[CheckResult]:
    for service in installed_services():
        load_service(service)  # importing a service declares its settings
    os.environ.update(given := home.environment())
    yield from [*_unknown(given), *_invalid()] or [ok("settings", "All are known and valid.")]
    for name, severity in _SERVERS.items():
        for number, url in enumerate(urls := given[name].split(",") if given.get(name) else []):
            which = f"Server {number + 1} of {name}" if len(urls) > 1 else f"The server in {name}"
            if cause := _why_unreachable(url):
                yield severity("servers", f"{which} can't be reached: {cause}")
            else:
                yield ok("servers", f"{which} takes connections.")
    if public_url := given.get("COUNTERFOIL_PUBLIC_URL"):
        yield _check_public_url(public_url)


def _subclasses(kind: type[Settings]) -> Iterator[type[Settings]]:
    for subclass in kind.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)


def _unknown(given: Mapping[str, str]) -> Iterator[CheckResult]:
    fields = [field for kind in _subclasses(Settings) for field in kind.model_fields]
    own_keys = (f"s3_url_{service.replace('-', '_')}" for service in installed_services())
    known = {name.upper() for name in (*fields, *_READ_ELSEWHERE, *own_keys)}
    for name in (name.removeprefix(_PREFIX) for name in given if name.startswith(_PREFIX)):
        if (field := name.partition("__")[0].upper()) not in known:
            hints = [f" Is it {_PREFIX}{meant}?" for meant in get_close_matches(field, known, 1)]
            yield warning("settings", f"Nothing reads {_PREFIX}{name}.{''.join(hints)}")


def _invalid() -> list[CheckResult]:
    causes = set()
    for kind in _subclasses(Settings):
        try:
            kind()
        except ValidationError as error:  # `up` fills in what is missing
            wrong = (e for e in error.errors() if e["type"] != "missing")
            causes |= {f"{_PREFIX}{str(e['loc'][0]).upper()}: {e['msg']}" for e in wrong}
        except SettingsError as error:
            causes.add(str(error))
    return [problem("settings", cause.replace("Value error, ", "")) for cause in sorted(causes)]


def _why_unreachable(url: str) -> str | None:
    scheme, _, rest = url.strip().partition("://")
    try:
        parts = urlsplit(f"//{rest.rpartition('@')[2]}")
        host, port = parts.hostname, parts.port or _USUAL_PORTS[scheme]
        socket.create_connection((host, port), _SECONDS).close()
    except (KeyError, ValueError):
        return "it is not a URL of the form SCHEME://HOST:PORT."
    except OSError as error:
        return f"{error.strerror or error}."
    return None


def _check_public_url(public_url: str) -> CheckResult:
    try:
        response = httpx2.get(f"{public_url.removesuffix('/')}/healthz", timeout=_SECONDS)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        return warning("public URL", f"It does not answer from here: {error}")
    if response.status_code != 200:
        return problem("public URL", f"/healthz gives {response.status_code}. Look at the proxy.")
    if response.url.scheme != "https":
        return warning("public URL", "It is plain HTTP, so keys and passwords travel in the clear.")
    return ok("public URL", "The gateway answers there, with a valid certificate.")
