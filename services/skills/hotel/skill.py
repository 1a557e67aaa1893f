"""Declares the hotel skill."""

from pathlib import Path

from counterfoil_contracts.i18n import Text
from counterfoil_skills import AgentTurn, Chat, Fit, ParsedMessage, Reply, Routine, Skill, Tables
from counterfoil_text.data_files import data_file, toml_file
from skills.hotel import deadlines, tables
from skills.hotel.bids import Bid, bid_for
from skills.hotel.context_keys import HotelContext
from skills.hotel.figure_tools import list_hotel_values, query_hotel_figures
from skills.hotel.file_answers import answer_missing_files
from skills.hotel.memory import HotelMemory
from skills.hotel.questions.answers import answer_figures, channel_brief
from skills.hotel.reservation_answers import answer_reservations
from skills.hotel.rule_answers import explain_rules, put_rules_live
from skills.hotel.rule_tools import get_rule_set, put_rule_set
from skills.hotel.tools import (
    find_reservations,
    get_hotel_figures,
    list_hotel_properties,
)

_ANSWERS_BY_TOPIC = {
    "figures": answer_figures,
    "reservations": answer_reservations,
    "rules": explain_rules,
    "put_rules": put_rules_live,
    "files": answer_missing_files,
}


async def answer(bid: ParsedMessage, turn: AgentTurn) -> Reply:
    if not isinstance(bid, Bid):  # it was declined, but an SOP routed it here
        bid = Bid(Fit.NONE, topic="figures", memory=HotelMemory(), earlier="")
    return await _ANSWERS_BY_TOPIC[bid.topic](bid, turn)


skill = Skill(
    **toml_file("skills.hotel", "card.toml"),
    title=Text("Hotel figures and rules"),
    sop=data_file("skills.hotel", "sop.md"),
    roles=["revenue"],
    tools=[
        list_hotel_properties,
        query_hotel_figures,
        get_hotel_figures,
        find_reservations,
        get_rule_set,
        put_rule_set,
        deadlines.check_daily_files,
        list_hotel_values,
    ],
    chat=Chat(bid_for, answer, suggestion=Text("What was the ARR by channel yesterday?")),
    instructions=data_file("skills.hotel", "instructions.md"),
    context_keys=HotelContext,
    routines={
        "missing_file_alert": Routine(deadlines.missing_file_alert, deadlines.check_daily_files),
        "channel_brief": Routine(channel_brief, query_hotel_figures, intent="query"),
    },
    features=[deadlines.feature],
    tables=Tables(tables.metadata, Path(__file__).parent / "migrations"),
)
