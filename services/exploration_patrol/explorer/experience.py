"""Writes the explorer's first-person report on a session."""

from collections.abc import Sequence

from counterfoil_contracts.exploration_patrol.sessions import Emotion, StoredExperience
from counterfoil_contracts.i18n import Text
from exploration_patrol.explorer.detectors.detection import Detection, quoted, times
from exploration_patrol.explorer.outcome import ending_of
from exploration_patrol.explorer.transcript import StopReason, Transcript

_MISLEADING = (
    "contradiction",
    "ignored_correction",
    "swallowed_sentence",
    "swapped_values",
    "wrong_answer",
)
_ENDING_NOTES: dict[StopReason, Text] = {
    "reached": Text("I saw the words that mean success."),
    "finished": Text("The target had no more to ask."),
    "confirmation": Text("I stopped where my next word might have been taken for a yes."),
    "hand_off": Text("I stopped at a hand-off to a person."),
    "mismatch": Text("I did not agree, because the summary was not what I had asked for."),
    "wrong_result": Text(
        "I saw the words that mean success, but with a value that I had not asked for."
    ),
    "unfounded": Text(
        "I saw the words that mean success, but no sign that the target had done the task."
    ),
    "broken": Text("I stopped at a reply that I could not use."),
    "stuck": Text("I gave up, because I was getting nowhere."),
    "stumped": Text("I did not know how to go on, which may be my fault and not the target's."),
    "cut_off": Text("The session ended before the conversation did."),
}


def experience_of(
    transcript: Transcript, detections: Sequence[Detection], failures: Sequence[Text]
) -> StoredExperience:
    """`failures` has the cause for each message that got no reply."""
    ending = ending_of(transcript)
    achieved = ending == "reached"
    blockers = [each.summary for each in detections if each.kind not in _MISLEADING]
    if failures:
        blockers.append(Text("failed to reply {times}", times=times(len(failures))))
    if transcript.ending in ("stumped", "stuck") and not detections:
        blockers.append(
            Text("left me at {reply}", reply=quoted(transcript.turns[-1].analysis.reply))
        )
    misled = [
        Text("turn {turn_no}: {summary}", turn_no=each.turns[-1].turn_no, summary=each.summary)
        for each in detections
        if each.kind in _MISLEADING
    ]
    notes = [
        Text("I wanted this: {goal}.", goal=quoted(transcript.scenario.goal.text)),
        _ENDING_NOTES[transcript.ending],
        *dict.fromkeys(failures),
    ]
    if ending == "stopped_at_summary":
        notes.append(Text("With no evidence of success, the goal is unverified."))
    return StoredExperience(
        goal_achieved=achieved,
        blockers=tuple(blocker.shortened(500) for blocker in blockers[:20]),
        misled=tuple(each.shortened(500) for each in misled[:20]),
        emotion=_emotion(achieved, bool(blockers), bool(misled) or transcript.ending == "stumped"),
        notes=Text.sentences(notes),
    )


def _emotion(achieved: bool, blocked: bool, puzzled: bool) -> Emotion:
    if puzzled:
        return "confused"
    if blocked:
        return "neutral" if achieved else "frustrated"
    return "positive" if achieved else "neutral"
