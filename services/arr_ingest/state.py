from dataclasses import dataclass

from arr_ingest.settings import IngestSettings
from arr_ingest.triggers.file_stability import StabilityTracker
from counterfoil_runtime.objects import Bucket


@dataclass(frozen=True)
class IngestState:
    """What one replica's handlers share."""

    settings: IngestSettings
    import_bucket: Bucket | None
    drop_folder: StabilityTracker | None
