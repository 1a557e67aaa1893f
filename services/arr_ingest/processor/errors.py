"""Why an export can't be processed."""

from dataclasses import dataclass
from datetime import date
from enum import IntEnum
from typing import Self

from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.i18n import Text

_MAX_ROWS_SHOWN = 3


@dataclass(frozen=True, slots=True)
class BadRow:
    row_no: int
    property: str
    arrival: date | None
    confirmation_no: str
    code: str
    field: str
    value: str
    problem: Text

    def describe(self) -> Text:
        return Text(
            "Row {row} (confirmation {number}): {problem}",
            row=self.row_no,
            number=self.confirmation_no or "?",
            problem=self.problem,
        )


class FailureStage(IntEnum):
    """Where processing stopped, as the exit code of `counterfoil-process-daily`."""

    INPUT = 2
    RULES = 3
    VALIDATION = 4


class Unprocessable(Exception):
    def __init__(
        self, stage: FailureStage, code: str, detail: Text, rows: tuple[BadRow, ...] = ()
    ) -> None:
        super().__init__(detail)
        self.stage = stage
        self.code = code
        self.detail = detail
        self.rows = rows

    @classmethod
    def from_rows(cls, stage: FailureStage, rows: list[BadRow]) -> Self:
        rows = sorted(rows, key=lambda row: row.row_no)
        texts = [row.describe() for row in rows[:_MAX_ROWS_SHOWN]]
        if len(rows) > _MAX_ROWS_SHOWN:
            texts.append(Text("There are {count:number} problems in all.", count=len(rows)))
        return cls(stage, rows[0].code, Text.sentences(texts), tuple(rows))

    def job_error(self) -> JobError:
        return JobError(code=self.code, detail=self.detail)
