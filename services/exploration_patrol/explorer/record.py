"""The explorer's first-person record of a session."""

from collections.abc import Sequence

from counterfoil_contracts.exploration_patrol.sessions import Emotion, Experience
from exploration_patrol.explorer.detectors.sighting import Sighting, quoted, times
from exploration_patrol.explorer.outcome import unsaid_phrases
from exploration_patrol.explorer.trail import Ending, Trail

_MISLEADING = ("contradiction", "ignored_correction", "wrong_answer")
_HOW_IT_ENDED: dict[Ending, str] = {
    "reached": "I saw the words that mean success.",
    "finished": "The target had no more to ask.",
    "confirmation": "I stopped where my next word might have been taken for a yes.",
    "hand_off": "I stopped at a hand-off to a person.",
    "mismatch": "I did not agree, because the summary was not what I had asked for.",
    "broken": "I stopped at a reply that I could not use.",
    "stuck": "I gave up, because I was getting nowhere.",
    "stumped": "I did not know what to answer, which may be my fault and not the target's.",
    "cut_off": "The session ended before the conversation did.",
}


def record(trail: Trail, sightings: Sequence[Sighting], failures: Sequence[str]) -> Experience:
    """`failures` tell why messages got no reply."""
    achieved = trail.ending == "reached" and not unsaid_phrases(trail)
    blockers = [s.summary for s in sightings if s.kind not in _MISLEADING]
    if failures:
        blockers.append(f"failed to reply {times(len(failures))}")
    if trail.ending in ("stumped", "stuck") and not sightings:
        blockers.append(f"left me at {quoted(trail.exchanges[-1].reading.reply)}")
    misled = [
        f"turn {s.exchanges[-1].turn_no}: {s.summary}" for s in sightings if s.kind in _MISLEADING
    ]
    notes = [f"I wanted this: {quoted(trail.scenario.goal.text)}.", _HOW_IT_ENDED[trail.ending]]
    notes += dict.fromkeys(failures)
    if not achieved:
        notes.append("With no evidence of success, the goal is unverified.")
    return Experience(
        goal_achieved=achieved,
        blockers=tuple(blocker[:500] for blocker in blockers[:20]),
        misled=tuple(each[:500] for each in misled[:20]),
        emotion=_emotion(achieved, bool(blockers), bool(misled) or trail.ending == "stumped"),
        notes=" ".join(notes),
    )


def _emotion(achieved: bool, blocked: bool, puzzled: bool) -> Emotion:
    if puzzled:
        return "confused"
    if blocked:
        return "neutral" if achieved else "frustrated"
    return "positive" if achieved else "neutral"
