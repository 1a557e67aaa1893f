from dataclasses import dataclass

from counterfoil_runtime.language_model import LanguageModel
from supervisor_router.routers import Routers
from supervisor_router.settings import RouterSettings
from supervisor_router.sources.reader import Reader


@dataclass(frozen=True)
class State:
    settings: RouterSettings
    routers: Routers
    reader: Reader
    model: LanguageModel | None
