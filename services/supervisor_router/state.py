from dataclasses import dataclass

from counterfoil_runtime.language_model import LanguageModel
from supervisor_router.routers import Routers
from supervisor_router.settings import RouterSettings
from supervisor_router.sources.reader import SourceReader


@dataclass(frozen=True)
class RouterState:
    settings: RouterSettings
    routers: Routers
    reader: SourceReader
    model: LanguageModel | None
