"""Value types that the contracts of several services use."""

from decimal import Decimal
from typing import Annotated, Generic, TypeVar
from zoneinfo import ZoneInfo

from iso4217 import Currency as IsoCurrency
from pydantic import AfterValidator, AnyHttpUrl, Field, PlainSerializer, StringConstraints
from pydantic.json_schema import SkipJsonSchema

from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.models import Incidental, Model

Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
Money = Annotated[Decimal, PlainSerializer("{:f}".format, return_type=str, when_used="json")]
Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=100, pattern=r"^[^\x00-\x1f\x7f]*$"
    ),
]
Ordinal = Annotated[int, Field(ge=1, lt=2**31)]
Wait = Annotated[
    float, Field(ge=0, le=300, description="Seconds to wait for the outcome before answering")
]


def _known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, OSError, ValueError):
        raise ValueError(Text("use an IANA time zone, such as Asia/Shanghai")) from None


TimeZone = Annotated[str, AfterValidator(_known_zone)]


def _known_currency(code: str) -> str:
    try:
        return str(IsoCurrency(code.strip().upper()).code)
    except ValueError:
        raise ValueError(Text("use an ISO 4217 code, such as CNY or USD")) from None


Currency = Annotated[str, AfterValidator(_known_currency)]


def _web_address(url: str) -> str:
    try:
        parsed = AnyHttpUrl(url)
    except ValueError:
        raise ValueError(Text("use an http:// or https:// URL")) from None
    if parsed.username or parsed.password:
        raise ValueError(Text("a URL is stored and shown, so it may hold no user name or password"))
    return url


WebAddress = Annotated[str, Field(max_length=1000), AfterValidator(_web_address)]


class Localized(Model):
    """An operation that needs its caller's language. The gateway fills it in from the request."""

    reader_language: Annotated[SkipJsonSchema[Language | None], Incidental] = None


class Done(Model):
    """The empty reply of a command that succeeded."""


class Blob(Model):
    """A reference to bytes in a bucket. Services pass files through the transit bucket."""

    key: Annotated[str, Incidental]
    size: int
    sha256: Sha256


class Paging(Model):
    cursor: str | None = Field(None, max_length=200, description="The last page's `next`")
    limit: int = Field(50, ge=1, le=200)


Item = TypeVar("Item")


class Page(Model, Generic[Item]):
    items: tuple[Item, ...]
    next: str | None = None
