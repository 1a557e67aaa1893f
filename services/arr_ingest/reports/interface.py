"""What a report implements, so that it gets jobs, triggers, workbooks and erasure."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, Self, TypeVar
from uuid import UUID

import sqlalchemy as sa

from arr_ingest.job_rows import JobRow
from arr_ingest.job_workspace import JobWorkspace
from arr_ingest.processor.containers.layout import Layout
from counterfoil_contracts.arr_ingest.days import DayKey, Notice, Report
from counterfoil_contracts.arr_ingest.jobs import JobDay, JobError
from counterfoil_contracts.arr_ingest.snapshots import Snapshot
from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.values import Blob
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work

Content = TypeVar("Content")


@dataclass(frozen=True)
class Prepared(Generic[Content]):
    """A file's validated content and its workbooks, or else why the job fails."""

    content: Content | None = None
    workbooks: Sequence[Path] = ()
    error: JobError | None = None
    exceptions: Path | None = None
    """A workbook that explains the error."""
    days_in_file: Sequence[DayKey] = ()
    """The hotels and days that the file itself names. Its sender needs their roles."""

    @classmethod
    def failure(cls, error: JobError, workspace: JobWorkspace) -> Self:
        """A child that ran out of time or memory has left no exceptions."""
        written = workspace.exceptions.exists()
        return cls(error=error, exceptions=workspace.exceptions if written else None)


@dataclass(frozen=True)
class WorkbookLabel:
    file_name: str
    download_name: str
    origins: tuple[Origin, ...]
    readers: tuple[str, ...]


@dataclass(frozen=True)
class JobResults:
    """What a job has stored, as it stands now."""

    days: Sequence[JobDay] = ()
    snapshot: Snapshot | None = None
    notices: Sequence[Notice] = ()


class ReportType(ABC, Generic[Content]):
    name: ClassVar[Report]
    layout: ClassVar[Layout]
    """How it is recognised, in any container."""
    names_its_property: ClassVar[bool]
    """If not, the property comes with the upload or from the file's folder."""
    uses_rules: ClassVar[bool]
    """If so, the same file under other rules is another job."""
    versions: ClassVar[sa.Table]
    """Its stored versions. The column `report` gets the workbook of the version `id`."""

    @abstractmethod
    async def prepare(self, job: JobRow, workspace: JobWorkspace) -> Prepared[Content]:
        """Reads the fetched file, makes its workbooks and validates both. It stores nothing."""

    @abstractmethod
    async def store(
        self, work: Work, job: JobRow, content: Content, workbooks: Mapping[Path, Blob]
    ) -> JobError | None:
        """Adds versions and queues their workbooks, or else adds none and returns the reason."""

    @abstractmethod
    async def label_workbook(self, db: Db, version_id: int) -> WorkbookLabel | None:
        """None if the version has been erased."""

    @abstractmethod
    async def results(self, db: Db, jobs: Sequence[JobRow]) -> Mapping[UUID, JobResults]:
        """By job. One that has stored nothing may be left out."""

    @abstractmethod
    async def redact(self, lease: Lease, source_id: UUID) -> None:
        """Returns once a stored file, of any report, holds no erased data of this one."""
