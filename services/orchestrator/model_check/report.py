"""Runs the tasks one after another, and reports on each."""

from collections.abc import AsyncIterator, Sequence
from time import monotonic

from counterfoil_contracts.i18n import Language
from counterfoil_contracts.models import Model
from counterfoil_runtime.language_model import LanguageModel, ModelFailed
from orchestrator.model_check.attempts import attempt
from orchestrator.model_check.scoring import faults, written
from orchestrator.model_check.tasks import TaskSet


class TaskResult(Model):
    task: str
    language: Language
    passed: bool
    faults: list[str]
    message: str
    calls: list[str]
    answer: str | None
    seconds: float
    tokens: int


async def results(
    model: LanguageModel, tasks: TaskSet, languages: Sequence[Language]
) -> AsyncIterator[TaskResult]:
    """Raises `ModelFailed` if the very first call gets no reply, as the others would fail alike."""
    reached = False
    for task in tasks.tasks:
        for language in languages:
            started = monotonic()
            made = await attempt(model, tasks, task.message[language], language)
            if made.failure and not (reached or made.calls or made.tokens):
                raise ModelFailed(made.failure)
            reached = True
            found = faults(made, task, tasks)
            yield TaskResult(
                task=task.name,
                language=language,
                passed=not found,
                faults=found,
                message=made.message,
                calls=[written(call.tool, call.arguments) for call in made.calls],
                answer=made.words,
                seconds=round(monotonic() - started, 1),
                tokens=made.tokens,
            )
