"""A campaign as the text in its form's fields, and the way back to a plan.

`base` is the campaign that the form was filled from. It supplies what the form doesn't show.
"""

import json
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, JsonValue, ValidationError

from counterfoil_contracts.exploration_patrol.campaigns import Budget, CampaignPlan
from counterfoil_contracts.exploration_patrol.seeds import Goal, Persona, Seeds
from counterfoil_contracts.exploration_patrol.targets import (
    A2aTarget,
    HttpTarget,
    OpenAiTarget,
    OutsideTarget,
    SelfTarget,
    Target,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.validation import invalid, invalid_field
from download_gateway.console.forms import FormModel, without_blanks
from download_gateway.console.typed_lines import read_list, read_pairs, show_list, show_pairs

M = TypeVar("M", bound=BaseModel)
GoalFields = dict[str, str]

_TARGETS: dict[str, type[Target]] = {
    "http": HttpTarget,
    "openai": OpenAiTarget,
    "a2a": A2aTarget,
    "self": SelfTarget,
}
_HEADERS = ("headers", "secret_headers")
_PHRASES = ("success", "must_say", "must_not_say")
_SWITCHES = ("exploration", "resident", "may_confirm", "one_user")
_NEW = CampaignPlan.model_construct(name="", target=HttpTarget.model_construct(kind="http", url=""))


class CampaignFields(FormModel):
    """All but the goals. Those of every kind of target are sent, and the chosen kind's are read."""

    name: str = ""
    kind: Literal["http", "openai", "a2a", "self"] = "http"
    url: str = ""
    request: str = ""
    reply_path: str = ""
    conversation_id_path: str = ""
    headers: str = ""
    secret_headers: str = ""
    model: str = ""
    stream: bool = False
    account_id: str = ""
    max_sessions: str = ""
    max_turns: str = ""
    min_interval_seconds: str = ""
    personas: str = ""
    line: str = ""
    exploration: bool = False
    resident: bool = False
    may_confirm: bool = False
    one_user: bool = False


@dataclass(frozen=True)
class CampaignDraft:
    fields: CampaignFields
    goals: list[GoalFields]
    base: CampaignPlan | None = None

    @classmethod
    def of(cls, base: CampaignPlan | None) -> Self:
        plan = base or _NEW
        seeds = plan.exploration_seeds
        shown = dict(plan) | _shown_target(_NEW.target) | _shown_target(plan.target)
        shown |= {key: str(number).removesuffix(".0") for key, number in plan.budget}
        shown["personas"] = show_list(Persona.of(seed).name for seed in seeds.personas)
        goals = [_shown_goal(Goal.of(seed)) for seed in seeds.goals]
        return cls(CampaignFields.model_validate(shown), goals or [{}], base)

    def plan(self) -> CampaignPlan:
        typed = self.fields
        budget = {key: _digits(getattr(typed, key)) for key in Budget.model_fields}
        content = {
            "name": typed.name,
            "line": typed.line.strip(),
            "target": self.target(),
            "exploration_seeds": self._seeds(),
            "budget": _validated(Budget, budget),
        }
        return _validated(CampaignPlan, content | {key: getattr(typed, key) for key in _SWITCHES})

    def target(self) -> Target:
        model, before = _TARGETS[self.fields.kind], (self.base or _NEW).target
        typed = {key: value for key, value in self.fields if key in model.model_fields}
        content = {
            key: text.strip() if isinstance(text, str) else text for key, text in typed.items()
        }
        if issubclass(model, OutsideTarget):
            content["url"] = content["url"].replace("：", ":")
            for key in _HEADERS:
                content[key] = read_pairs(key, content[key], getattr(before, key, {}).items())
        if content.get("request"):
            content["request"] = _read_request(content["request"], getattr(before, "request", None))
        return _validated(model, {"context": getattr(before, "context", {})} | content)

    def _seeds(self) -> Seeds:
        before = (self.base or _NEW).exploration_seeds
        by_name = {Persona.of(seed).name: seed for seed in before.personas}
        personas = [by_name.get(name, name) for name in read_list(self.fields.personas, by_name)]
        goals = list(self._goals([Goal.of(seed) for seed in before.goals]))
        if not goals and (before.goals or not self.base):
            raise invalid_field("goals.0.text", Text("this is required"))
        bare = {seed for seed in before.goals if isinstance(seed, str)}
        seeds = [g.text if g.text in bare and g == Goal.of(g.text) else g for g in goals]
        return _validated(Seeds, {"personas": personas or "", "goals": seeds})

    def _goals(self, before: list[Goal]) -> Iterator[Goal]:
        """A goal that was left empty is none."""
        facts = [pair for goal in before for pair in goal.facts.items()]
        phrases = [each for goal in before for key in _PHRASES for each in getattr(goal, key)]
        for index, row in enumerate(self.goals):
            if not any(row.values()):
                continue
            place = f"goals.{index}."
            content: dict[str, Any] = {key: text.replace("\r\n", "\n") for key, text in row.items()}
            content["facts"] = read_pairs(f"{place}facts", row.get("facts", ""), facts)
            content |= {key: read_list(row.get(key, ""), phrases) for key in _PHRASES}
            yield _validated(Goal, content, place)


def _shown_target(target: Target) -> dict[str, Any]:
    shown = target.model_dump(mode="json", exclude_none=True)
    if "request" in shown:
        shown["request"] = json.dumps(shown["request"], ensure_ascii=False, indent=2)
    return shown | {key: show_pairs(shown.get(key, {}).items()) for key in _HEADERS}


def _shown_goal(goal: Goal) -> GoalFields:
    shown = goal.model_dump(exclude_none=True) | {"facts": show_pairs(goal.facts.items())}
    return shown | {key: show_list(shown[key]) for key in _PHRASES}


def _read_request(typed: str, before: JsonValue) -> JsonValue:
    try:
        body: JsonValue = json.loads(typed, parse_constant=int)  # which refuses NaN
    except json.JSONDecodeError as error:
        cause = Text(
            "this is not valid JSON: see line {line}, column {column}, and use plain quotes",
            line=error.lineno,
            column=error.colno,
        )
        raise invalid_field("request", cause) from None
    except (ValueError, RecursionError):
        raise invalid_field("request", Text("this is not valid JSON")) from None
    message, history = '"{message}"', '"{history}"'
    if body != before and message not in typed and history not in typed:
        cause = Text(
            "one value must be {names:or}, or the target gets no message", names=[message, history]
        )
        raise invalid_field("request", cause)
    return body


def _digits(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip()


def _validated(model: type[M], content: Mapping[str, Any], place: str = "") -> M:
    """An error in one line of a textarea, such as a fact's, is an error of the whole field."""
    try:
        return model.model_validate(without_blanks(content))
    except ValidationError as error:
        refusal = invalid(error.errors())
        for each in refusal.members["errors"]:
            each["field"] = place + each["field"].partition(".")[0]
        raise refusal from None
