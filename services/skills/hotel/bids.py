"""Says whether a message is for the hotel skill, and on which topic.

A bid doesn't know the account's hotels. The answer reads the message with them.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from counterfoil_contracts.orchestrator.runs import Intent, Json
from counterfoil_skills import Fit, ParsedMessage, Request, Tool
from counterfoil_text import plain, read_spans
from counterfoil_text.cues import agrees, asks_for_file, common
from counterfoil_text.vocabulary import MAX_CHARACTERS
from skills.hotel.cues import mentions
from skills.hotel.deadlines import check_daily_files
from skills.hotel.figure_tools import query_hotel_figures
from skills.hotel.memory import HotelMemory, Topic
from skills.hotel.pasted_rules import split_rules
from skills.hotel.questions.refusals import as_typed
from skills.hotel.questions.terms import Term, names_of
from skills.hotel.rule_tools import get_rule_set, put_rule_set
from skills.hotel.scope import ScopeReading, read_scope
from skills.hotel.tools import find_reservations

_NUMBER = re.compile(r"(?<![\w.,])[A-Za-z]{0,4}\d{5,}(?!\w|[.,]\d)", re.ASCII)
_SHORT_NUMBER = re.compile(r"(?<![\w.,])[a-z]{0,4}-?\d{3,}(?!\w|[.,]\d)", re.ASCII)
_JOINED_SUM = re.compile(r"(?<!0)[1-9]\d\d")
_LEAST_SUM = 10
_FOLLOW_UP_CHARACTERS = 60
_INTENTS_AND_TOOLS: dict[Topic, tuple[Intent, Tool[Any, Any]]] = {
    "figures": ("query", query_hotel_figures),
    "reservations": ("explain", find_reservations),
    "rules": ("explain", get_rule_set),
    "put_rules": ("operate", put_rule_set),
    "files": ("risk_check", check_daily_files),
}
# Measures whose words are also those of other subjects, such as "summary" and "price".
_EVERYDAY_MEASURES = {"headline", "revenue", "adr", "production"}
_EVERYDAY_MEASURES |= {"rooms_sold", "rooms_left", "room_nights"}
_NO_MEANING = {"filler", "link", "unknown"}


@dataclass(frozen=True, kw_only=True)
class Bid(ParsedMessage):
    topic: Topic
    memory: HotelMemory
    earlier: str
    """The last message, if this one completes it."""


def bid_for(request: Request) -> ParsedMessage:
    memory = HotelMemory.of(request)
    prose, pasted = split_rules(request.message)
    scope = read_scope(replace(request, message=prose[:MAX_CHARACTERS]))
    terms = scope.wording.terms()
    topic = _topic_of(prose, scope, terms, pasted is not None)
    fit = Fit.SURE if topic else _fit_without_a_topic(request, scope, terms, memory)
    wants_a_file = asks_for_file(prose) or mentions("a_file_of_figures", prose)
    if topic in ("figures", None) and wants_a_file:
        fit = Fit.NONE
    if mentions("about_expenses", prose) or mentions("another_subject", prose):
        fit = min(fit, Fit.POSSIBLE if mentions("about_a_hotel", prose) else Fit.NONE)
    if not fit:
        return ParsedMessage(Fit.NONE)
    completes = topic != "figures" or not names_of(terms, "measure")
    if topic == "figures" and memory.unanswered and {term.kind for term in terms} <= _NO_MEANING:
        topic = memory.topic  # a hotel and a date, which the last answer asked for
    earlier = memory.unanswered if completes and topic in (None, memory.topic) else ""
    topic = topic or memory.topic
    intent, tool = _INTENTS_AND_TOOLS[topic]
    slots, needs_period = _slots(topic, prose, scope, terms)
    return Bid(
        fit=fit,
        intent=intent,
        needs=(tool.name,),
        slots={"topic": topic} | scope.slots() | slots,
        missing_slots=scope.missing_slots if needs_period else (),
        for_model=topic != "put_rules",
        topic=topic,
        memory=memory,
        earlier=earlier,
    )


def confirmation_numbers(
    prose: str, scope: ScopeReading, hotels: Collection[str] = ()
) -> list[str]:
    """Eight digits could be a date, but beside the word for a reservation they are its number."""
    long, rest = _NUMBER.findall(plain(prose)), scope.wording.text
    undated = [number for number in long if number.lower() in rest]
    short = [number.upper() for number in _SHORT_NUMBER.findall(rest)]
    found = undated or (short or long if mentions("reservation", prose) else [])
    return [*dict.fromkeys(number for number in found if number.upper() not in hotels)][:10]


def _slots(topic: Topic, prose: str, scope: ScopeReading, terms: list[Term]) -> tuple[Json, bool]:
    """The topic's own slots, and whether it needs a period."""
    if topic == "reservations":
        numbers = confirmation_numbers(prose, scope)
        return {"confirmation_numbers": [*numbers]} if numbers else {}, not numbers
    if topic != "figures":
        return {}, False
    measures = (name for name in names_of(terms, "measure") if name != "headline")
    slots: Json = {
        "metric": next(measures, None),
        "by": next(iter(names_of(terms, "by")), None),
        "channels": [*names_of(terms, "agency")],
    }
    of_books = any(term.name in ("books", "pickup", "pace") for term in terms)
    return slots, bool(scope.clarification) or not of_books


def _topic_of(prose: str, scope: ScopeReading, terms: list[Term], pasted: bool) -> Topic | None:
    about_rules, about_a_hotel = mentions("rules", prose), mentions("about_a_hotel", prose)
    only_asks = mentions("only_asks", prose)
    if (pasted or about_rules) and mentions("puts_live", prose) and not only_asks:
        return "put_rules"
    if _is_about_reservations(prose, scope, terms):
        return "reservations"
    defines = mentions("definition", prose) and about_a_hotel
    if (defines or (about_rules and (about_a_hotel or only_asks))) and not scope.dated:
        return "rules"
    if mentions("files", prose):
        return "files"
    return "figures" if about_a_hotel or _is_about_figures(prose, scope, terms) else None


def _is_about_reservations(prose: str, scope: ScopeReading, terms: list[Term]) -> bool:
    left_out, why, rows = (mentions(cue, prose) for cue in ("left_out", "why", "reservation"))
    narrows = common("without", prose) and any(t.kind in ("measure", "agency") for t in terms)
    counts = names_of(terms, "measure") and not mentions("which_rows", prose)
    of_a_row = why or ((left_out or rows) and not (narrows or counts))
    if of_a_row and confirmation_numbers(prose, scope):
        return left_out or rows or not names_of(terms, "measure")
    listing = rows or (scope.dated and mentions("only_asks", prose))
    asks_why = why and mentions("about_a_hotel", prose)
    return left_out and not narrows and (asks_why or (listing and not counts))


def _is_about_figures(prose: str, scope: ScopeReading, terms: list[Term]) -> bool:
    """A word of the trade is enough. An everyday one needs a date, or a part of the business."""
    names_a_hotel = scope.dated and mentions("a_hotels_code", prose)
    if _has_a_sum(terms, scope):
        return names_a_hotel and mentions("asks_to_check", prose)
    measures, unknown = {*names_of(terms, "measure")}, [t for t in terms if t.kind == "unknown"]
    books = names_of(terms, "comparison") or "books" in names_of(terms, "option")
    if measures - _EVERYDAY_MEASURES or books:
        return True
    parts = {term.name for term in terms if term.kind in ("agency", "business", "by", "everywhere")}
    if not scope.dated:
        return bool(parts and (measures or names_of(terms, "cannot")))
    if "company" in parts and not names_of(terms, "extreme"):
        parts.remove("company")  # "dinner with a client yesterday"
    if parts or measures - {"headline"} or mentions("how_business_went", prose):
        return True
    compared = len(scope.periods) > 1 and common("compares", prose)
    only_a_name = names_a_hotel and len(unknown) == 1 and " " not in unknown[0].text
    if measures and len(unknown) == 1:  # "yesterday's numbers for New York"
        only_a_name = only_a_name or as_typed(unknown[0].text, prose).istitle()
    return compared or only_a_name or bool((measures or parts) and not unknown)


def _has_a_sum(terms: list[Term], scope: ScopeReading) -> bool:
    """Such as the 450 of "hotel 450 yesterday" or of HOTEL450, which are expenses."""
    unknown = " ; ".join(term.text for term in terms if term.kind == "unknown")
    spans = (s for s in read_spans(unknown, scope.today) if s.kind in ("number", "money"))
    is_large = any(value >= _LEAST_SUM for span in spans for value in span.values)
    return is_large or bool(_JOINED_SUM.search(unknown))


def _fit_without_a_topic(
    request: Request, scope: ScopeReading, terms: list[Term], memory: HotelMemory
) -> Fit:
    """A short message may follow up on the last question: "and the 6th?", "by room type"."""
    prose, pasted = split_rules(request.message)
    kinds = {term.kind for term in terms} - _NO_MEANING
    names_a_hotel = mentions("a_hotels_code", prose)
    if not request.follows or len(prose) > _FOLLOW_UP_CHARACTERS:
        asks = not _has_a_sum(terms, scope) or mentions("asks_to_check", prose)
        names_figures = "cannot" in kinds or {*names_of(terms, "measure")} - {"headline"}
        unknown = [term.text for term in terms if term.kind == "unknown"]
        may_name_a_hotel = names_a_hotel or (len(unknown) == 1 and unknown[0].isalpha())
        return Fit(
            asks
            and bool(
                names_figures or (may_name_a_hotel and scope.dated) or (names_a_hotel and kinds)
            )
        )
    if memory.topic == "put_rules":
        return Fit.SURE if pasted else Fit(bool(memory.unanswered) and not agrees(prose))
    return Fit(bool(scope.dated or kinds or names_a_hotel or confirmation_numbers(prose, scope)))
