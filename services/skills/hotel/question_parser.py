"""Parses a message into a question for the hotel skill."""

import re
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from counterfoil_contracts.arr_ingest.periods import Dimension
from counterfoil_contracts.orchestrator.runs import Intent, Json
from counterfoil_skills import Fit, ParsedMessage, Request, Tool
from counterfoil_text import plain
from counterfoil_text.calendar import Unit
from counterfoil_text.cues import agrees, asks_for_file, common
from counterfoil_text.names import unknown_codes
from counterfoil_text.periods import shifted
from skills.hotel.cues import mentions, well_known_channels
from skills.hotel.deadlines import check_daily_files
from skills.hotel.display_options import DisplayOptions
from skills.hotel.memory import HotelMemory, Topic
from skills.hotel.pasted_rules import split_rules
from skills.hotel.rule_tools import get_rule_set, put_rule_set
from skills.hotel.scope import RequestedScope
from skills.hotel.tools import find_reservations, get_hotel_figures

_NUMBER = re.compile(r"(?<![\w.])[A-Za-z]{0,4}\d{5,}(?!\w|\.\d)", re.ASCII)
_SHORT_NUMBER = re.compile(r"(?<![\w.])[a-z]{0,4}-?\d{3,}(?!\w|\.\d)", re.ASCII)
_FOLLOW_UP_CHARACTERS = 60
_INTENTS_AND_TOOLS: dict[Topic, tuple[Intent, Tool[Any, Any]]] = {
    "figures": ("query", get_hotel_figures),
    "reservations": ("explain", find_reservations),
    "rules": ("explain", get_rule_set),
    "put_rules": ("operate", put_rule_set),
    "files": ("risk_check", check_daily_files),
}


@dataclass(frozen=True, kw_only=True)
class Question(ParsedMessage):
    topic: Topic
    requested: RequestedScope
    memory: HotelMemory
    is_follow_up: bool
    """Whether it takes what it doesn't mention from the last question."""
    by: Dimension | None
    names_dimension: bool
    """Whether `by` comes from this message, rather than from the last question."""
    step: Unit | None
    options: DisplayOptions
    numbers: tuple[str, ...]
    """Confirmation numbers."""


def parse(request: Request, property_codes: frozenset[str] = frozenset()) -> ParsedMessage:
    memory = HotelMemory.of(request)
    prose, pasted = split_rules(request.message)
    requested = RequestedScope.parse(replace(request, message=prose), property_codes)
    topic = _topic_of(prose, requested, pasted is not None)
    fit = Fit.SURE if topic else _fit_without_a_topic(request, requested, memory)
    if topic in ("figures", None) and asks_for_file(prose):
        fit = Fit.NONE
    if mentions("about_expenses", prose):
        fit = min(fit, Fit.POSSIBLE if mentions("about_a_hotel", prose) else Fit.NONE)
    if not fit:
        return ParsedMessage(Fit.NONE)
    completes = not topic or not requested.dated or len(prose) < 20
    if memory.unanswered and topic in (None, memory.topic) and completes:
        requested = requested.with_earlier(memory.unanswered, request)
    return _question(fit, topic or memory.topic, prose, requested, memory, request.today)


def _question(
    fit: Fit, topic: Topic, prose: str, requested: RequestedScope, memory: HotelMemory, today: date
) -> Question:
    message, periods = requested.message, requested.periods
    is_follow_up = not mentions("about_a_hotel", prose) or not requested.dated
    previous = memory if is_follow_up else HotelMemory()
    by, step, names_dimension = _grouping(message, previous)
    options = DisplayOptions.parse(message, previous.manner)
    if topic == "figures" and len(periods) == 1 and not step and mentions("moved", message):
        requested = replace(requested, periods=shifted(periods[0], None, 1, today))
    numbers = _confirmation_numbers(prose, requested) if topic == "reservations" else ()

    slots: Json = {"topic": topic} | requested.slots()
    needs_days = topic == "reservations" and not numbers
    if numbers:
        slots["confirmation_numbers"] = [*numbers]
    if topic == "figures":
        metric = options.ranked_by[0] if options.metrics or options.extremes else "arr"
        slots |= {"metric": metric, "by": by or step, "channels": [*well_known_channels(message)]}
        needs_days = bool(requested.clarification) or not mentions("occupancy", prose)
    intent, tool = _INTENTS_AND_TOOLS[topic]
    return Question(
        fit=fit,
        intent=intent,
        needs=(tool.name,),
        slots=slots,
        missing_slots=requested.missing_slots if needs_days else (),
        for_model=topic != "put_rules",
        topic=topic,
        requested=requested,
        memory=memory,
        is_follow_up=is_follow_up and not names_dimension,
        by=by,
        names_dimension=names_dimension,
        step=step,
        options=options,
        numbers=numbers,
    )


def _topic_of(prose: str, requested: RequestedScope, pasted: bool) -> Topic | None:
    if (
        (pasted or mentions("rules", prose))
        and mentions("puts_live", prose)
        and not mentions("only_asks", prose)
    ):
        return "put_rules"
    numbered, about_rows = (
        bool(_confirmation_numbers(prose, requested)),
        mentions("reservation", prose),
    )
    if numbered and (mentions("left_out", prose) or mentions("why", prose) or about_rows):
        return "reservations"
    about_a_hotel = mentions("about_a_hotel", prose)
    narrows = common("without", prose) and (about_a_hotel or bool(well_known_channels(prose)))
    asks_why = mentions("why", prose) and about_a_hotel
    listing = about_rows or asks_why or (requested.dated and mentions("only_asks", prose))
    if mentions("left_out", prose) and listing and not narrows:
        return "reservations"
    if (
        mentions("rules", prose)
        and (about_a_hotel or mentions("only_asks", prose))
        and not requested.dated
    ):
        return "rules"
    if mentions("definition", prose) and about_a_hotel and not requested.dated:
        return "figures" if mentions("occupancy", prose) else "rules"
    if mentions("files", prose):
        return "files"
    implied = requested.dated and (mentions("brief", prose) or bool(well_known_channels(prose)))
    compared = requested.dated and len(requested.periods) > 1 and common("compares", prose)
    return (
        "figures" if about_a_hotel or mentions("occupancy", prose) or implied or compared else None
    )


def _fit_without_a_topic(request: Request, requested: RequestedScope, memory: HotelMemory) -> Fit:
    """A short message may follow up on the last question: "and the 6th?", "by room type"."""
    prose, pasted = split_rules(request.message)
    if not request.follows or len(prose) > _FOLLOW_UP_CHARACTERS:
        return Fit.NONE
    if memory.topic == "put_rules":
        return Fit.SURE if pasted else Fit(bool(memory.unanswered) and not agrees(prose))
    names = (
        well_known_channels(prose)
        or _confirmation_numbers(prose, requested)
        or unknown_codes(prose, requested.without_dates, ())
    )
    cues = ("highest", "lowest", "share", "gross", "what_about")
    refines = any(mentions(cue, prose) for cue in cues) or mentions("all_properties", prose)
    return Fit(bool(requested.dated or _dimension(prose) or _step(prose) or names or refines))


def _grouping(message: str, previous: HotelMemory) -> tuple[Dimension | None, Unit | None, bool]:
    """The dimension or else the time step to group by, and whether the message names the first."""
    named_by, named_step = _dimension(message), _step(message)
    by = named_by or (None if named_step else previous.by)
    step = named_step or (None if named_by else previous.step)
    if step and by == "channel" and not mentions("each_channel", message):
        return None, step, False  # "the Ctrip channel by day"
    return by, None if by else step, bool(named_by)


def _dimension(message: str) -> Dimension | None:
    order: tuple[Dimension, ...] = ("rate_code", "room_type", "channel")
    return next((dimension for dimension in order if mentions(f"by_{dimension}", message)), None)


def _step(message: str) -> Unit | None:
    order: tuple[Unit, ...] = ("quarter", "month", "week", "day")
    return next((unit for unit in order if mentions(f"per_{unit}", message)), None)


def _confirmation_numbers(prose: str, requested: RequestedScope) -> tuple[str, ...]:
    """Eight digits could be a date, but beside the word for a reservation they are its number."""
    long = _NUMBER.findall(plain(prose))
    undated = [number for number in long if number.lower() in requested.without_dates]
    short = [number.upper() for number in _SHORT_NUMBER.findall(requested.without_dates)]
    found = undated or (short or long if mentions("reservation", prose) else [])
    numbers = (number for number in found if number.upper() not in requested.property_codes)
    return tuple(dict.fromkeys(numbers))[:10]
