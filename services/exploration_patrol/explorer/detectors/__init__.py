"""Finds the target's faults in a transcript. A mistake of the explorer's is never reported."""

from collections.abc import Sequence

from exploration_patrol.explorer.detectors import content, progress, swallowed, swaps, values
from exploration_patrol.explorer.detectors.detection import Detection
from exploration_patrol.explorer.transcript import Observations, Transcript


def detect(transcript: Transcript, others: Sequence[Observations]) -> list[Detection]:
    """`others` are other users' sessions. A value of theirs in this transcript is a leak."""
    leaks = list(values.leaks(transcript, others))
    found = [
        *content.broken_replies(transcript),
        *content.wrong_language(transcript),
        *content.wrong_answers(transcript),
        *progress.dead_ends(transcript),
        *progress.loops(transcript),
        *progress.repeated_questions(transcript),
        *leaks,
        *swallowed.swallowed_sentences(transcript),
        *swaps.swapped_values(transcript),
        *values.wrong_values(transcript, besides=leaks),
    ]
    first_of_each = {(each.kind, each.subject): each for each in reversed(found)}
    return list(reversed(first_of_each.values()))
