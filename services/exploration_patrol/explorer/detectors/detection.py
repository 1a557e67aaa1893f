"""A fault that one session showed, and the parts from which its summary is worded."""

from collections.abc import Sequence
from dataclasses import dataclass

from counterfoil_contracts.exploration_patrol.findings import FindingKind
from counterfoil_contracts.i18n import Text
from exploration_patrol.explorer.transcript import Transcript, TranscriptTurn

SAMPLE_LABELS = {
    "email": Text.with_context("fact label", "email"),
    "phone": Text.with_context("fact label", "phone"),
    "address": Text.with_context("fact label", "address"),
    "name": Text.with_context("fact label", "name"),
    "nights": Text.with_context("fact label", "nights"),
    "rooms": Text.with_context("fact label", "rooms"),
    "people": Text.with_context("fact label", "people"),
    "quantity": Text.with_context("fact label", "quantity"),
    "time": Text.with_context("fact label", "time"),
    "date": Text.with_context("fact label", "date"),
}
"""The concepts in concepts.toml that have a `sample`."""
_TIMES = {
    1: Text.with_context("how often", "once"),
    2: Text.with_context("how often", "twice"),
    3: Text.with_context("how often", "three times"),
    4: Text.with_context("how often", "four times"),
}


@dataclass(frozen=True)
class Detection:
    kind: FindingKind
    subject: str
    """Detections with the same kind and subject are one finding, so this is never translated."""
    summary: Text
    """What the target did, as the user would say it."""
    turns: Sequence[TranscriptTurn]


def quoted(text: str) -> str:
    line = " ".join(text.split())
    return f"“{line[:100]}…”" if len(line) > 100 else f"“{line}”"


def times(count: int) -> Text:
    return _TIMES.get(count) or Text.with_context("how often", "{count} times", count=count)


def label_text(label: str, transcript: Transcript) -> Text:
    """A label from the goal is its author's word. A sample's label is ours, and is translated."""
    if label in SAMPLE_LABELS and label not in transcript.scenario.goal.facts:
        return SAMPLE_LABELS[label]
    return Text.verbatim(label)
