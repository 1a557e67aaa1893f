from dataclasses import dataclass

from counterfoil_runtime.language_model import LanguageModel
from exploration_patrol.settings import PatrolSettings


@dataclass(frozen=True)
class Patrol:
    """What one replica keeps between messages."""

    settings: PatrolSettings
    model: LanguageModel | None
    sweep_seconds: float
