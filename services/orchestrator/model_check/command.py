"""`counterfoil model check`, which needs no running installation.

Every command loads this module, so the model and the check of claims are imported at their use.
"""

import asyncio
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer
from pydantic import ValidationError
from pydantic_settings import SettingsError

from counterfoil.cli.output import AsJson, errors, say, show
from counterfoil.home import Home
from counterfoil_contracts.i18n import LANGUAGES, Language

if TYPE_CHECKING:
    from counterfoil_runtime.language_model import LanguageModel
    from orchestrator.model_check.report import TaskResult
    from orchestrator.model_check.tasks import TaskSet

app = typer.Typer()
models = typer.Typer(no_args_is_help=True)
app.add_typer(models, name="model", help="Your language model.", rich_help_panel="Assistant")


@models.command()
def check(
    task: Annotated[list[str] | None, typer.Option(help="Only this task. Repeatable.")] = None,
    language: Annotated[Language | None, typer.Option(help="Only this language.")] = None,
    pass_mark: Annotated[int, typer.Option(min=0, max=100, help="In per cent.")] = 80,
    as_json: AsJson = False,
) -> None:
    """Score the configured model on a few tasks with pretend tools. It changes nothing.

    Exits with 1 below the pass mark, and with 2 if no model is set or it gives no reply.
    """
    tasks = _chosen(task)
    model = _configured()
    results = asyncio.run(_run(model, tasks, [language] if language else LANGUAGES, as_json))
    name, passed = model.settings.llm_model, sum(result.passed for result in results)
    score = 100 * passed // len(results)
    summary = f"{name} passed {passed} of {len(results)}: {score}%. The pass mark is {pass_mark}%."
    show({"model": name, "score": score, "results": results}, as_json, lambda _: say(summary))
    if score < pass_mark:
        raise typer.Exit(1)


def _chosen(names: Sequence[str] | None) -> "TaskSet":
    from orchestrator.model_check.tasks import shipped_tasks

    tasks = shipped_tasks()
    known = {task.name: task for task in tasks.tasks}
    if unknown := [name for name in names or () if name not in known]:
        _give_up(f"There is no task {unknown[0]}. Choose from {', '.join(known)}.")
    chosen = tuple(known[name] for name in dict.fromkeys(names or known))
    return tasks.model_copy(update={"tasks": chosen})


def _configured() -> "LanguageModel":
    from counterfoil_runtime.language_model import LanguageModel

    os.environ.update(Home.find().environment())
    try:
        model = LanguageModel.if_set()
    except ValidationError as error:
        wrong = (f"COUNTERFOIL_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        _give_up("\n".join(wrong).replace("Value error, ", ""))
    except SettingsError as error:
        _give_up(str(error))
    return model or _give_up(
        "No model is set. Set COUNTERFOIL_LLM_PROVIDER or COUNTERFOIL_LLM_URL."
    )


async def _run(
    model: "LanguageModel", tasks: "TaskSet", languages: Sequence[Language], quietly: bool
) -> list["TaskResult"]:
    from counterfoil_runtime.language_model import ModelFailed
    from orchestrator.model_check.report import results

    done = []
    try:
        async for result in results(model, tasks, languages):
            done.append(result)
            if not quietly:
                _show(result)
    except ModelFailed as failure:
        _give_up(failure.detail)
    finally:
        await model.close()
    return done


def _show(result: "TaskResult") -> None:
    verdict, style = ("pass", "green") if result.passed else ("FAIL", "red")
    cost = f"{result.seconds:>6.1f} s{result.tokens:>8,} tokens"
    say(f"{verdict}  {result.task:<20}{result.language}{cost}", style)
    if not result.passed:
        said = [f"It said: {result.answer[:300]}"] if result.answer else []
        for line in (*result.faults, *said):
            say(f"      {' '.join(line.split())}")


def _give_up(why: str) -> NoReturn:
    errors.print(why, style="red")
    raise typer.Exit(2)
