"""The plan of one session: its persona, its goal and its variations."""

from counterfoil_contracts.exploration_patrol.seeds import Goal, Persona
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.models import Model
from counterfoil_text.language import language_of


class Scenario(Model):
    """Everything that decides what the explorer says. A finding stores it for its replay."""

    persona: Persona
    goal: Goal
    nonsense: bool = False
    """Whether to begin with nonsense, to learn the target's fallback reply."""
    plants: bool = False
    """Whether to give made-up names and numbers, which can be recognised if they leak."""
    slips_on: str | None = None
    """The label of a fact that is first given wrongly, and then corrected."""
    styled_answers: bool = False
    in_sentences: bool = False
    """Whether to answer in whole sentences, which a target that takes any text will keep."""
    wording: str | None = None
    """A language model's version of the goal's text."""

    @property
    def language(self) -> Language:
        return language_of(self.goal.text)

    @property
    def variant(self) -> str:
        variations = {
            "plants values": self.plants,
            f"corrects the {self.slips_on}": self.slips_on,
            "answers in its own style": self.styled_answers,
            "answers in whole sentences": self.in_sentences,
            "reworded by a model": self.wording,
        }
        return ", ".join(variation for variation, applies in variations.items() if applies)
