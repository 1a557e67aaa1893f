"""A fault that one session showed, in the form in which it is stored as a finding."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from uuid import UUID

from counterfoil_contracts.exploration_patrol.findings import FindingKind, Quote, ReportedKind
from counterfoil_contracts.exploration_patrol.sessions import Experience, Turn
from counterfoil_contracts.i18n import Text
from exploration_patrol.explorer.detectors.detection import Detection
from exploration_patrol.explorer.lexicon import fold, terms
from exploration_patrol.explorer.scenario import Scenario
from exploration_patrol.explorer.transcript import TranscriptTurn

_QUOTED_TURNS, _QUOTED_CHARACTERS = 4, 400
_TURN_NUMBER = re.compile(r"\bturn (\d{1,3})\b|第 ?(\d{1,3}) ?轮")
_OTHER_WORDS = re.compile(r"[^\W_a-z\u4e00-\u9fff]+")


@dataclass(frozen=True)
class Fault:
    kind: FindingKind
    subject: str
    """Faults with the same kind and subject are one finding."""
    summary: Text
    turns: Sequence[Turn]
    scenario: Scenario | None
    """What a replay does. None if nothing can replay it."""

    def evidence(self, session_id: UUID) -> list[Quote]:
        return [
            Quote(
                session_id=session_id,
                turn_no=turn.turn_no,
                content=turn.content[:_QUOTED_CHARACTERS],
                reply=(turn.reply or "")[:_QUOTED_CHARACTERS],
            )
            for turn in self.turns[-_QUOTED_TURNS:]
        ]


def detected(detection: Detection, scenario: Scenario) -> Fault:
    # A replay omits the nonsense message, unless that message caused the fault.
    nonsense = detection.turns[-1].move.act == "nonsense"
    # A replay can tell a leaked value from its own only if it plants different values.
    plants = scenario.plants or detection.kind == "leak"
    replay = scenario.model_copy(update={"nonsense": nonsense, "plants": plants})
    turns = plain_turns(detection.turns)
    return Fault(detection.kind, detection.subject, detection.summary, turns, replay)


def reported(experience: Experience, turns: Sequence[Turn]) -> Iterator[Fault]:
    """An outside agent's remarks. Each quotes the turns that it names, or else the last ones."""
    remarks: dict[ReportedKind, Sequence[str]] = {
        "blocker": experience.blockers,
        "misled": experience.misled,
    }
    for kind, each_of_kind in remarks.items():
        for remark in filter(str.strip, each_of_kind):
            named = {int(en or zh) for en, zh in _TURN_NUMBER.findall(fold(remark))}
            shown = [turn for turn in turns if turn.turn_no in named] or turns
            yield Fault(kind, _subject_of(remark), Text.verbatim(remark.strip()), shown, None)


def distinct(faults: Iterable[Fault]) -> list[Fault]:
    """The first of each that are alike, so that a session counts once towards a finding."""
    first: dict[tuple[str, str], Fault] = {}
    for fault in faults:
        first.setdefault((fault.kind, fault.subject), fault)
    return list(first.values())


def plain_turns(turns: Iterable[TranscriptTurn]) -> list[Turn]:
    return [Turn(turn_no=t.turn_no, content=t.move.text, reply=t.analysis.reply) for t in turns]


def _subject_of(remark: str) -> str:
    """Remarks are alike if they differ only in turn numbers, stop words, endings and word order."""
    text = _TURN_NUMBER.sub(" ", fold(remark))
    words = sorted(terms(text) | {*_OTHER_WORDS.findall(text)}) or [text]
    # A hash, since a long remark's terms would not fit in the index.
    return sha256(" ".join(words).encode()).hexdigest()
