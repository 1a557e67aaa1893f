"""Has the optional language model rewrite a goal's opening message in a persona's style."""

from dataclasses import dataclass
from importlib.resources import files

from counterfoil_runtime.language_model import Instructions, LanguageModel, ModelFailed, UserMessage
from counterfoil_text.language import language_of
from exploration_patrol.explorer.facts import facts_of
from exploration_patrol.explorer.lexicon import fold, has
from exploration_patrol.explorer.mentions import mentions
from exploration_patrol.explorer.scenario import Scenario

_PROMPT = (files(__package__) / "paraphrase.txt").read_text("utf-8")


@dataclass(frozen=True)
class Paraphrase:
    text: str | None
    """None if the model failed, or changed the meaning."""
    tokens: int = 0


async def paraphrase(model: LanguageModel, scenario: Scenario) -> Paraphrase:
    brief = f"Persona: {scenario.persona.model_dump_json()}\nMessage: {scenario.goal.text}"
    try:
        completion = await model.complete([Instructions(_PROMPT), UserMessage(brief)])
    except ModelFailed as failure:
        return Paraphrase(None, failure.tokens)
    wording = completion.text
    return Paraphrase(wording if is_faithful(wording, scenario) else None, completion.tokens)


def is_faithful(wording: str, scenario: Scenario) -> bool:
    """Whether it keeps the goal's language, facts and figures, and adds no confirmation."""
    if not (0 < len(wording) <= 500 and wording.isprintable()):
        return False
    old, new = fold(scenario.goal.text), fold(wording)
    facts = facts_of(scenario.goal).values()
    figures = [{m.meanings for m in mentions(text) if m.text.isascii()} for text in (old, new)]
    return (
        language_of(wording) == scenario.language
        and all(fact.is_in(old) == fact.is_in(new) for fact in facts)
        and figures[0] == figures[1]
        and has("confirmation", new) <= has("confirmation", old)
    )
