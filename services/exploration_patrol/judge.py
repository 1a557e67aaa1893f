"""Has the optional language model judge whether a conversation had its goal's expected outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Literal

from pydantic import ValidationError
from pydantic_core import to_json

from counterfoil_contracts.exploration_patrol.seeds import Goal
from counterfoil_contracts.exploration_patrol.sessions import Turn
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_runtime.language_model import Instructions, LanguageModel, ModelFailed, UserMessage
from exploration_patrol.explorer.detectors.detection import quoted
from exploration_patrol.explorer.lexicon import find, fold

_PROMPT = (files(__package__) / "judge.txt").read_text("utf-8")
_MAX_QUOTES, _EXPLANATION_CHARACTERS = 4, 300


class Passage(Model):
    turn_no: int
    text: str


class Answer(Model):
    quotes: list[Passage]
    explanation: str
    outcome: Literal["met", "not_met", "unclear"]


@dataclass(frozen=True)
class Judgement:
    outcome: Literal["met", "not_met", "unclear", "void", "no_model"]
    """`void` if the model failed, or if its answer can't be trusted."""
    reason: Text
    turn_nos: frozenset[int] = frozenset()
    """The turns that the model quoted."""
    tokens: int = 0


async def judge(
    model: LanguageModel | None, goal: Goal, turns: Sequence[Turn], *, seconds: float | None = None
) -> Judgement:
    if model is None:
        unset = Text("No language model is set to judge `expected`. Set COUNTERFOIL_LLM_URL.")
        return Judgement("no_model", unset)
    said = [{"turn_no": t.turn_no, "customer": t.content, "assistant": t.reply} for t in turns]
    brief = to_json({"goal": goal.text, "expected": goal.expected, "turns": said}).decode()
    try:
        completion = await model.complete(
            [Instructions(_PROMPT), UserMessage(brief)],
            schema=Answer.model_json_schema(),
            seconds=seconds,
        )
    except ModelFailed as failure:
        return _void(failure.detail, failure.tokens)
    try:
        answer = Answer.model_validate_json(completion.text)
    except ValidationError:
        return _void(Text("The model's answer does not follow the schema."), completion.tokens)
    if objection := _objection(answer, turns):
        return _void(objection, completion.tokens)
    turn_nos = frozenset(quote.turn_no for quote in answer.quotes)
    return Judgement(answer.outcome, _reason(answer), turn_nos, completion.tokens)


def wrong_outcome(goal: Goal, judgement: Judgement) -> Text:
    """The summary of the finding for an outcome that was not met."""
    return Text(
        "did not give the expected outcome, {expected} ({reason})",
        expected=quoted(goal.expected or ""),
        reason=judgement.reason,
    )


def _void(cause: Text, tokens: int) -> Judgement:
    unjudged = Text("The expected outcome could not be judged.")
    return Judgement("void", Text.sentences([unjudged, cause]), tokens=tokens)


def _objection(answer: Answer, turns: Sequence[Turn]) -> Text | None:
    """Each quote must be in the turn that it names, and a decision must rest on a reply."""
    replies = {turn.turn_no: turn.reply or "" for turn in turns}
    messages = {turn.turn_no: turn.content for turn in turns}
    for quote in answer.quotes:
        if not (_is_in(quote, replies) or _is_in(quote, messages)):
            return Text(
                "The model quoted {words}, which turn {turn_no} does not hold.",
                words=quoted(quote.text),
                turn_no=quote.turn_no,
            )
    if answer.outcome != "unclear" and not any(_is_in(quote, replies) for quote in answer.quotes):
        return Text("The model quoted no reply.")
    return None


def _is_in(quote: Passage, texts: dict[int, str]) -> bool:
    """Case and spacing may differ. A part of a word or of a number is not a quote."""
    words, text = (" ".join(each.split()) for each in (quote.text, texts.get(quote.turn_no, "")))
    return any(map(str.isalnum, words)) and find(words, fold(text)) is not None


def _reason(answer: Answer) -> Text:
    opinions = {
        "met": Text("The model judged that the expected outcome was met."),
        "not_met": Text("The model judged that the expected outcome was not met."),
        "unclear": Text("The model could not tell whether the expected outcome was met."),
    }
    explanation = " ".join(answer.explanation.split())[:_EXPLANATION_CHARACTERS]
    quotes = (
        Text("Turn {turn_no}: {words}", turn_no=quote.turn_no, words=quoted(quote.text))
        for quote in answer.quotes[:_MAX_QUOTES]
    )
    return Text.sentences([opinions[answer.outcome], explanation, Text.clauses(quotes)])
