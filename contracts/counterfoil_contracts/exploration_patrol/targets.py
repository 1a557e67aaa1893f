"""The agents that a campaign can talk to."""

import re
from typing import Annotated, Literal
from uuid import UUID

from pydantic import AfterValidator, Field, HttpUrl, JsonValue, StringConstraints

from counterfoil_contracts.access import Access
from counterfoil_contracts.endpoints import EXPLORATION
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.values import Name

MAX_REPLY_CHARACTERS = 8000
TARGET_SECONDS = 120
"""The upper bound of the setting `patrol_target_seconds`."""

Utterance = Annotated[str, StringConstraints(min_length=1, max_length=4000)]
HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,100}$")]
HeaderValue = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[ -~]{1,500}$")]
SecretName = Annotated[str, StringConstraints(pattern=r"^\w{1,60}$")]
JmesPath = Annotated[str, StringConstraints(min_length=1, max_length=200)]

_CREDENTIAL = re.compile(
    r"authorization|cookie|token|secret|password|(\b|_|api)key\b", re.IGNORECASE
)
_USE_A_SETTING = Text("a credential belongs in a setting that `secret_headers` names")


def _without_credentials(url: str) -> str:
    parsed = HttpUrl(url)
    names = (name for name, _ in parsed.query_params())
    if parsed.username or parsed.password or any(map(_CREDENTIAL.search, names)):
        raise ValueError(_USE_A_SETTING)
    return url


def _not_secret(header: str) -> str:
    if _CREDENTIAL.search(header):
        raise ValueError(_USE_A_SETTING)
    return header


class SelfTarget(Model):
    """Counterfoil's own orchestrator, reached through an account that is marked for testing."""

    kind: Literal["self"]
    account_id: UUID
    context: dict[str, JsonValue] = Field({}, description="Each message's `context_json`")


class OutsideTarget(Model):
    url: Annotated[
        str, StringConstraints(strip_whitespace=True), AfterValidator(_without_credentials)
    ]
    headers: dict[Annotated[HeaderName, AfterValidator(_not_secret)], HeaderValue] = {}
    secret_headers: dict[HeaderName, SecretName] = Field(
        {}, description="Each header's value is the setting COUNTERFOIL_PATROL_SECRETS__<name>"
    )


class OpenAiTarget(OutsideTarget):
    """`url` is the base URL, to which /chat/completions is added."""

    kind: Literal["openai"]
    model: Name
    stream: bool = False


class A2aTarget(OutsideTarget):
    kind: Literal["a2a"]


class HttpTarget(OutsideTarget):
    kind: Literal["http"]
    request: dict[str, JsonValue] = Field(
        {"conversation_id": "{conversation_id}", "message": "{message}"},
        description="The body. The values {message}, {conversation_id} and {history} are filled in",
    )
    reply_path: JmesPath = Field("reply", description="JMESPath, into the answer or each event")
    conversation_id_path: JmesPath | None = Field(
        None, description="Where a target that issues its own conversation ids puts them"
    )


Target = Annotated[SelfTarget | OpenAiTarget | A2aTarget | HttpTarget, Field(discriminator="kind")]


class Trial(Model):
    content: str
    reply: str
    conversation_id: str | None = Field(description="If the target has issued one")


class TryTarget(Query[Trial]):
    """Sends one message outside any campaign, to check a target's configuration."""

    endpoint = EXPLORATION.post("/campaigns/try")
    access = Access(role="qa")
    deadline_seconds = TARGET_SECONDS + 10

    target: Target
    content: Utterance = "Hello"


class TargetNotAllowed(Refusal):
    status, code = 422, "target_not_allowed"


class TargetFailed(Refusal):
    status, code = 502, "target_failed"
