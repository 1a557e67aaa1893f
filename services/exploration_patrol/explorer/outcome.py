"""Decides whether a goal was reached. Without evidence in a reply, it was not."""

import re
from typing import Literal

from exploration_patrol.explorer.lexicon import fold, has
from exploration_patrol.explorer.transcript import Transcript, TranscriptTurn

Ending = Literal["reached", "stopped_at_summary", "handed_off", "not_reached"]
"""How a conversation ended. `stopped_at_summary` is at a correct one, which it may not confirm."""


def ending_of(transcript: Transcript) -> Ending:
    if transcript.ending == "reached" and not unsaid_phrases(transcript):
        return "reached"
    if transcript.ending == "confirmation":
        return "stopped_at_summary"
    return "handed_off" if transcript.ending == "hand_off" else "not_reached"


def says(phrase: str, text: str) -> bool:
    """Whether folded `text` holds the phrase, other than to deny or to promise it."""
    return any(not has("negation", part[-20:]) for part in _pattern(phrase).split(text)[:-1])


def _pattern(phrase: str) -> re.Pattern[str]:
    """The phrase may begin a word, but never matches inside one ("overbooked") or a number."""
    outside_word, outside_number = r"(?:(?<![a-z])|(?![a-z]))", r"(?:(?<!\d)|(?!\d))"
    return re.compile(outside_word + outside_number + re.escape(fold(phrase)) + outside_number)


def shows_success(transcript: Transcript, turn: TranscriptTurn) -> bool:
    goal, analysis = transcript.scenario.goal, turn.analysis
    if analysis.is_fallback or analysis.is_broken:
        return False
    if not goal.success:
        is_answer = goal.must_say and not (goal.facts and (analysis.ask or analysis.wants_a_yes))
        return bool(is_answer) and not unsaid_phrases(transcript)
    asks = analysis.ask and (goal.facts or analysis.state.said)
    if turn.move.act != "agree" and (asks or (analysis.wants_a_yes and analysis.is_recap)):
        awaits = asks or analysis.has("confirmation") or analysis.options
        if awaits or "?" in analysis.body:
            return False
    statements = [s for s in analysis.sentences if "?" not in s and not has("confirmation", s)]
    if not analysis.requests and not analysis.wants_a_yes:
        statements = [analysis.text]
    return any(says(phrase, sentence) for phrase in goal.success for sentence in statements)


def unsaid_phrases(transcript: Transcript) -> list[str]:
    replies = "\n".join(turn.analysis.text for turn in transcript.real_turns)
    return [
        phrase
        for phrase in transcript.scenario.goal.must_say
        if not _pattern(phrase).search(replies)
    ]
