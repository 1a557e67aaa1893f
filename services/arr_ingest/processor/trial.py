"""Applies a rule set to the rows that were stored of some days."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from arr_ingest.processor.errors import FailureStage, Unprocessable
from arr_ingest.processor.outcomes import decide
from arr_ingest.processor.records import record_of
from arr_ingest.processor.summary import breakdown
from counterfoil_contracts.arr_ingest.days import ChannelFigures
from counterfoil_contracts.arr_ingest.jobs import JobError
from counterfoil_contracts.arr_ingest.rules import RuleSet


class DayTrial(NamedTuple):
    channels: tuple[ChannelFigures, ...] = ()
    """What a period would count of the day."""
    error: JobError | None = None


def try_rows(rows: Iterable[Mapping[str, Any]], rules: RuleSet) -> dict[date, DayTrial]:
    """The rows are one property's, in the order of their arrival."""
    return {day: _try_day([*own], rules) for day, own in groupby(rows, itemgetter("arrival"))}


def _try_day(rows: Sequence[Mapping[str, Any]], rules: RuleSet) -> DayTrial:
    """A row that has `moved` to another day can fail this one, but does not count in it."""
    if bad_rows := decide([record_of(row) for row in rows], rules):
        return DayTrial(error=Unprocessable.from_rows(FailureStage.RULES, bad_rows).job_error())
    counted = [record_of(row) for row in rows if not row["moved"]]
    decide(counted, rules)
    rooms = [record for record in counted if record.channel is not None]
    return DayTrial(breakdown(rooms, attrgetter("revenue")).channels)
