"""Declares the hotel skill."""

from pathlib import Path

from counterfoil_contracts.i18n import Text
from counterfoil_skills import AgentTurn, Chat, ParsedMessage, Reply, Routine, Skill, Tables
from counterfoil_text.data_files import data_file, toml_file
from skills.hotel import deadlines, tables
from skills.hotel.context_keys import HotelContext
from skills.hotel.figure_answers import answer_figures, channel_brief
from skills.hotel.file_answers import answer_missing_files
from skills.hotel.memory import HotelMemory
from skills.hotel.question_parser import Question, parse
from skills.hotel.reservation_answers import answer_reservations
from skills.hotel.rule_answers import explain_rules, put_rules_live
from skills.hotel.rule_tools import get_rule_set, put_rule_set
from skills.hotel.scope import WHICH_PERIOD
from skills.hotel.tools import (
    find_reservations,
    get_hotel_figures,
    list_hotel_properties,
    properties_among,
)

_ANSWERS_BY_TOPIC = {
    "figures": answer_figures,
    "reservations": answer_reservations,
    "rules": explain_rules,
    "put_rules": put_rules_live,
    "files": answer_missing_files,
}
_WHICH_RESERVATION = Text("Which reservation? Give its confirmation number, or a day.")


async def answer(question: ParsedMessage, turn: AgentTurn) -> Reply:
    if isinstance(question, Question):
        doubtful = {*map(str.upper, question.numbers), *question.requested.codes_read_as_dates}
        if codes := await properties_among(doubtful, turn):
            question = parse(turn.request, codes)
    if not isinstance(question, Question):  # `parse` declined it, but an SOP routed it here
        turn.remember({})
        return Reply(answer=WHICH_PERIOD, status="blocked")
    if not question.missing_slots:
        return await _ANSWERS_BY_TOPIC[question.topic](question, turn)
    requested = question.requested
    HotelMemory(
        topic=question.topic, properties=requested.default_properties, unanswered=requested.message
    ).save(turn)
    which = _WHICH_RESERVATION if question.topic == "reservations" else WHICH_PERIOD
    return Reply(answer=requested.clarification or which, status="blocked")


skill = Skill(
    **toml_file("skills.hotel", "card.toml"),
    title=Text("Hotel figures and rules"),
    sop=data_file("skills.hotel", "sop.md"),
    roles=["revenue"],
    tools=[
        list_hotel_properties,
        get_hotel_figures,
        find_reservations,
        get_rule_set,
        put_rule_set,
        deadlines.check_daily_files,
    ],
    chat=Chat(parse, answer, suggestion=Text("What was the ARR by channel yesterday?")),
    instructions=data_file("skills.hotel", "instructions.md"),
    context_keys=HotelContext,
    routines={
        "missing_file_alert": Routine(deadlines.missing_file_alert, deadlines.check_daily_files),
        "channel_brief": Routine(channel_brief, get_hotel_figures, intent="query"),
    },
    features=[deadlines.feature],
    tables=Tables(tables.metadata, Path(__file__).parent / "migrations"),
)
