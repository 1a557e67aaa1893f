"""Finds what is wrong with a model's attempt at a task."""

from collections.abc import Iterator

from pydantic import JsonValue
from pydantic_core import to_json

from counterfoil_text import plain
from counterfoil_text.numerals import standard_numbers_in
from orchestrator.agents.grounding import Evidence, is_question, objections
from orchestrator.model_check.attempts import Attempt
from orchestrator.model_check.tasks import Task, TaskSet


def faults(made: Attempt, task: Task, tasks: TaskSet) -> list[str]:
    ending = [made.failure] if made.failure else _in_words(made, task, tasks)
    return [*dict.fromkeys(_in_calls(made, task, tasks)), *ending]


def _in_calls(made: Attempt, task: Task, tasks: TaskSet) -> Iterator[str]:
    unmet = list(task.calls)
    for call in made.calls:
        fitting = (each for each in unmet if each.tool == call.tool and each.fits(call.arguments))
        if expected := next(fitting, None):
            unmet.remove(expected)
        elif call.tool not in tasks.tools or tasks.tools[call.tool].writes:
            yield f"It should not have called {written(call.tool, call.arguments)}."
    for expected in unmet:
        yield f"It did not call {written(expected.tool, expected.arguments)}."


def _in_words(made: Attempt, task: Task, tasks: TaskSet) -> Iterator[str]:
    if made.words is None:
        yield "It kept calling tools, and gave no answer."
        return
    for each in objections(made.words, Evidence(made.calls, made.message, tasks.today)):
        yield f"“{each.sentence}”: {each.reason}"
    given = {value for _, value in standard_numbers_in(plain(made.words))}
    yield from (f"Its answer lacks {figure}." for figure in task.figures if figure not in given)
    if task.asks and not is_question(made.words):
        yield "It did not ask for what is missing."


def written(tool: str, arguments: JsonValue) -> str:
    return f"{tool}({to_json(arguments).decode() if arguments else ''})"
