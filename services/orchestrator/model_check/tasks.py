"""The tasks and the pretend tools of `tasks.toml`."""

from datetime import date
from decimal import Decimal

from pydantic import JsonValue

from counterfoil_contracts.i18n import Language
from counterfoil_contracts.models import Model
from counterfoil_runtime.language_model import ToolSpec
from counterfoil_text.data_files import toml_file


class Pattern(Model):
    arguments: dict[str, JsonValue] = {}

    def fits(self, given: JsonValue) -> bool:
        """Whether a call has at least these arguments."""
        return isinstance(given, dict) and all(
            given.get(name) == value for name, value in self.arguments.items()
        )


class ExpectedCall(Pattern):
    tool: str


class Answer(Pattern):
    output: JsonValue = None
    error: str | None = None


class PretendTool(Model):
    description: str
    writes: bool = False
    parameters: dict[str, JsonValue] = {}
    answers: tuple[Answer, ...]

    def spec(self, name: str) -> ToolSpec:
        fields = {"properties": self.parameters, "required": list(self.parameters)}
        return ToolSpec(name, self.description, {"type": "object"} | fields)

    def answer(self, arguments: JsonValue) -> Answer:
        fitting = (answer for answer in self.answers if answer.fits(arguments))
        return next(fitting, Answer(error="Nothing matches these arguments."))


class Task(Model):
    name: str
    message: dict[Language, str]
    calls: tuple[ExpectedCall, ...] = ()
    figures: tuple[Decimal, ...] = ()
    asks: bool = False


class TaskSet(Model):
    today: date
    tasks: tuple[Task, ...]
    tools: dict[str, PretendTool]


def shipped_tasks() -> TaskSet:
    return TaskSet.model_validate(toml_file(__package__, "tasks.toml"))
