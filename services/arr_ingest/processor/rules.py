"""A rule set, and what each of its rules matches."""

import hashlib
import json
import re
import unicodedata
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from arr_ingest.processor.records import ReservationRecord
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.values import Money, Name

COMMISSION_IS_A_FRACTION = Text("`commission` is a fraction: write 0.15 for 15%")
_NAME_LENGTH = 18  # OPERA cuts each company's name to this


def _reject_chinese_commas(text: str) -> str:
    if re.search("[，、]", text):
        raise ValueError(Text("separate the items with an ASCII comma"))
    return text


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


Item = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1),
    AfterValidator(_reject_chinese_commas),
]
Items = Annotated[tuple[Item, ...], BeforeValidator(_as_list)]
Number = Annotated[
    Money, Field(ge=0, lt=10**12, decimal_places=6), AfterValidator(Decimal.normalize)
]


def _folded(text: str) -> str:
    """A Chinese input method types ＢＡＲ for BAR."""
    return unicodedata.normalize("NFKC", text).casefold()


@lru_cache(65536)
def code_in(code: str, patterns: tuple[str, ...]) -> bool:
    """Whether a pattern matches, ignoring case and width. `*` is the only wildcard."""
    return any(_matches_parts(_folded(code), *_folded(pattern).split("*")) for pattern in patterns)


def _matches_parts(code: str, first: str, *others: str) -> bool:
    if not others:
        return code == first
    *middle, last = others
    if not code.startswith(first):
        return False
    rest = code.removeprefix(first)
    for part in middle:
        if part not in rest:
            return False
        rest = rest[rest.index(part) + len(part) :]
    return rest.endswith(last)


@lru_cache(65536)
def _mentions(names: tuple[str, ...], keywords: tuple[str, ...]) -> bool:
    cut = [_folded(keyword[:_NAME_LENGTH]).strip() for keyword in keywords]
    return any(keyword in _folded(name) for name in names for keyword in cut)


class _RuleModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ChannelRule(_RuleModel):
    name: Name
    companies: Items = ()
    origins: Items = ()
    rate_codes: Items = ()
    require_price: bool = False

    def matches(self, record: ReservationRecord) -> bool:
        return (
            _mentions(record.companies, self.companies)
            or code_in(record.origin, self.origins)
            or code_in(record.rate_code, self.rate_codes)
        )


class Condition(_RuleModel):
    """Matches a room that meets everything given."""

    channel: Items = ()
    rate_code: Items = ()
    room_type: Items = ()
    first: date = Field(date.min, alias="from")
    last: date = Field(date.max, alias="to")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.last < self.first:
            raise ValueError(Text("`to` is before `from`"))
        return self

    def matches(self, record: ReservationRecord) -> bool:
        return (
            (not self.channel or code_in(record.channel or "", self.channel))
            and (not self.rate_code or code_in(record.rate_code, self.rate_code))
            and (not self.room_type or code_in(record.room_type, self.room_type))
            and self.first <= record.arrival <= self.last
        )


class PriceRule(Condition):
    amount: Number | None = None
    commission: Number | None = None

    @model_validator(mode="after")
    def _one_price(self) -> Self:
        if self.amount is not None and self.commission is not None:
            raise ValueError(Text("give `amount` or `commission`, not both"))
        if self.commission is not None and self.commission > 1:
            raise ValueError(COMMISSION_IS_A_FRACTION)
        return self


class ZeroRule(Condition):
    reason: Annotated[str, StringConstraints(max_length=200)] = ""


class RuleSet(_RuleModel):
    exclude_statuses: Items = ()
    pseudo_room_types: Items = ()
    rate_codes: Annotated[Items, Field(min_length=1)] = ("*",)
    channels: tuple[ChannelRule, ...] = ()
    default_channel: Name = "Direct"
    prices: tuple[PriceRule, ...] = ()
    zero: tuple[ZeroRule, ...] = ()

    def sha256(self) -> str:
        """Defaults are left out, so that a key added by a later release changes no hash."""
        content = self.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
