from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from arr_ingest import (
    comparison,
    day_rules,
    days,
    erasure,
    job_runner,
    jobs,
    period_trial,
    periods,
    properties,
    reprocessing,
    rule_sets,
    sources,
    tables,
    uploads,
    versions,
    workbooks,
)
from arr_ingest.agent import attachments, grants, submissions
from arr_ingest.budgets import handlers as budgets
from arr_ingest.figures import handler as figures
from arr_ingest.flash import handler as flash
from arr_ingest.month_end import handlers as month_end
from arr_ingest.processor import child_process, redaction, rules_yaml, trial
from arr_ingest.reports import recognition
from arr_ingest.reports.arrivals import erasure as day_erasure
from arr_ingest.reports.history_forecast import erasure as snapshot_erasure
from arr_ingest.reports.history_forecast import processing, snapshots
from arr_ingest.settings import IngestSettings
from arr_ingest.state import IngestState
from arr_ingest.triggers import bucket, drop_folder, file_import
from arr_ingest.triggers.file_stability import StabilityTracker
from counterfoil_contracts.services import ARR_INGEST
from counterfoil_runtime import children
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_runtime.objects import Bucket, s3_client
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.service import Service


@asynccontextmanager
async def setup(runtime: Runtime) -> AsyncIterator[IngestState]:
    parsers = (recognition, child_process, redaction, rules_yaml, trial, processing)
    children.preload(*(module.__name__ for module in parsers))
    await rule_sets.store_default(runtime.ledger, runtime.clock())
    settings, watched, folder = IngestSettings(), None, None
    if settings.import_bucket:
        url = settings.import_s3_url or runtime.settings.s3_url
        region = settings.import_s3_region or runtime.settings.s3_region
        watched = Bucket(s3_client(url.get_secret_value(), region), settings.import_bucket)
    if settings.drop_folder:
        folder = StabilityTracker(settings.drop_folder.expanduser(), settings.drop_settle_seconds)
    yield IngestState(settings, watched, folder)


_FEATURES = (
    *(properties, budgets, rule_sets, uploads, drop_folder, bucket, file_import),
    *(job_runner, grants, attachments, submissions, workbooks, jobs),
    *(days, figures, periods, versions, comparison, erasure, sources, flash),
    *(day_erasure, snapshots, snapshot_erasure),
    month_end,
    *(day_rules, period_trial, reprocessing),
)

service = Service(
    ARR_INGEST,
    MigrationHistory(tables.metadata, Path(__file__).parent / "migrations"),
    features=[module.feature for module in _FEATURES],
    setup=setup,
)
