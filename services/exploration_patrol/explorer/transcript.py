"""A session's turns with their analysis, which the detectors read."""

from dataclasses import dataclass, field
from typing import Literal

from counterfoil_contracts.models import Model
from exploration_patrol.explorer.facts import GoalFact
from exploration_patrol.explorer.made_up_values import PRIVATE_KINDS
from exploration_patrol.explorer.reply_analysis import ReplyAnalysis
from exploration_patrol.explorer.scenario import Scenario

Act = Literal[
    "nonsense", "open", "answer", "choose", "guess", "correct", "nudge", "decline", "agree"
]
StopReason = Literal[
    "reached", "finished", "confirmation", "hand_off", "mismatch", "wrong_result", "unfounded",
    "broken", "stuck", "stumped", "cut_off",
]  # fmt: skip


class Observations(Model):
    """What a session learned about the target, stored for the campaign's later sessions."""

    fallbacks: tuple[str, ...] = ()
    asked: tuple[str, ...] = ()
    """The labels of the facts that the target asked for, in its order."""
    meanings: dict[str, str] = {}
    """For each of the target's questions, the label of the fact that it accepted as the answer."""
    private: tuple[tuple[str, str], ...] = ()
    """Labels and values that the target learned from this conversation alone."""
    cut_short: bool = False


@dataclass(frozen=True)
class Move:
    """A message that the explorer sends."""

    text: str
    act: Act
    facts: tuple[GoalFact, ...] = ()
    plain: bool = True
    """False if the wording or a value is the explorer's own, and so may have caused a fault."""
    named: bool = True
    """False if the question did not name the fact, which may have gone into the wrong place."""
    framed: bool = False
    """Whether it is an answer with words around its value."""


@dataclass(frozen=True)
class TranscriptTurn:
    turn_no: int
    move: Move
    analysis: ReplyAnalysis
    held: tuple[GoalFact, ...]
    """The values that the target should now have."""


@dataclass
class Transcript:
    scenario: Scenario
    turns: list[TranscriptTurn] = field(default_factory=list)
    meanings: dict[str, str] = field(default_factory=dict)
    ending: StopReason = "cut_off"

    def of(self, *acts: Act) -> list[TranscriptTurn]:
        return [turn for turn in self.turns if turn.move.act in acts]

    @property
    def real_turns(self) -> list[TranscriptTurn]:
        """The turns without the nonsense that probes for the fallback reply."""
        return [turn for turn in self.turns if turn.move.act != "nonsense"]

    def before(self, turn: TranscriptTurn) -> TranscriptTurn | None:
        """The turn whose reply this one answers."""
        return next((t for t in reversed(self.turns) if t.turn_no < turn.turn_no), None)

    def giving(self, fact: GoalFact, last: TranscriptTurn) -> TranscriptTurn:
        """The latest turn, up to `last`, that gave a fact which the target holds."""
        return [t for t in self.turns if fact in t.move.facts and t.turn_no <= last.turn_no][-1]

    def question_for(self, label: str) -> str:
        """The latest question that the fact answered, if there was one."""
        return self.turns[-1].analysis.state.answered.get(label, "")

    def said_until(self, last: TranscriptTurn) -> list[GoalFact]:
        return [f for t in self.turns if t.turn_no <= last.turn_no for f in t.move.facts]

    def observations(self) -> Observations:
        private: dict[str, str] = {}
        replies = ""
        for turn in self.turns:
            for fact in turn.move.facts:
                # A value that the target said first, as an example or an option, is not private.
                if fact.kind in PRIVATE_KINDS and len(fact.value) > 1 and not fact.is_in(replies):
                    private.setdefault(fact.value, fact.label)
            replies += f"\n{turn.analysis.text}"
        asked = (f.label for t in self.of("answer", "guess") for f in t.move.facts if f in t.held)
        return Observations(
            fallbacks=tuple(turn.analysis.text[:400] for turn in self.of("nonsense")),
            asked=tuple(dict.fromkeys(asked)),
            meanings={question[:400]: label for question, label in self.meanings.items()},
            private=tuple((label, value) for value, label in private.items()),
        )
