"""Parses a rule set's YAML, and reports each mistake with its line and key."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from importlib.resources import files
from itertools import islice

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from arr_ingest.processor.hidden_rules import hidden_rules
from counterfoil_contracts.arr_ingest.rule_sets import CheckedRules, InvalidRules, RuleWarning
from counterfoil_contracts.arr_ingest.rules import (
    NOT_A_COMMISSION,
    ChannelRule,
    PriceRule,
    RuleSet,
    ZeroRule,
    code_in,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.validation import invalid
from counterfoil_runtime import plain_yaml

Place = tuple[str | int, ...]

_MAX_VALUES = 20_000  # aliases can multiply a small file
_MAX_DEPTH = 8
_MAX_REPORTED = 10
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_KEYS = {
    field.alias or name
    for model in (RuleSet, ChannelRule, PriceRule, ZeroRule)
    for name, field in model.model_fields.items()
}


def default_rules() -> str:
    return (files(__package__) / "default_rules.yaml").read_text(encoding="utf-8")


def parse_rules(text: str) -> RuleSet:
    return _parse(text, {})


def check_rules(text: str) -> CheckedRules:
    """Parses the text, and warns of each rule that earlier ones hide."""
    lines: dict[Place, int] = {}
    rules = _parse(text, lines)
    warnings = (
        RuleWarning(code="hidden_rule", line=lines[key, index], detail=detail)
        for key, index, detail in islice(hidden_rules(rules), _MAX_REPORTED)
    )
    return CheckedRules(rules=rules, warnings=tuple(warnings))


def _parse(text: str, lines: dict[Place, int]) -> RuleSet:
    content = _to_python(_compose(text), (), lines)
    try:
        rules = RuleSet.model_validate(content)
        mistakes = list(_unknown_channels(rules))
    except ValidationError as error:
        mistakes = [
            (mistake["loc"], _explain(mistake))
            for mistake in error.errors()
            # pydantic counts only valid items, so it calls a list of wrong ones too short as well.
            if not (mistake["type"] == "too_short" and mistake["input"])
        ]
    if mistakes := mistakes[:_MAX_REPORTED]:
        raise InvalidRules(
            Text.sentences(_with_location(*mistake, lines) for mistake in mistakes),
            errors=[{"field": ".".join(map(str, at)), "detail": cause} for at, cause in mistakes],
        )
    return rules


def _compose(text: str) -> yaml.Node:
    """Leaves every value a string, since YAML would read `NO` as false and `010` as eight."""
    try:
        root: yaml.Node | None = yaml.compose(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InvalidRules(plain_yaml.explain(error)) from None
    except RecursionError:
        raise InvalidRules(Text("This is not YAML: it is nested too deeply.")) from None
    if not isinstance(root, yaml.MappingNode):
        cause = Text('A rule set is a mapping, with lines such as "default_channel: Direct".')
        raise InvalidRules(plain_yaml.with_look_alike(cause, root.start_mark) if root else cause)
    return root


def _to_python(node: yaml.Node, place: Place, lines: dict[Place, int]) -> object:
    lines.setdefault(place, node.start_mark.line + 1)
    if len(lines) > _MAX_VALUES or len(place) > _MAX_DEPTH:
        raise InvalidRules(
            Text("Line {line}: the rule set is too large or nested too deeply.", line=lines[place])
        )
    if isinstance(node, yaml.SequenceNode):
        return [_to_python(item, (*place, index), lines) for index, item in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        if _CONTROL.search(node.value):
            raise InvalidRules(
                Text(
                    "Line {line}: the value has a control character. "
                    "In double quotes, write a backslash twice.",
                    line=lines[place],
                )
            )
        return node.value
    mapping = {}
    for key, value in node.value:
        name, line = key.value if isinstance(key, yaml.ScalarNode) else "?", key.start_mark.line + 1
        if name in mapping:
            raise InvalidRules(
                Text("Line {line}: `{key}` is given twice. Keep one.", line=line, key=name)
            )
        lines[(*place, name)] = line
        mapping[name] = _to_python(value, (*place, name), lines)
    return mapping


def _unknown_channels(rules: RuleSet) -> Iterator[tuple[Place, Text]]:
    names = rules.channel_names()
    for key, conditions in (("prices", rules.prices), ("zero", rules.zero)):
        for index, condition in enumerate(conditions):
            for wanted in condition.channel:
                if not any(code_in(name, (wanted,)) for name in names):
                    cause = Text("there is no channel {name}", name=wanted)
                    yield (key, index, "channel"), _with_suggestion(cause, wanted, names)


def _explain(mistake: ErrorDetails) -> Text:
    match mistake:
        case {"type": "extra_forbidden", "loc": (*_, str(key))}:
            if "：" in key:
                return Text("write the colon in ASCII, with a space after it")
            return _with_suggestion(Text("unknown key"), key, sorted(_KEYS - {key}))
        case {"input": ""}:
            return Text("it has no value; give one, or leave it out")
        case {"type": "tuple_type"}:
            return Text("expected a list")
        case {"type": "model_type"}:
            return Text("expected keys and values")
        case {"type": "decimal_parsing", "loc": (*_, "commission")}:
            return NOT_A_COMMISSION
    cause: Text = invalid([mistake]).members["errors"][0]["detail"]
    return cause


def _with_suggestion(cause: Text, word: str, known: list[str]) -> Text:
    if close := get_close_matches(word, known, n=1):
        return Text("{cause} (did you mean {word}?)", cause=cause, word=close[0])
    return cause


def _with_location(place: Place, cause: Text, lines: dict[Place, int]) -> Text:
    """A missing key has no line, so it is reported at its parent's."""
    while place not in lines:
        place, key = place[:-1], place[-1]
        cause = Text("{label}: {value}", label=key, value=cause) if key else cause
    path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
    key = path.lstrip(".") or Text("at the top")
    return Text("Line {line}, {key}: {cause}.", line=lines[place], key=key, cause=cause)
