"""What a rule set holds, whether it was written as YAML or in the console's form."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Annotated

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
)

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.values import Money, Name

NOT_A_COMMISSION = Text("write a percentage such as 18%, or a fraction such as 0.18")


def folded(text: str) -> str:
    """A Chinese input method types ＢＡＲ for BAR."""
    return unicodedata.normalize("NFKC", text).casefold()


@lru_cache(65536)
def code_in(code: str, patterns: tuple[str, ...]) -> bool:
    """Whether a pattern matches, ignoring case and width. `*` is the only wildcard."""
    return any(_matches_parts(folded(code), *folded(pattern).split("*")) for pattern in patterns)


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


def percentage(fraction: Decimal) -> str:
    return f"{(fraction * 100).normalize():f}%"


def _from_percentage(value: object) -> object:
    written = folded(value).strip() if isinstance(value, str) else ""
    if not (found := re.fullmatch(r"([0-9]*\.?[0-9]+) *%", written)):
        return value
    if (percent := Decimal(found[1])) > 100:
        raise ValueError(Text("a commission is at most 100%"))
    return percent / 100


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
Commission = Annotated[Number, BeforeValidator(_from_percentage)]


class _RuleModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", serialize_by_alias=True)


class ChannelRule(_RuleModel):
    """Matches a room that meets anything given."""

    name: Name
    companies: Items = ()
    origins: Items = ()
    rate_codes: Items = ()
    require_price: bool = False


class Condition(_RuleModel):
    """Matches a room that meets everything given."""

    channel: Items = ()
    rate_code: Items = ()
    room_type: Items = ()
    first: date = Field(date.min, alias="from")
    last: date = Field(date.max, alias="to")

    @field_validator("last")
    @classmethod
    def _in_order(cls, last: date, info: ValidationInfo) -> date:
        if last < info.data.get("first", date.min):
            raise ValueError(Text("the last day is before the first"))
        return last

    def admits(self, channel: str) -> bool:
        return not self.channel or code_in(channel, self.channel)


class PriceRule(Condition):
    amount: Number | None = None
    commission: Commission | None = None

    @field_validator("commission")
    @classmethod
    def _one_price(cls, commission: Decimal | None, info: ValidationInfo) -> Decimal | None:
        if commission is not None and info.data.get("amount") is not None:
            raise ValueError(Text("give an amount or a commission, not both"))
        if commission is not None and commission > 1:
            raise ValueError(NOT_A_COMMISSION)
        return commission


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

    def channel_names(self) -> list[str]:
        return list(dict.fromkeys([*(rule.name for rule in self.channels), self.default_channel]))

    def sha256(self) -> str:
        """Defaults are left out, so that a key added by a later release changes no hash."""
        content = self.model_dump(mode="json", exclude_defaults=True)
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def cover(conditions: Iterable[Condition], first: date, last: date) -> bool:
    """Whether each day from `first` to `last` is within the dates of one of the conditions."""
    open_from = first.toordinal()
    for condition in sorted(conditions, key=lambda each: each.first):
        if condition.first.toordinal() <= open_from:
            open_from = max(open_from, condition.last.toordinal() + 1)
    return open_from > last.toordinal()
