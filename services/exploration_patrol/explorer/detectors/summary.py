"""Decides whether the values that the target has shown are the ones that the user gave."""

from exploration_patrol.explorer.detectors.swallowed import swallowed
from exploration_patrol.explorer.detectors.swaps import swaps
from exploration_patrol.explorer.detectors.values import misstated
from exploration_patrol.explorer.transcript import Transcript, TranscriptTurn


def shows_a_wrong_value(transcript: Transcript) -> bool:
    """A wrong value stands until a later reply states it rightly: a bare "Go ahead?" doesn't."""
    wrong: set[str | None] = set()
    for turn in transcript.real_turns:
        restated = {fact.label for fact in turn.analysis.echoes}
        wrong -= {*restated, None} if turn.analysis.is_recap else restated
        wrong |= _wrong_fields(transcript, turn)
    return bool(wrong) or _took_a_correction_as_an_answer(transcript)


def _took_a_correction_as_an_answer(transcript: Transcript) -> bool:
    """Whether the question that a correction interrupted was never asked again."""
    held = {fact.label for fact in transcript.turns[-1].held}
    interrupted = (transcript.before(turn) for turn in transcript.of("correct"))
    asks = (turn.analysis.ask for turn in interrupted if turn)
    return any(ask.sure and ask.facts[0].label not in held for ask in asks if ask)


def _wrong_fields(transcript: Transcript, turn: TranscriptTurn) -> set[str | None]:
    """Their labels, and None for a field that can't be named."""
    taken = (each for each in swallowed(transcript, turn) if not each.is_free_text)
    return {
        *(fact.label for fact, _ in misstated(transcript, turn)),
        *(swap.one.label for swap in swaps(transcript, turn)),
        *(each.field.label if each.field else None for each in taken),
    }
