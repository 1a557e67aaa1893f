"""The two JSON files that `counterfoil-process-daily` writes. Neither holds a path or a guest."""

from datetime import date
from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import Field

from arr_ingest.processor import PROCESSOR_VERSION
from arr_ingest.processor.process import ProcessedExport
from counterfoil_contracts.arr_ingest.agents import Exact
from counterfoil_contracts.arr_ingest.days import DaySummary
from counterfoil_contracts.arr_ingest.facts import RowFact
from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.i18n import render_all
from counterfoil_contracts.models import Model

CONTRACT_FAILED = "ARR_DAILY_RESULT_CONTRACT_FAILED"

Output = Literal["daily_report", "structured_result", "exception_report"]
M = TypeVar("M", bound=Model)


def _in_english(model: M) -> M:
    """The files hold plain English in place of each `Text`, as their schemas say."""
    return model.model_validate(render_all(model.model_dump(mode="json"), "en"))


class ResultHeader(Exact):
    status: Literal["success", "failed"]
    processor_version: str
    rule_set_sha256: str | None
    business_date: date | None
    error: JobError | None


class StructuredResult(ResultHeader):
    activation_eligible: bool = Field(description="Whether it may be submitted")
    source_sha256: str | None
    summary: DaySummary | None
    records: tuple[RowFact, ...]

    @classmethod
    def of(cls, processed: ProcessedExport, rule_set_sha256: str | None) -> Self:
        failure = processed.failure
        day = None if failure else processed.days[0]
        dates = {day.business_date for day in processed.days_in_file}
        only_date = dates.pop() if len(dates) == 1 else None
        return cls(
            status="failed" if failure else "success",
            activation_eligible=not failure,
            processor_version=PROCESSOR_VERSION,
            rule_set_sha256=rule_set_sha256,
            business_date=day.summary.business_date if day else only_date,
            error=_in_english(failure.job_error()) if failure else None,
            source_sha256=processed.source_sha256,
            summary=_in_english(day.summary) if day else None,
            records=tuple(RowFact.model_validate(r, from_attributes=True) for r in day.records)
            if day
            else (),
        )


class ProcessorResult(ResultHeader):
    outputs: dict[Output, str] = Field(description="Names of files in the output folder")

    def contract_violation(self, exit_code: int, folder: Path) -> str | None:
        """How this result breaks the command's contract, if it does."""
        success = self.status == "success"
        if exit_code not in ((0,) if success else (2, 3, 4)):
            return f"the status {self.status} contradicts the exit code {exit_code}"
        if set(self.outputs) != {
            "structured_result",
            "daily_report" if success else "exception_report",
        }:
            return f"the outputs are not those of the status {self.status}"
        for output, name in self.outputs.items():
            file = folder / name
            if name != file.name or file.is_symlink() or not file.is_file():
                return f"{output} is missing, or outside the output folder"
        return None
