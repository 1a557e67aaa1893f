"""Recognises a message that answers the last reply: a yes, a choice, or a form's values."""

import re
from itertools import islice
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.i18n import LANGUAGES
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_text import fold, plain
from counterfoil_text.cues import only_agrees
from counterfoil_text.numerals import ORDINAL, integer
from orchestrator.calls.turn import RecordedTurn
from orchestrator.records.checkpoints import Choice, Route
from orchestrator.records.history import ConversationHistory, EarlierRun
from orchestrator.tables import confirmations

_POSITION = re.compile(rf"(?:the |第)?(\d\d?|[一二三四五六]|{ORDINAL})(?: one|[个项])?\W*")
_AGREED_EXCHANGES = 2


def slots_of(route: Route) -> Json:
    """What a run's parse keeps of its question, for the message that answers it."""
    if route.confirmation_ids:
        return route.model_dump(mode="json", include={"confirmation_ids"})
    return route.model_dump(mode="json", include={"choices", "message"}) if route.choices else {}


async def confirmations_agreed_to(
    turn: RecordedTurn, history: ConversationHistory
) -> tuple[UUID, ...]:
    """A bare yes is meant for the last answer. If that asked nothing, for the one before it."""
    if turn.request.review_action or not only_agrees(turn.request.message):
        return ()
    answers = (run for run in reversed(history.exchanges) if "confirmation_ids" not in _slots(run))
    for run in islice(answers, _AGREED_EXCHANGES):
        waiting = sa.select(confirmations.c.id).filter_by(run_id=run.id, status="pending")
        waiting = waiting.where(confirmations.c.expires_at > turn.now).order_by(confirmations.c.id)
        if (ids := await turn.reads.values(waiting)) or asks(run):
            return tuple(ids)
    return ()


def asks(run: EarlierRun) -> bool:
    """Whether an agent's answer was a question."""
    return run.status == "blocked" and run.scenario is not None


def choice_made(message: str, history: ConversationHistory) -> tuple[Choice, str] | None:
    """The choice that a message makes by its label or its number, and the message it is for."""
    last = history.exchanges[-1] if history.exchanges else None
    if last is None or (slots := _slots(last)).keys() != {"choices", "message"}:
        return None
    if last.result.model_words:  # the model answered, so the person saw no such choices
        return None
    choices, text = [Choice.model_validate(each) for each in slots["choices"]], fold(plain(message))
    position = _POSITION.fullmatch(text)
    for number, choice in enumerate(choices, 1):
        labels = [fold(plain(choice.label.render(language))) for language in LANGUAGES]
        names = (*labels, *(f"{number}. {x}" for x in labels), fold(choice.tool or choice.agent))
        picked = integer(position[1]) == number if position else text in names
        if picked or (len(choices) == 1 and only_agrees(message)):
            return choice, slots["message"] or last.message
    return None


def form_of(run: EarlierRun) -> Json | None:
    """The `review_payload` of a tool's form."""
    payload = run.result.review_payload
    return payload if payload and {"tool", "fields", "slots"} <= payload.keys() else None


def _slots(run: EarlierRun) -> dict[str, Any]:
    return run.parse.slots if run.parse else {}
