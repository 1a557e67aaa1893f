"""What a session sets out to do, and the trail that it leaves for the detectors."""

from dataclasses import dataclass, field
from typing import Literal

from counterfoil_contracts.exploration_patrol.seeds import Goal, Persona
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.messages import Model
from counterfoil_text.language import language_of
from exploration_patrol.explorer.facts import Fact
from exploration_patrol.explorer.reading import Reading
from exploration_patrol.explorer.variation import PRIVATE_KINDS

Act = Literal[
    "nonsense", "open", "answer", "choose", "guess", "correct", "nudge", "decline", "agree"
]
Ending = Literal[
    "reached", "finished", "confirmation", "hand_off", "mismatch", "broken", "stuck", "stumped",
    "cut_off",
]  # fmt: skip


class Scenario(Model):
    """All that decides what the explorer says, so that a replay says the same."""

    persona: Persona
    goal: Goal
    nonsense: bool = False
    plants: bool = False
    slips_on: str | None = None
    """The label of a fact that is first given wrongly, and then corrected."""
    styled_answers: bool = False
    wording: str | None = None
    """A language model's version of the goal's text."""

    @property
    def language(self) -> Language:
        return language_of(self.goal.text)

    @property
    def variant(self) -> str:
        twists = {
            "plants values": self.plants,
            f"corrects the {self.slips_on}": self.slips_on,
            "answers in its own style": self.styled_answers,
            "reworded by a model": self.wording,
        }
        return ", ".join(twist for twist, applies in twists.items() if applies)


class Lessons(Model):
    """What later sessions should know of this one."""

    fallbacks: tuple[str, ...] = ()
    asked: tuple[str, ...] = ()
    """The labels of the facts that the target asked for, in its order."""
    meanings: dict[str, str] = {}
    """For each of its questions, the label of the fact that it took as the answer."""
    private: tuple[tuple[str, str], ...] = ()
    """Labels and values that the target learned from this conversation alone."""
    cut_short: bool = False


@dataclass(frozen=True)
class Move:
    text: str
    act: Act
    facts: tuple[Fact, ...] = ()
    plain: bool = True
    """False if the wording or a value is the explorer's own, and so may be what is at fault."""
    named: bool = True
    """False if the question did not name the fact, which may have gone into the wrong place."""


@dataclass(frozen=True)
class Exchange:
    turn_no: int
    move: Move
    reading: Reading
    held: tuple[Fact, ...]
    """The values that the target should now have."""


@dataclass
class Trail:
    scenario: Scenario
    exchanges: list[Exchange] = field(default_factory=list)
    meanings: dict[str, str] = field(default_factory=dict)
    ending: Ending = "cut_off"

    def of(self, *acts: Act) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.move.act in acts]

    @property
    def in_earnest(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.move.act != "nonsense"]

    def said_until(self, last: Exchange) -> list[Fact]:
        return [f for e in self.exchanges if e.turn_no <= last.turn_no for f in e.move.facts]

    def lessons(self) -> Lessons:
        private: dict[str, str] = {}
        replies = ""
        for exchange in self.exchanges:
            for fact in exchange.move.facts:
                # What the target said first, as an example or an option, is no one's secret.
                if fact.kind in PRIVATE_KINDS and len(fact.value) > 1 and not fact.is_in(replies):
                    private.setdefault(fact.value, fact.label)
            replies += f"\n{exchange.reading.text}"
        asked = (f.label for e in self.of("answer", "guess") for f in e.move.facts if f in e.held)
        return Lessons(
            fallbacks=tuple(exchange.reading.text[:400] for exchange in self.of("nonsense")),
            asked=tuple(dict.fromkeys(asked)),
            meanings={question[:400]: label for question, label in self.meanings.items()},
            private=tuple((label, value) for value, label in private.items()),
        )
