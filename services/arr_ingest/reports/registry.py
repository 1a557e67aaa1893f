"""The reports that Counterfoil reads, and which of them a file is."""

from functools import partial
from typing import Any

from arr_ingest.job_workspace import JobWorkspace
from arr_ingest.reports.arrivals.report import Arrivals
from arr_ingest.reports.history_forecast.report import HistoryForecast
from arr_ingest.reports.interface import ReportType
from arr_ingest.reports.recognition import which_report
from counterfoil_contracts.arr_ingest.days import Report
from counterfoil_contracts.arr_ingest.jobs import JobError

REPORTS: dict[Report, ReportType[Any]] = {
    report.name: report for report in (Arrivals(), HistoryForecast())
}


async def recognise(workspace: JobWorkspace) -> ReportType[Any] | JobError:
    """Goes by the fetched file's content alone. If it fails, the exceptions have been written."""
    layouts = {report.layout: name for name, report in REPORTS.items()}
    found = await workspace.run(
        partial(which_report, workspace.source, layouts, workspace.exceptions)
    )
    return found if isinstance(found, JobError) else REPORTS[found]
