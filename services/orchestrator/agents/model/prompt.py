"""What a model is told: its instructions, the conversation so far, and a correction."""

from collections.abc import Iterable, Sequence
from datetime import date

from pydantic_core import to_json

from counterfoil_contracts.i18n import Language
from counterfoil_runtime.language_model import Completion, Instructions, ModelMessage, UserMessage
from counterfoil_skills import Request, Skill
from counterfoil_text.data_files import data_file
from orchestrator.records.history import ConversationHistory

MAX_DATA_CHARACTERS = 30_000
"""Of the context, and of each tool result."""

_SYSTEM = data_file("orchestrator.agents.model", "system_prompt.md")
_CORRECTION = data_file("orchestrator.agents.model", "correction_prompt.md")


def instructions(
    today: date, language: Language, skills: Iterable[Skill] = (), context: object = None
) -> Instructions:
    return Instructions(
        _SYSTEM.format(
            today=f"{today:%A, %Y-%m-%d}",
            language="Chinese" if language == "zh" else "English",
            instructions="\n\n".join(filter(None, (skill.instructions for skill in skills))),
            context=as_data(context or {}),
        )
    )


def opening(
    request: Request, skills: Iterable[Skill], history: ConversationHistory, handed: object
) -> list[ModelMessage]:
    """`handed` has the results that a child run got from its parent."""
    context = request.context.model_dump(mode="json", exclude_defaults=True)
    context |= {"attachments": request.attachments, "results": handed}
    messages: list[ModelMessage] = [instructions(request.today, request.language, skills, context)]
    for earlier in history.exchanges:
        # Without the runtime's statement, which a model would imitate.
        answer = earlier.result.model_words or earlier.result.answer.render(request.language)
        messages += [UserMessage(earlier.message), Completion(text=answer)]
    return [*messages, UserMessage(request.message)]


def correction(objections: Sequence[str]) -> UserMessage:
    listed = "\n".join(f"- {objection}" for objection in objections)
    return UserMessage(_CORRECTION.format(objections=listed))


def as_data(value: object) -> str:
    """Says where it is cut, or a model would take a part of a list for the whole."""
    encoded = to_json(value).decode()
    if len(encoded) <= MAX_DATA_CHARACTERS:
        return encoded
    return encoded[:MAX_DATA_CHARACTERS] + "… [The rest is left out. Ask for less, or use code.]"
