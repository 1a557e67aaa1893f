"""Reads a session's trail for the target's faults. A fault of the explorer's is never one."""

from collections.abc import Sequence

from exploration_patrol.explorer.detectors import progress, values, wording
from exploration_patrol.explorer.detectors.sighting import Sighting
from exploration_patrol.explorer.trail import Lessons, Trail


def detect(trail: Trail, others: Sequence[Lessons]) -> list[Sighting]:
    """`others` are the conversations whose values have no business in this one."""
    leaks = list(values.leaks(trail, others))
    found = [
        *wording.broken_replies(trail),
        *wording.wrong_language(trail),
        *wording.wrong_answers(trail),
        *progress.dead_ends(trail),
        *progress.loops(trail),
        *progress.repeated_questions(trail),
        *leaks,
        *values.wrong_values(trail, besides=leaks),
    ]
    first_of_each = {(each.kind, each.subject): each for each in reversed(found)}
    return list(reversed(first_of_each.values()))
