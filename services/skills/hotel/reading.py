"""What a message asks of the hotel skill."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from counterfoil_contracts.arr_ingest.periods import Dimension
from counterfoil_contracts.orchestrator.runs import Intent, Json
from counterfoil_skills import Fit, ParsedMessage, Request, Tool
from counterfoil_text import plain
from counterfoil_text.calendar import Unit
from counterfoil_text.cues import agrees, asks_for_file, common
from counterfoil_text.names import unknown_codes
from counterfoil_text.periods import shifted
from skills.hotel.deadlines import check_daily_files
from skills.hotel.facts import find_reservations, get_hotel_figures
from skills.hotel.manner import Manner
from skills.hotel.rule_sets import get_rule_set, put_rule_set
from skills.hotel.rule_texts import apart
from skills.hotel.scope import Asked, Scope
from skills.hotel.selection import Selection
from skills.hotel.words import has, usual_channels

Topic = Literal["figures", "reservations", "rules", "put_rules", "files"]

_NUMBER = re.compile(r"(?<![\w.])[A-Za-z]{0,4}\d{5,}(?!\w|\.\d)", re.ASCII)
_SHORT_NUMBER = re.compile(r"(?<![\w.])[a-z]{0,4}-?\d{3,}(?!\w|\.\d)", re.ASCII)
_FOLLOW_UP_CHARACTERS = 60
_NEEDS: dict[Topic, tuple[Intent, Tool[Any, Any]]] = {
    "figures": ("query", get_hotel_figures),
    "reservations": ("explain", find_reservations),
    "rules": ("explain", get_rule_set),
    "put_rules": ("operate", put_rule_set),
    "files": ("risk_check", check_daily_files),
}


class Memory(Scope):
    topic: Topic = "figures"
    by: Dimension | None = None
    step: Unit | None = None
    manner: Manner = Manner()
    selection: Selection = Selection()
    selected_by: Dimension = "channel"
    unanswered: str = ""
    """A message that we asked back about. The next one completes it."""


@dataclass(frozen=True, kw_only=True)
class Question(ParsedMessage):
    topic: Topic
    asked: Asked
    memory: Memory
    carries_on: bool
    """Whether what it leaves unsaid is as in the last question."""
    by: Dimension | None
    says_by: bool
    step: Unit | None
    manner: Manner
    numbers: tuple[str, ...]


def parse(request: Request) -> ParsedMessage:
    memory = Memory.model_validate(request.memory if request.follows else {})
    words, pasted = apart(request.message)
    asked = Asked.read(replace(request, message=words))
    topic = _topic_of(words, asked, pasted is not None)
    fit = Fit.SURE if topic else _fit_without_a_topic(request, asked, memory)
    if common("about_expenses", words) or (topic in ("figures", None) and asks_for_file(words)):
        fit = min(fit, Fit.POSSIBLE if common("about_a_hotel", words) else Fit.NONE)
    if not fit:
        return ParsedMessage(Fit.NONE)
    follows_on = not topic or not asked.dated or len(words) < 20
    if memory.unanswered and topic in (None, memory.topic) and follows_on:
        asked = asked.completing(memory.unanswered, request)
    topic = topic or memory.topic
    says_by, step = _dimension(asked.message), _step(asked.message)
    carries_on = not common("about_a_hotel", words) or not asked.dated
    by = says_by or (memory.by if carries_on and not step else None)
    step = step or (memory.step if carries_on and not says_by else None)
    if step and by == "channel" and not has("each_channel", asked.message):
        by = says_by = None  # "the Ctrip channel by day"
    step = None if by else step
    if topic == "figures" and len(asked.periods) == 1 and not step and has("moved", asked.message):
        asked = replace(asked, periods=shifted(asked.periods[0], None, 1, request.today))
    numbers = _numbers(words, asked) if topic == "reservations" else ()
    manner = Manner.read(asked.message, memory.manner if carries_on else Manner())
    occupancy_alone = has("occupancy", words) and not asked.doubt
    needs_days = (topic == "figures" and not occupancy_alone) or (
        topic == "reservations" and not numbers
    )
    slots: Json = {"topic": topic} | asked.slots()
    if topic == "figures":
        metric = manner.ranked_by[0] if manner.metrics or manner.extremes else "arr"
        slots |= {"metric": metric, "by": by or step, "channels": [*usual_channels(asked.message)]}
    intent, tool = _NEEDS[topic]
    return Question(
        fit,
        intent,
        (tool.name,),
        slots | ({"confirmation_numbers": [*numbers]} if numbers else {}),
        asked.missing if needs_days else (),
        for_model=topic != "put_rules",
        topic=topic,
        asked=asked,
        memory=memory,
        carries_on=carries_on and not says_by,
        by=by,
        says_by=bool(says_by),
        step=step,
        manner=manner,
        numbers=numbers,
    )


def _topic_of(words: str, asked: Asked, pasted: bool) -> Topic | None:
    if (pasted or has("rules", words)) and has("puts_live", words) and not has("only_asks", words):
        return "put_rules"
    numbered, about_rows = bool(_numbers(words, asked)), has("reservation", words)
    if numbered and (has("left_out", words) or has("why", words) or about_rows):
        return "reservations"
    about_a_hotel = common("about_a_hotel", words)
    narrows = common("without", words) and (about_a_hotel or bool(usual_channels(words)))
    asks_why = has("why", words) and about_a_hotel
    listing = about_rows or asks_why or (asked.dated and has("only_asks", words))
    if has("left_out", words) and listing and not narrows:
        return "reservations"
    if has("rules", words) and (about_a_hotel or has("only_asks", words)) and not asked.dated:
        return "rules"
    if has("definition", words) and about_a_hotel and not asked.dated:
        return "figures" if has("occupancy", words) else "rules"
    if has("files", words):
        return "files"
    implied = asked.dated and (has("brief", words) or bool(usual_channels(words)))
    compared = asked.dated and len(asked.periods) > 1 and common("compares", words)
    return "figures" if about_a_hotel or has("occupancy", words) or implied or compared else None


def _fit_without_a_topic(request: Request, asked: Asked, memory: Memory) -> Fit:
    """A short message may carry the last question on: "and the 6th?", "by room type"."""
    words, pasted = apart(request.message)
    if not request.follows or len(words) > _FOLLOW_UP_CHARACTERS:
        return Fit.NONE
    if memory.topic == "put_rules":
        return Fit.SURE if pasted else Fit(bool(memory.unanswered) and not agrees(words))
    names = usual_channels(words) or _numbers(words, asked) or unknown_codes(words, asked.rest, ())
    cues = ("highest", "lowest", "share", "gross", "what_about")
    turns = any(has(cue, words) for cue in cues) or common("all_properties", words)
    return Fit(bool(asked.dated or _dimension(words) or _step(words) or names or turns))


def _dimension(message: str) -> Dimension | None:
    order: tuple[Dimension, ...] = ("rate_code", "room_type", "channel")
    return next((dimension for dimension in order if has(f"by_{dimension}", message)), None)


def _step(message: str) -> Unit | None:
    order: tuple[Unit, ...] = ("quarter", "month", "week", "day")
    return next((unit for unit in order if has(f"per_{unit}", message)), None)


def _numbers(words: str, asked: Asked) -> tuple[str, ...]:
    """Eight digits could be a date, but beside the word for a reservation they are its number."""
    long = _NUMBER.findall(plain(words))
    undated = [number for number in long if number.lower() in asked.rest]
    short = [number.upper() for number in _SHORT_NUMBER.findall(asked.rest)]
    found = undated or (short or long if has("reservation", words) else [])
    return tuple(dict.fromkeys(found))[:10]
