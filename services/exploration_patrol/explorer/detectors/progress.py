"""Detects conversations that make no progress: dead ends, loops and repeated questions."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile

from counterfoil_contracts.i18n import Text
from exploration_patrol.explorer.detectors.detection import Detection, label_text, quoted, times
from exploration_patrol.explorer.lexicon import CUES
from exploration_patrol.explorer.transcript import Transcript, TranscriptTurn


def dead_ends(transcript: Transcript) -> Iterator[Detection]:
    if transcript.ending not in ("stuck", "hand_off", "cut_off"):
        return
    real = _before_any_correction(transcript)
    handed_off = transcript.ending == "hand_off" and len(real) == len(transcript.real_turns)
    if handed_off and not real[-1].analysis.is_fallback:
        real = real[:-1]
    run = list(takewhile(lambda t: t.analysis.is_fallback, reversed(real)))[::-1]
    fair = [turn for turn in run if turn.move.plain and not _was_refused(turn)]
    if len(run) >= (2 if handed_off else 3) and len(fair) >= len(run) - 1:
        summary = Text(
            "did not understand me {times} in a row, from {message}",
            times=times(len(run)),
            message=quoted(fair[0].move.text),
        )
        yield Detection("dead_end", transcript.scenario.goal.text, summary, run)


def loops(transcript: Transcript) -> Iterator[Detection]:
    if transcript.ending not in ("stuck", "cut_off"):
        return
    real = _before_any_correction(transcript)
    if any(map(_was_refused, real)) or any(map(_was_a_guess, pairwise(real))):
        return
    rounds: defaultdict[str, list[TranscriptTurn]] = defaultdict(list)
    for turn in real:
        # A target may ask again for a value that it can't find in a sentence.
        if not turn.analysis.is_fallback and not _asks_for_it_bare(turn):
            rounds[turn.analysis.gist].append(turn)
    again = [same for same in rounds.values() if len(same) > 1]
    if not any(real[-1] in same for same in again):
        return
    longest = max(again, key=len)
    # A target that repeats one question, with a reason each time, is rejecting the value.
    if len(again) == 1 and longest[-1].analysis.ask and not _is_unexplained(longest[-1]):
        return
    if len(longest) >= 3 or len(again) >= 3:
        summary = Text(
            "came back to {reply} {times}",
            reply=quoted(longest[-1].analysis.reply),
            times=times(len(longest)),
        )
        yield Detection("loop", transcript.scenario.goal.text, summary, longest)


def repeated_questions(transcript: Transcript) -> Iterator[Detection]:
    real = _before_any_correction(transcript)
    asking: defaultdict[str, list[TranscriptTurn]] = defaultdict(list)
    for turn in transcript.turns[: transcript.turns.index(real[-1]) + 1] if real else ():
        if ask := turn.analysis.ask:
            asking[ask.facts[0].label].append(turn)
    for label, asks in asking.items():
        for before, again in pairwise(asks):
            if _asks_needlessly(transcript, before, again):
                answer = transcript.turns[transcript.turns.index(before) + 1]
                shown = [key for key, _ in groupby([before, answer, again])]
                summary = Text(
                    "asked for my {label} {times}, though I had given it",
                    label=label_text(label, transcript),
                    times=times(len(asks)),
                )
                yield Detection("repeated_question", label, summary, shown)


def _asks_needlessly(transcript: Transcript, before: TranscriptTurn, again: TranscriptTurn) -> bool:
    first, second = before.analysis.ask, again.analysis.ask
    assert first is not None
    assert second is not None
    answer, *later = transcript.turns[transcript.turns.index(before) + 1 :]
    if answer.move.act != "answer" or not _was_taken(answer):
        return False
    # After an unusual answer, it is a fault only if the target moved on and later asked again.
    if not answer.move.plain:
        went_on = again is not answer and answer.analysis.ask and not answer.analysis.explains
        return (
            bool(went_on)
            and first.question == second.question
            and not any(f.made_up for f in again.held)
        )
    if answer.analysis.has("rejection") or again.analysis.has("rejection"):
        return False
    if len(first.facts) > 1 and first.question == second.question and again is answer:
        return False
    qualifiers = [{m[0] for m in CUES["qualifier"].finditer(a.question)} for a in (first, second)]
    if first.question != second.question and (not second.sure or qualifiers[1] - qualifiers[0]):
        return False
    # A differently worded question may have been for a fact that the explorer never gave.
    never_given = transcript.turns[-1].analysis.state.unsaid and transcript.ending != "cut_off"
    if first.question != second.question and never_given and not again.analysis.has("again"):
        return False
    if again is not answer:
        return not answer.analysis.is_fallback
    if later and later[0].move.text == answer.move.text and not later[0].analysis.is_fallback:
        following = later[0].analysis.ask
        if following is None or following.facts[0].label != second.facts[0].label:
            return True  # the target accepted the same answer the second time
    never_taken = transcript.ending == "stuck" and again.analysis.is_fallback
    return second.sure and (never_taken or _is_unexplained(again))


def _is_unexplained(turn: TranscriptTurn) -> bool:
    analysis = turn.analysis
    echoed = any(fact in analysis.echoes for fact in turn.move.facts)
    return turn.move.plain and (echoed or not analysis.explains)


def _asks_for_it_bare(turn: TranscriptTurn) -> bool:
    ask = turn.analysis.ask
    return turn.move.framed and ask is not None and ask.facts[0].label == turn.move.facts[0].label


def _was_taken(turn: TranscriptTurn) -> bool:
    return {*turn.move.facts} <= {*turn.held}


def _was_refused(turn: TranscriptTurn) -> bool:
    return bool(turn.move.facts) and turn.analysis.has("rejection")


def _was_a_guess(pair: tuple[TranscriptTurn, TranscriptTurn]) -> bool:
    """Whether the explorer answered without knowing what the target had asked for."""
    asked, answered = pair
    wanted = asked.analysis.requests or asked.analysis.options
    if answered.move.act == "agree":
        is_due = asked.analysis.has("confirmation") and not asked.analysis.state.unsaid
        return not (is_due or asked.analysis.is_recap)
    if asked.analysis.ask and asked.analysis.ask.basis == "blind":
        return not _was_taken(answered)
    # If the target repeats a statement with a remark before it, that statement was a prompt.
    prompted = asked.analysis.text != answered.analysis.text and not _was_taken(answered)
    return answered.move.act == "guess" and bool(wanted or prompted)


def _before_any_correction(transcript: Transcript) -> list[TranscriptTurn]:
    """After a correction, a target may reasonably repeat its questions."""
    return list(takewhile(lambda turn: turn.move.act != "correct", transcript.real_turns))
