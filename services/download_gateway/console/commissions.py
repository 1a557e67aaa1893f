"""Changes one channel's commission, and leaves every other price as it is."""

from collections.abc import Iterator
from datetime import date, timedelta

from counterfoil_contracts.arr_ingest.rules import PriceRule, RuleSet, cover, folded


def usual_price(rules: RuleSet, channel: str, day: date) -> PriceRule | None:
    """The rule for the channel's rooms that have none for their rate code or room type."""
    general = (rule for rule in rules.prices if _is_general(rule, channel))
    return next((rule for rule in general if rule.first <= day <= rule.last), None)


def exceptions(rules: RuleSet, channel: str, since: date) -> list[int]:
    """The numbers of the price rules that `with_commission` leaves in force for the channel."""
    return [
        number
        for number, rule in enumerate(rules.prices, 1)
        if rule.admits(channel) and rule.last >= since and not _is_replaced(rule, channel, since)
    ]


def with_commission(rules: RuleSet, channel: str, commission: str, since: date) -> RuleSet:
    """From `since`, it replaces the channel's general commission, and OPERA's rate."""
    new = PriceRule.model_validate({"channel": channel, "commission": commission, "from": since})
    prices = [each for rule in rules.prices for each in _changed(rule, channel, new)]
    if not cover((rule for rule in prices if _is_general(rule, channel)), since, date.max):
        prices.append(new)
    return rules.model_copy(update={"prices": tuple(prices)})


def _changed(rule: PriceRule, channel: str, new: PriceRule) -> Iterator[PriceRule]:
    """What takes a rule's place, so that the order of all others still decides."""
    if not _is_replaced(rule, channel, new.first):
        yield rule
        return
    shared = [*map(folded, rule.channel)] != [folded(channel)]
    if not shared and rule.first < new.first:
        yield rule.model_copy(update={"last": new.first - timedelta(1)})
    yield new.model_copy(update={"first": max(rule.first, new.first), "last": rule.last})
    if shared:
        yield rule


def _is_general(rule: PriceRule, channel: str) -> bool:
    return rule.admits(channel) and not (rule.rate_code or rule.room_type)


def _is_replaced(rule: PriceRule, channel: str, since: date) -> bool:
    return _is_general(rule, channel) and rule.amount is None and rule.last >= since
