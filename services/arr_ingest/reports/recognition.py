"""Tells which report a file is. It runs in a child process."""

from collections.abc import Mapping
from pathlib import Path

from arr_ingest.processor import containers
from arr_ingest.processor.containers.layout import Layout
from arr_ingest.processor.errors import Unprocessable
from arr_ingest.processor.exception_workbook import write_exceptions
from counterfoil_contracts.arr_ingest.days import Report
from counterfoil_contracts.arr_ingest.jobs import JobError


def which_report(
    source: Path, layouts: Mapping[Layout, Report], exceptions: Path
) -> Report | JobError:
    try:
        return layouts[containers.recognise(source, list(layouts))]
    except Unprocessable as failure:
        write_exceptions(exceptions, failure)
        return failure.job_error()
