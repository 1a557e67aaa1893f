"""A job's temporary folder: downloads the source, parses it in a child and uploads the results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from arr_ingest.processor.exception_workbook import EXCEPTIONS_NAME
from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.values import Blob
from counterfoil_runtime.children import LimitExceeded, Limits, run_in_child
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.work import Context

T = TypeVar("T")

LIMITS = Limits(memory_bytes=1024**3, cpu_seconds=120)


class JobWorkspace:
    def __init__(self, context: Context, folder: Path) -> None:
        self.context = context
        self.folder = folder
        self.source = folder / "source"
        self.output = folder / "output"
        self.exceptions = self.output / EXCEPTIONS_NAME
        self.output.mkdir()

    async def fetch(self, source: Blob) -> None:
        with self.source.open("wb") as sink:
            await self.context.objects.own.get(source, sink)

    async def run(self, call: Callable[[], T]) -> T | JobError:
        """Files are parsed only here, in a child process with limits."""
        try:
            return await run_in_child(call, LIMITS)
        except LimitExceeded as exceeded:
            if exceeded.limit == "memory":
                detail = Text("Reading this file takes more memory than any OPERA export should.")
            else:
                detail = Text("Reading this file takes more time than any OPERA export should.")
            return JobError(code="export_too_costly", detail=detail)

    async def put(self, path: Path) -> Blob:
        """Uploads a file to our bucket, so that a transaction can refer to it."""
        with path.open("rb") as file:
            return await self.context.objects.own.put(str(new_id()), file)


@contextmanager
def open_workspace(context: Context) -> Iterator[JobWorkspace]:
    with TemporaryDirectory(prefix="counterfoil-job-") as folder:
        yield JobWorkspace(context, Path(folder))
