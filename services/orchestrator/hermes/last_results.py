"""Adds to each task how its latest run ended."""

from collections.abc import Sequence

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.orchestrator.tasks import StandingTask, TaskResult
from counterfoil_runtime.work import Work
from orchestrator.records.run_rows import RunRow
from orchestrator.tables import runs, standing_tasks

_ANSWER_CHARACTERS = 300

_NEWEST = runs.select().where(runs.c.task_id == standing_tasks.c.id).order_by(runs.c.id.desc())
_LATEST = _NEWEST.limit(1).lateral()
_LATEST_RUNS = sa.select(_LATEST).join_from(standing_tasks, _LATEST, sa.true())


async def with_last_results(work: Work, tasks: Sequence[StandingTask]) -> list[StandingTask]:
    latest = _LATEST_RUNS.where(standing_tasks.c.id.in_([task.id for task in tasks]))
    results = {run.task_id: _result(run, work.actor) for run in await work.db.all(RunRow, latest)}
    return [task.model_copy(update={"last_result": results.get(task.id)}) for task in tasks]


def _result(run: RunRow, reader: Actor) -> TaskResult:
    answer = run.marked_answer().shortened(_ANSWER_CHARACTERS) if run.was_asked_by(reader) else None
    return TaskResult(run_id=run.id, status=run.status, started_at=run.started_at, answer=answer)
