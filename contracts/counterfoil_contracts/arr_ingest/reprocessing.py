"""Rules over a range of days: which each day is under, a trial of others, and processing again."""

from datetime import date
from typing import Literal, Self
from uuid import UUID

from pydantic import AwareDatetime, Field, model_validator

from counterfoil_contracts.access import ANY_REVENUE, Access
from counterfoil_contracts.arr_ingest.figures import check_period
from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.arr_ingest.rule_sets import Property, RuleSetName, RuleWarning
from counterfoil_contracts.arr_ingest.versions import FiguresChange
from counterfoil_contracts.endpoints import HOTEL_DAYS, HOTEL_RULES
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.values import Sha256, Wait

_RANGE = {"first": "from", "last": "to"}


class OfDays(Model):
    property: Property
    first: date
    last: date

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        check_period(self.first, self.last)
        return self


class DayUnderRules(Model):
    business_date: date
    version_no: int
    rules: RuleSetName
    processor_version: str
    outdated: bool = Field(description="It was made under other rules, or by another processor")


class DayRules(Model):
    in_force: RuleSetName
    processor_version: str
    days: tuple[DayUnderRules, ...]


class GetDayRules(OfDays, Query[DayRules]):
    """The rules under which each day's current version was made."""

    endpoint = HOTEL_RULES.get("/rules/{property}/days", aliases=_RANGE)
    access = Access(role=ANY_REVENUE)


class FailingDay(Model):
    business_date: date
    error: JobError


class PeriodTrial(Model):
    """What a rule set would make of a period's current rows. Nothing is stored."""

    rule_set_sha256: Sha256
    day_count: int
    failing_days: tuple[FailingDay, ...]
    figures: tuple[FiguresChange, ...] = Field(
        description="Those of the period that would change. Empty if a day would fail."
    )
    warnings: tuple[RuleWarning, ...] = Field(description="About the rules themselves")


class TryRuleSetOnPeriod(OfDays, Query[PeriodTrial]):
    access = Access(role=ANY_REVENUE)
    deadline_seconds = 180

    text: str


DayStatus = Literal["waiting", "processing", "processed", "up_to_date", "erased", "failed"]


class ReprocessedDay(Model):
    business_date: date
    status: DayStatus = Field("waiting", description="`processed` once its workbook is stored")
    version_no: int | None = Field(None, description="Its current version when it was last seen")
    job_id: UUID | None = None
    error: JobError | None = None

    def has_ended(self) -> bool:
        return self.status not in ("waiting", "processing")


class Reprocessing(Model):
    id: UUID
    property: str
    first: date
    last: date
    status: Literal["processing", "completed", "failed"] = Field(
        description="`failed`: every day has ended, and at least one of them failed"
    )
    days: tuple[ReprocessedDay, ...] = Field(description="Those that have, or had, an export")
    requested_by: UUID
    requested_at: AwareDatetime


class ReprocessDays(OfDays, Command[Reprocessing]):
    """Starts to process a range of days again under today's rules, each from its current source."""

    endpoint = HOTEL_DAYS.post(
        "/reprocessings", status=202, query=("property", "first", "last"), aliases=_RANGE
    )
    access = Access(role=ANY_REVENUE)


class GetReprocessing(Query[Reprocessing]):
    endpoint = HOTEL_DAYS.get("/reprocessings/{reprocessing_id}")
    access = Access(role=ANY_REVENUE)

    reprocessing_id: UUID
    wait: Wait = 0

    def patience(self) -> float:
        return self.deadline_seconds + self.wait
