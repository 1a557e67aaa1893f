"""Invents values: a slip, which the explorer later corrects, or a planted value that may leak."""

import re
from collections.abc import Collection
from random import Random

from counterfoil_text.language import language_of
from counterfoil_text.numerals import SMALL_WORDS
from exploration_patrol.explorer.facts import GoalFact
from exploration_patrol.explorer.lexicon import KINDS, fold
from exploration_patrol.explorer.mentions import ValueMention, mentions

PRIVATE_KINDS = ("name", "phone", "email", "code", "address")
_DRAWS = 20  # the names are few, and a long campaign may have used them all
_HAN_DIGITS = "零一两三四五六七八九"
_NEXT_DAY = {"today": "tomorrow", "tomorrow": "today", "yesterday": "today"}
_NEXT_DAY |= {"今天": "明天", "明天": "后天", "后天": "明天", "昨天": "前天", "前天": "昨天"}


def slip(fact: GoalFact) -> GoalFact | None:
    """A value near the true one, written the same way, so that the target is likely to take it."""
    if fact.core is None:
        return _same_shape(fact, Random(0)) if fact.kind in (*PRIVATE_KINDS, "place") else None
    near = _near(fact.core)
    if near is None or not mentions(fold(near)):
        return None
    return fact.with_value(fold(fact.value).replace(fact.core.text, near, 1))


def planted(fact: GoalFact, random: Random, used: Collection[str]) -> GoalFact | None:
    """A value that no earlier conversation `used`, or its leak would look like an echo."""
    for _ in range(_DRAWS):
        if (drawn := _same_shape(fact, random)) is None or drawn.value not in used:
            break
    return drawn


def _same_shape(fact: GoalFact, random: Random) -> GoalFact | None:
    language = language_of(fact.value)
    if fact.kind == "name":
        parts = [random.choice(names) for names in KINDS["names"][language]]
        if language == "zh":
            return fact.with_value("".join(parts))
        return fact.with_value(" ".join(parts[: len(fact.value.split())]))
    if fact.kind == "place":
        others = [place for place in KINDS["places"][language][:7] if place != fact.value]
        return fact.with_value(random.choice(others))
    if fact.kind == "email":
        return fact.with_value(f"patrol{random.randrange(10**5, 10**6)}@example.com")
    places = [digit.start() for digit in re.finditer("[0-9]", fact.value)][-4:]
    if fact.kind not in PRIVATE_KINDS or not places:
        return None
    characters = list(fact.value)
    for place in places:
        characters[place] = random.choice("123456789".replace(characters[place], ""))
    return fact.with_value("".join(characters))


def _near(core: ValueMention) -> str | None:
    text = core.text
    if core.kind == "weekday":
        [day] = core.meanings
        assert isinstance(day, int)
        other = day - 1 if day else 1
        names = KINDS["weekdays"]
        return str(names["en"][other] if text.isascii() else text[:-1] + names["zh"][other])
    if core.kind == "day":
        return _NEXT_DAY.get(text)
    if runs := list(re.finditer(r"(?<!\d)\d+", text)):
        days = [run for run in runs if len(run[0]) <= 2]
        if core.kind == "date" and not days:  # only its year is in digits
            return None
        run = days[-1] if core.kind == "date" else runs[0]
        digits = str(_neighbour(int(run[0]))).zfill(len(run[0]) if run[0][0] == "0" else 0)
        suffix = re.sub(r"^(?:st|nd|rd)\b", "th", text[run.end() :])
        return text[: run.start()] + digits + suffix
    for words in (SMALL_WORDS, list(_HAN_DIGITS)):
        if text in words:
            return words[_neighbour(words.index(text))]
    return None


def _neighbour(value: int) -> int:
    return value + 1 if value in (0, 1, 2, 10) else value - 1
