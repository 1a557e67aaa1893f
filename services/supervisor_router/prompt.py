"""What a language model is told, and how its answer is read."""

import json
from importlib.resources import files
from string import Template

from pydantic import ValidationError

from counterfoil_contracts.messages import Model
from counterfoil_runtime.language_model import LanguageModel, ModelFailed
from supervisor_router.deciding.router import NO_AGENT
from supervisor_router.deciding.situation import Situation
from supervisor_router.definition import Definition

_INSTRUCTIONS = Template((files(__package__) / "prompt.md").read_text("utf-8"))


class Opinion(Model):
    agent: str
    reason: str = ""


def skills(definition: Definition) -> str:
    return definition.sop or ""


def capability_cards(definition: Definition) -> str:
    """One line of JSON for each agent, so that no card can pass for another or for the SOP."""
    cards = (card for card in definition.cards() if not card.is_builtin)
    return "\n".join(card.model_dump_json(exclude={"url", "is_builtin"}) for card in cards)


async def ask_model(model: LanguageModel, definition: Definition, situation: Situation) -> Opinion:
    """Agents' replies are left out: they may name guests, which a model sees only by a setting."""
    parts = {"skills": skills(definition), "capability_cards": capability_cards(definition)}
    earlier = [
        turn.model_dump(exclude=None if turn.role == "user" else {"text"})
        for turn in situation.history
    ]
    conversation = json.dumps({"history": earlier, "message": situation.query}, ensure_ascii=False)
    choices = [*definition.offered(), *NO_AGENT]
    completion = await model.complete(
        [
            {"role": "system", "content": _INSTRUCTIONS.substitute(parts)},
            {"role": "user", "content": conversation},
        ],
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
        opinion = Opinion.model_validate_json(completion.text)
    except ValidationError:
        raise ModelFailed("its answer is not of the schema") from None
    if opinion.agent not in choices:
        raise ModelFailed("it chose an agent that was not offered")
    return opinion
