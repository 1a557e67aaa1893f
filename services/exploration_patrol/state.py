from dataclasses import dataclass

from counterfoil_runtime.language_model import LanguageModel
from exploration_patrol.settings import PatrolSettings


@dataclass(frozen=True)
class PatrolState:
    """The settings and clients that a replica's handlers share."""

    settings: PatrolSettings
    model: LanguageModel | None
    sweep_seconds: float
