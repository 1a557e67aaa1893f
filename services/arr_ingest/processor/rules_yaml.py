"""Reads a rule set's YAML, and gives each mistake with its place."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches
from importlib.resources import files

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from arr_ingest.processor.rules import Channel, PriceRule, RuleSet, ZeroRule, code_in
from counterfoil_contracts.arr_ingest.rule_sets import InvalidRules

Place = tuple[str | int, ...]

_MAX_VALUES = 20_000  # aliases can multiply a small file
_MAX_DEPTH = 8
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_LOOK_ALIKE = re.compile("[\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}：]")
_KEYS = {
    field.alias or name
    for model in (RuleSet, Channel, PriceRule, ZeroRule)
    for name, field in model.model_fields.items()
}


def default_rules() -> str:
    return (files(__package__) / "default_rules.yaml").read_text(encoding="utf-8")


def parse_rules(text: str) -> RuleSet:
    lines: dict[Place, int] = {}
    content = _plain(_compose(text), (), lines)
    try:
        rules = RuleSet.model_validate(content)
        mistakes = list(_unknown_channels(rules))
    except ValidationError as error:
        mistakes = [(mistake["loc"], _explain(mistake)) for mistake in error.errors()]
    if mistakes:
        raise InvalidRules(" ".join(_placed(*mistake, lines) for mistake in mistakes[:10]))
    return rules


def _compose(text: str) -> yaml.Node:
    """Stops short of YAML's types, in which `NO` is false and `010` is eight."""
    try:
        root: yaml.Node | None = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = ' Put a code that begins with * in quotes: "*BB".' if "alias" in str(error) else ""
        if odd := _LOOK_ALIKE.search(text):
            at = text.count("\n", 0, odd.start()) + 1
            hint += f" Line {at} has a {unicodedata.name(odd[0]).lower()}: type it in ASCII."
        raise InvalidRules(f"Line {line}: this is not YAML: {error.problem}.{hint}") from None
    except (yaml.YAMLError, RecursionError):
        raise InvalidRules("This is not YAML. Save the rule set as plain UTF-8 text.") from None
    if not isinstance(root, yaml.MappingNode):
        raise InvalidRules("A rule set is a mapping, with lines such as `default_channel: Direct`.")
    return root


def _plain(node: yaml.Node, place: Place, lines: dict[Place, int]) -> object:
    lines.setdefault(place, node.start_mark.line + 1)
    if len(lines) > _MAX_VALUES or len(place) > _MAX_DEPTH:
        raise InvalidRules(f"Line {lines[place]}: the rule set is too large or nested too deeply.")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*place, index), lines) for index, item in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        if _CONTROL.search(node.value):
            raise InvalidRules(
                f"Line {lines[place]}: the value has a control character. "
                "In double quotes, write a backslash twice."
            )
        return node.value
    mapping = {}
    for key, value in node.value:
        name, line = key.value if isinstance(key, yaml.ScalarNode) else "?", key.start_mark.line + 1
        if name in mapping:
            raise InvalidRules(f"Line {line}: `{name}` is given twice. Keep one.")
        lines[(*place, name)] = line
        mapping[name] = _plain(value, (*place, name), lines)
    return mapping


def _unknown_channels(rules: RuleSet) -> Iterator[tuple[Place, str]]:
    names = [*(channel.name for channel in rules.channels), rules.default_channel]
    for key, conditions in (("prices", rules.prices), ("zero", rules.zero)):
        for index, condition in enumerate(conditions):
            for wanted in condition.channel:
                if not any(code_in(name, (wanted,)) for name in names):
                    yield (
                        (key, index, "channel"),
                        f"there is no channel {wanted}{_hint(wanted, names)}",
                    )


def _explain(mistake: ErrorDetails) -> str:
    if mistake["type"] == "extra_forbidden":
        key = str(mistake["loc"][-1])
        if "：" in key:
            return "write the colon in ASCII, with a space after it"
        return f"unknown key{_hint(key, sorted(_KEYS - {key}))}"
    if mistake["input"] == "":
        return "it has no value; give one, or leave it out"
    if mistake["type"] in ("tuple_type", "model_type"):
        return "expected a list" if mistake["type"] == "tuple_type" else "expected keys and values"
    return mistake["msg"].removeprefix("Value error, ")


def _hint(word: str, known: list[str]) -> str:
    return "".join(f" (did you mean {close}?)" for close in get_close_matches(word, known, n=1))


def _placed(place: Place, mistake: str, lines: dict[Place, int]) -> str:
    while place not in lines:
        place, mistake = place[:-1], f"{place[-1]}: {mistake}" if place[-1] else mistake
    path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
    return f"Line {lines[place]}, {path.lstrip('.') or 'at the top'}: {mistake}."
