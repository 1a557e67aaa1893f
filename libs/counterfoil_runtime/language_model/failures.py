"""Why a call to a model failed, in words that are safe to log and to show."""

import re
from base64 import b64encode
from collections.abc import Mapping
from urllib.parse import parse_qsl, unquote, urlsplit

from counterfoil_contracts.i18n import Text
from counterfoil_runtime.language_model.settings import ModelSettings

_QUOTED_CHARACTERS = 500
_SHORTEST_SECRET = 4  # a placeholder such as "x" would blot out the message
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]+@")
_MASKED_KEY = re.compile(r"\bsk-[\w-]*\*+[\w-]*")  # providers quote a wrong key's two ends
_HIDDEN = "***"


class ModelFailed(Exception):
    """No usable answer came in time. The caller goes on without one, and says it is degraded."""

    def __init__(self, detail: Text, *, tokens: int = 0) -> None:
        super().__init__(detail)
        self.detail = detail
        self.tokens = tokens
        """What a reply that came, and can't be used, has cost."""


class ModelBusy(ModelFailed):
    """The provider limits the rate, or has a fault of its own. The same call may work shortly."""

    def __init__(self, detail: Text, retry_after: float | None) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


def http_error(status: int, body: object, settings: ModelSettings) -> Text:
    if said := quote(body, settings):
        return Text(
            "The model's server answered with HTTP {status}: {message}", status=status, message=said
        )
    return Text("The model's server answered with HTTP {status}.", status=status)


def quote(body: object, settings: ModelSettings) -> str:
    """The message in an error's body, on one short line, without our credentials."""
    while isinstance(body, list | Mapping) and (inner := _message_in(body)):
        body = inner
    said = str(body or "")
    for secret in _secrets(settings):
        said = said.replace(secret, _HIDDEN)
    said = " ".join(said[: 10 * _QUOTED_CHARACTERS].split())
    said = _MASKED_KEY.sub(_HIDDEN, _URL_CREDENTIALS.sub("", said))
    said = "".join(filter(str.isprintable, said))
    return said if len(said) <= _QUOTED_CHARACTERS else f"{said[:_QUOTED_CHARACTERS]}…"


def _message_in(body: list[object] | Mapping[str, object]) -> object:
    if isinstance(body, list):
        return body[0] if body else None
    return body.get("error") or body.get("message") or body.get("detail")


def _secrets(settings: ModelSettings) -> list[str]:
    """The longest first, as one may hold another."""
    url = urlsplit(settings.url or "")
    secrets = [value for _, value in parse_qsl(url.query)]
    if settings.llm_api_key:
        secrets.append(settings.llm_api_key.get_secret_value())
    if url.username is not None:
        secret = url.password or url.username
        basic = unquote(f"{url.username}:{url.password or ''}")
        secrets += [secret, unquote(secret), b64encode(basic.encode()).decode()]
    return sorted((s for s in secrets if len(s) >= _SHORTEST_SECRET), key=len, reverse=True)
