"""A campaign's seeds: the personas that the patrol plays, and their goals."""

from typing import Annotated, Self

from pydantic import ConfigDict, Field, StringConstraints

from counterfoil_contracts.models import Model
from counterfoil_contracts.values import Name

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Phrases = Annotated[tuple[Phrase, ...], Field(max_length=30)]


class Persona(Model):
    name: Phrase
    traits: Phrases | Phrase | dict[Name, Phrase] = ()

    @classmethod
    def of(cls, seed: Self | str) -> Self:
        return cls(name=seed) if isinstance(seed, str) else seed


class Goal(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: Phrase = Field(description="The opening message, in the language of the conversation")
    facts: dict[Name, Phrase] = Field({}, max_length=20, description="What to answer when asked")
    success: Phrases = Field((), description="Any one of these shows that the goal is reached")
    must_say: Phrases = ()
    must_not_say: Phrases = ()
    expected: Phrase | None = Field(
        None, description="The expected outcome in words, which a language model judges"
    )
    capability: Name | None = Field(None, description="Its name in the campaign's results")

    @classmethod
    def of(cls, seed: Self | str) -> Self:
        return cls(text=seed) if isinstance(seed, str) else seed

    @property
    def has_phrases(self) -> bool:
        """Whether a reply can show, without a model, that the goal is reached."""
        return bool(self.success or self.must_say)


class Seeds(Model):
    personas: tuple[Persona | Phrase, ...] = Field(("plain",), min_length=1, max_length=50)
    goals: tuple[Goal | Phrase, ...] = Field((), max_length=100)
