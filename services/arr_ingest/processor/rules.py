"""Which of a rule set's rules matches a row."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeVar

from arr_ingest.processor.records import ReservationRecord
from counterfoil_contracts.arr_ingest.rules import ChannelRule, Condition, RuleSet, code_in, folded

C = TypeVar("C", bound=Condition)

_NAME_LENGTH = 18  # OPERA cuts each company's name to this


def channel_of(record: ReservationRecord, rules: RuleSet) -> ChannelRule | None:
    for rule in rules.channels:
        if (
            _mentions(record.companies, rule.companies)
            or code_in(record.origin, rule.origins)
            or code_in(record.rate_code, rule.rate_codes)
        ):
            return rule
    return None


def first_match(record: ReservationRecord, conditions: Iterable[C]) -> C | None:
    for rule in conditions:
        if (
            rule.admits(record.channel or "")
            and (not rule.rate_code or code_in(record.rate_code, rule.rate_code))
            and (not rule.room_type or code_in(record.room_type, rule.room_type))
            and rule.first <= record.arrival <= rule.last
        ):
            return rule
    return None


@lru_cache(65536)
def as_searched(keyword: str) -> str:
    """What a company's name must contain to match the keyword."""
    return folded(keyword[:_NAME_LENGTH]).strip()


@lru_cache(65536)
def _mentions(names: tuple[str, ...], keywords: tuple[str, ...]) -> bool:
    return any(as_searched(keyword) in name for name in map(folded, names) for keyword in keywords)
