"""Finds the values that a reply states in place of a fact's value."""

import re
from collections.abc import Iterator

from exploration_patrol.explorer.facts import PLACES, GoalFact
from exploration_patrol.explorer.lexicon import fold, terms
from exploration_patrol.explorer.mentions import alphanumeric, mentions
from exploration_patrol.explorer.reply_analysis import ReplyAnalysis

_FIELD = re.compile(r"([^\n,;:|。.(]{1,25})[:=] ?([^\n,;:|。.()!?]{1,60})")
_ADDRESSED = re.compile(
    r"\b(?:[Uu]nder(?: the name(?: of)?)?|name (?:of|is)|[Tt]hanks,?|[Tt]hank you,?|for)"
    r" ([A-Z][a-z]+(?: [A-Z][a-z]+)?)"
)
_BARE_COUNT = re.compile(
    r"(?:(?<=: )|(?<=\D:)|(?<= [x×] ))\d\d?(?=[\n;,。]|\.(?!\d)|$)|\b\d\d?(?= [x×] )"
)
# An airport's code or a city's short name, as in LHR, NYC and 沪, can't be checked.
_PLACE_CODE = re.compile(r"[A-Z]{1,3}(?![A-Za-z])|[\u4e00-\u9fff]$")
_BETWEEN_CHOICES = re.compile(r"[,:/、()?]| or | and |还是|或者?")
_PRICE = re.compile(r"(?: at| for)? ?[$£€¥]\d[\d.]*(?: (?:a|per) [a-z]+)?|\d[\d.]*元(?:/.)?")
_HOW_MANY = re.compile(r"how many ([a-z]+?)s?\b|(?:几|多少)([\u4e00-\u9fff])")


def conflicting_values(
    fact: GoalFact, analysis: ReplyAnalysis, asked_with: ReplyAnalysis | None, *, sums_up: bool
) -> list[str]:
    """Unless the reply `sums_up`, only a value that stands beside the fact's name counts."""
    text = analysis.body
    if fact.kind == "count" and fact.core:
        counted = list(_counts(fact, text, asked_with)) or _bare_counts(fact, analysis)
        return [] if any(map(fact.is_in, counted)) else counted
    if fact.is_in(text):
        return []
    fields = [value.strip() for name, value in _FIELD.findall(text) if _names(fact, name)]
    if fact.kind in ("name", "address"):
        named = map(fold, _ADDRESSED.findall(analysis.reply)) if fact.kind == "name" else ()
        spoken = [n for n in named if sums_up and not mentions(n) and not PLACES.search(n)]
        found = [v for v in [*fields, *spoken] if _is_another(fact, v)]
        return found or (_renumbered(fact, text) if fact.kind == "address" else [])
    if fact.kind == "place" and fields:
        written = (value for value in fields if not _PLACE_CODE.match(analysis.as_written(value)))
        return [value for value in written if not terms(value) & terms(fact.value)]
    scope = text if sums_up else "\n".join(_beside_its_name(fact, text))
    if fact.kind == "place":
        return PLACES.findall(scope)
    if fact.kind == "text":
        chosen = [choice for choice in _choices(fact, asked_with) if choice in scope]
        rest = terms(text) - terms(fact.label) - terms(" ".join(chosen))
        return [] if terms(fact.value) & rest else chosen
    return list(_same_shape(fact, scope))


def _names(fact: GoalFact, text: str) -> bool:
    named = fact.concept and fact.concept.names.search(text.strip())
    return bool(named) or fold(fact.label) in text


def _beside_its_name(fact: GoalFact, text: str) -> Iterator[str]:
    return (clause for clause in re.split(r"[\n;。!?]|[,.] |,(?!\d)", text) if _names(fact, clause))


def _is_another(fact: GoalFact, value: str) -> bool:
    """A short form, such as a surname with a title, is not another name."""
    given = fold(fact.value)
    if fact.kind == "name" and not given.isascii():
        return not value.startswith(given[0])
    return "*" not in value and not terms(value) & terms(given)


def _renumbered(fact: GoalFact, text: str) -> list[str]:
    pattern = re.sub(r"\d+", r"\\d+", re.escape(fold(fact.value)))
    return re.findall(pattern, text)


def _counts(fact: GoalFact, text: str, asked_with: ReplyAnalysis | None) -> Iterator[str]:
    assert fact.core is not None
    units = [fold(fact.label).removesuffix("s"), fold(fact.value)[fact.core.end :].strip()]
    if asked_with and (noun := _HOW_MANY.search(asked_with.body)):
        units.append(noun[1] or noun[2])
    known = [re.escape(unit) for unit in units if unit not in ("", "个")]
    unit = "|".join([*known, *([fact.concept.units.pattern] if fact.concept else [])])
    for mention in mentions(text):
        before, after = text[: mention.start][-30:], text[mention.end :]
        field = re.search(r"([^\n,;:|。.]+?) ?(?:[:=为]| is| to|改成) ?$", before)
        led = fact.concept and fact.concept.before.search(before[-17:].rstrip())
        if mention.kind == "number" and (
            re.match(rf"[ -]?(?:[a-z]+ ){{0,2}}?(?:{unit})", after)
            or before.rstrip().endswith(fold(fact.label))
            or (field and (_names(fact, field[1]) or re.search(unit, field[1])))
            or (led and before.rstrip().endswith(led[0]))
        ):
            yield mention.text


def _bare_counts(fact: GoalFact, analysis: ReplyAnalysis) -> list[str]:
    """The unlabelled counts in a summary that repeats every fact except this count."""
    if not analysis.is_recap or {*analysis.state.said} - {*analysis.echoes} != {fact}:
        return []
    counts = (match[0] for match in _BARE_COUNT.finditer(analysis.body))
    return [count for count in counts if not any(each.is_in(count) for each in analysis.echoes)]


def _choices(fact: GoalFact, asked_with: ReplyAnalysis | None) -> list[str]:
    """The other choices that the target offered when it asked for the fact."""
    if asked_with is None:
        return []
    if asked_with.options:
        offered = [re.split(r"[,(]| - ", option.text)[0] for option in asked_with.options]
    else:
        lists = (s for s in asked_with.sentences if fact.is_in(s))
        offered = _BETWEEN_CHOICES.split(_PRICE.sub(",", next(lists, "")))
    choices = (choice.strip(" .。") for choice in offered)
    return [c for c in choices if len(c) > 1 and not (_names(fact, c) or fact.is_in(c))]


def _same_shape(fact: GoalFact, text: str) -> Iterator[str]:
    given = alphanumeric(fold(fact.value))
    for mention in mentions(text):
        if fact.core:
            fits = mention.kind == ("money" if fact.kind == "amount" else fact.core.kind)
        elif fact.kind == "email":
            fits = mention.kind == "email"
        else:
            shapes = {re.sub(r"\d", "0", each) for each in (given, alphanumeric(mention.text))}
            fits = mention.kind in ("code", "number") and len(shapes) == 1 and len(given) > 3
        if fits:
            yield mention.text
