"""Builds the language model's prompt, and parses its answer."""

import json
from importlib.resources import files
from string import Template

from pydantic import ValidationError

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_runtime.language_model import Instructions, LanguageModel, ModelFailed, UserMessage
from supervisor_router.definition import Definition
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.engine.router import NO_AGENT

_INSTRUCTIONS = Template((files(__package__) / "prompt.md").read_text("utf-8"))


class ModelAnswer(Model):
    agent: str
    reason: str = ""


def skills(definition: Definition) -> str:
    return definition.sop or ""


def capability_cards(definition: Definition) -> str:
    """One line of JSON for each agent, so that no card can pass for another or for the SOP."""
    cards = (card for card in definition.cards() if not card.is_builtin)
    return "\n".join(card.model_dump_json(exclude={"url", "is_builtin"}) for card in cards)


async def ask_model(
    model: LanguageModel, definition: Definition, request: RoutingRequest, seconds: float
) -> ModelAnswer:
    """Agents' replies are left out, because they may name guests."""
    parts = {"skills": skills(definition), "capability_cards": capability_cards(definition)}
    earlier = [
        turn.model_dump(exclude=None if turn.role == "user" else {"text"})
        for turn in request.history
    ]
    conversation = json.dumps({"history": earlier, "message": request.query}, ensure_ascii=False)
    choices = [*definition.offered(), *NO_AGENT]
    completion = await model.complete(
        [Instructions(_INSTRUCTIONS.substitute(parts)), UserMessage(conversation)],
        seconds=seconds,
        schema={
            "type": "object",
            "properties": {
                "reason": {"type": "string"},
                "agent": {"type": "string", "enum": choices},
            },
            "required": ["reason", "agent"],
            "additionalProperties": False,
        },
    )
    try:
        answer = ModelAnswer.model_validate_json(completion.text)
    except ValidationError:
        raise ModelFailed(Text("The model's answer does not follow the schema.")) from None
    if answer.agent not in choices:
        raise ModelFailed(Text("The model chose an agent that was not offered."))
    return answer
