"""Finds a goal's phrases in the target's replies."""

import re

from exploration_patrol.explorer.lexicon import fold, has
from exploration_patrol.explorer.transcript import Transcript, TranscriptTurn


def says(phrase: str, text: str) -> bool:
    """Whether folded `text` holds the phrase, other than to deny or to promise it."""
    return any(not has("negation", part[-20:]) for part in _pattern(phrase).split(text)[:-1])


def _pattern(phrase: str) -> re.Pattern[str]:
    """The phrase may begin a word, but never matches inside one ("overbooked") or a number."""
    outside_word, outside_number = r"(?:(?<![a-z])|(?![a-z]))", r"(?:(?<!\d)|(?!\d))"
    return re.compile(outside_word + outside_number + re.escape(fold(phrase)) + outside_number)


def claimed_phrases(transcript: Transcript, turn: TranscriptTurn) -> list[str]:
    """The phrases by which a reply claims success: a goal's `success`, or else its `must_say`."""
    goal, analysis = transcript.scenario.goal, turn.analysis
    if analysis.is_fallback or analysis.is_broken:
        return []
    if not goal.success:
        goes_on = goal.facts and (analysis.ask or analysis.wants_a_yes)
        return [] if goes_on or unsaid_phrases(transcript) else [*goal.must_say]
    asks = analysis.ask and (goal.facts or analysis.state.said)
    if turn.move.act != "agree" and (asks or (analysis.wants_a_yes and analysis.is_recap)):
        awaits = asks or analysis.has("confirmation") or analysis.options
        if awaits or "?" in analysis.body:
            return []
    statements = [s for s in analysis.sentences if "?" not in s and not has("confirmation", s)]
    if not analysis.requests and not analysis.wants_a_yes:
        statements = [analysis.text]
    return [phrase for phrase in goal.success if any(says(phrase, s) for s in statements)]


def unsaid_phrases(transcript: Transcript) -> list[str]:
    replies = "\n".join(turn.analysis.text for turn in transcript.real_turns)
    return [
        phrase
        for phrase in transcript.scenario.goal.must_say
        if not _pattern(phrase).search(replies)
    ]
