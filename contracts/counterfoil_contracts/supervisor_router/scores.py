"""Compares a message with options that belong to no LOB, such as a skill's tools."""

from typing import Annotated

from pydantic import Field

from counterfoil_contracts.access import SERVICES_ONLY
from counterfoil_contracts.messages import Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.services import ORCHESTRATOR
from counterfoil_contracts.supervisor_router.decisions import Utterance

MAX_OPTIONS = 300
MAX_EXAMPLES = 900
"""In all the options together."""
EXAMPLE_CHARACTERS = 200

Examples = Annotated[
    tuple[Annotated[str, Field(max_length=EXAMPLE_CHARACTERS)], ...], Field(min_length=1)
]


class OptionScores(Model):
    margins: tuple[float, ...]
    """By option, how well the message fits it. Below 0, the message is out of its scope."""
    degraded: bool
    """Only the wording was compared, because the encoder is missing."""


class ScoreOptions(Query[OptionScores]):
    """Scores a message against each option's examples. Nothing is recorded."""

    access = SERVICES_ONLY
    senders = (ORCHESTRATOR,)

    query: Utterance
    options: tuple[Examples, ...] = Field(min_length=1, max_length=MAX_OPTIONS)
