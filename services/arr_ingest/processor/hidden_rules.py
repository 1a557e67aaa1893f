"""Finds the rules that can never apply, since earlier ones match every room that they match.

One pattern covers another if it matches that pattern's own text: only a wildcard matches a `*`.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from arr_ingest.processor.rules import as_searched
from counterfoil_contracts.arr_ingest.rules import ChannelRule, Condition, RuleSet, code_in, cover
from counterfoil_contracts.i18n import Text

MAX_CHECKED = 500  # of each list, since each rule is compared with every earlier one
_ANY = ("*",)


class HiddenRule(NamedTuple):
    key: str
    position: int
    detail: Text


def hidden_rules(rules: RuleSet) -> Iterator[HiddenRule]:
    for index, channel in enumerate(rules.channels[:MAX_CHECKED]):
        if hiders := _hiding_channel(channel, rules.channels[:index]):
            detail = Text(
                "Channel {number} ({name}) never applies: its rooms go to {earlier:and} first. "
                "Move it up, or remove it.",
                number=index + 1,
                name=channel.name,
                earlier=list(dict.fromkeys(rules.channels[each].name for each in sorted(hiders))),
            )
            yield HiddenRule("channels", index, detail)
    channels = rules.channel_names()
    for key, conditions in (("prices", rules.prices), ("zero", rules.zero)):
        for index, condition in enumerate(conditions[:MAX_CHECKED]):
            if hiders := _hiding_condition(condition, conditions[:index], channels):
                yield HiddenRule(key, index, _explain(key, index, hiders))


def _hiding_channel(rule: ChannelRule, earlier: Sequence[ChannelRule]) -> set[int]:
    """The positions of earlier channels that together take all of its rooms, or none."""
    takers = [
        *([_has_keyword(other, word) for other in earlier] for word in rule.companies),
        *([code_in(code, other.origins) for other in earlier] for code in rule.origins),
        *([code_in(code, other.rate_codes) for other in earlier] for code in rule.rate_codes),
    ]
    if all(map(any, takers)):
        return {takes.index(True) for takes in takers}
    for index, other in enumerate(earlier):
        if code_in("*", other.origins + other.rate_codes):
            return {index}
    return set()


def _has_keyword(rule: ChannelRule, keyword: str) -> bool:
    return any(as_searched(own) in as_searched(keyword) for own in rule.companies)


def _hiding_condition(
    rule: Condition, earlier: Sequence[Condition], channels: list[str]
) -> set[int]:
    """The positions of earlier conditions that together match all of its rooms, or none."""
    overlapping = {
        index: other
        for index, other in enumerate(earlier)
        if other.first <= rule.last and rule.first <= other.last
    }

    def matching(field: str, values: Sequence[str]) -> set[frozenset[int]]:
        patterns = {index: getattr(other, field) or _ANY for index, other in overlapping.items()}
        return {frozenset(i for i in patterns if code_in(value, patterns[i])) for value in values}

    hiders: set[int] = set()
    for by_channel, by_rate_code, by_room_type in product(
        matching("channel", [name for name in channels if rule.admits(name)]),
        matching("rate_code", rule.rate_code or _ANY),
        matching("room_type", rule.room_type or _ANY),
    ):
        found = sorted(by_channel & by_rate_code & by_room_type)
        if not cover((earlier[index] for index in found), rule.first, rule.last):
            return set()
        alone = [index for index in found if cover([earlier[index]], rule.first, rule.last)]
        hiders.update(alone[:1] or found)
    return hiders


def _explain(key: str, index: int, hiders: set[int]) -> Text:
    numbers = {"number": index + 1, "earlier": [str(each + 1) for each in sorted(hiders)]}
    if key == "prices":
        return Text.plural(
            "Price rule {number} never applies: rule {earlier:and} matches its rooms first. "
            "Move it up, or remove it.",
            "Price rule {number} never applies: rules {earlier:and} match its rooms first. "
            "Move it up, or remove it.",
            count=len(hiders),
            **numbers,
        )
    return Text.plural(
        "Zero rule {number} never applies: rule {earlier:and} matches its rooms first. "
        "Move it up, or remove it.",
        "Zero rule {number} never applies: rules {earlier:and} match its rooms first. "
        "Move it up, or remove it.",
        count=len(hiders),
        **numbers,
    )
