from dataclasses import dataclass

from arr_ingest.settings import IngestSettings
from arr_ingest.triggers.stillness import Stillness
from counterfoil_runtime.objects import Bucket


@dataclass(frozen=True)
class Ingest:
    """What one replica's handlers share."""

    settings: IngestSettings
    import_bucket: Bucket | None
    drop_folder: Stillness | None
