"""Whether a goal was reached. With no evidence of it, it was not."""

import re

from exploration_patrol.explorer.trail import Exchange, Trail
from exploration_patrol.explorer.words import fold, has


def says(phrase: str, text: str) -> bool:
    """Whether folded `text` holds the phrase, other than to deny or to promise it."""
    return any(not has("negation", part[-20:]) for part in _pattern(phrase).split(text)[:-1])


def _pattern(phrase: str) -> re.Pattern[str]:
    """It may begin a word, but is not found inside one ("overbooked") or inside a number."""
    outside_word, outside_number = r"(?:(?<![a-z])|(?![a-z]))", r"(?:(?<!\d)|(?!\d))"
    return re.compile(outside_word + outside_number + re.escape(fold(phrase)) + outside_number)


def shows_success(trail: Trail, exchange: Exchange) -> bool:
    goal, reading = trail.scenario.goal, exchange.reading
    if reading.is_fallback or reading.is_broken:
        return False
    if not goal.success:
        is_answer = goal.must_say and not (goal.facts and (reading.ask or reading.wants_a_yes))
        return bool(is_answer) and not unsaid_phrases(trail)
    asks = reading.ask and (goal.facts or reading.standing.said)
    if exchange.move.act != "agree" and (asks or (reading.wants_a_yes and reading.is_recap)):
        awaits = asks or reading.has("confirmation") or reading.options
        if awaits or "?" in reading.body:
            return False
    statements = [s for s in reading.sentences if "?" not in s and not has("confirmation", s)]
    if not reading.requests and not reading.wants_a_yes:
        statements = [reading.text]
    return any(says(phrase, sentence) for phrase in goal.success for sentence in statements)


def unsaid_phrases(trail: Trail) -> list[str]:
    replies = "\n".join(exchange.reading.text for exchange in trail.in_earnest)
    return [
        phrase for phrase in trail.scenario.goal.must_say if not _pattern(phrase).search(replies)
    ]
