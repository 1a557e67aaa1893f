"""Answers about missing daily files."""

from datetime import date

from counterfoil_contracts.arr_ingest.periods import Period
from counterfoil_contracts.i18n import Text
from counterfoil_skills import AgentTurn, Reply
from skills.hotel.bids import Bid
from skills.hotel.deadlines import check_daily_files, overdue_reply
from skills.hotel.memory import HotelMemory
from skills.hotel.replies import NO_PROPERTY, missing_ranges
from skills.hotel.scope import days_of, read_scope
from skills.hotel.tools import fetch_periods, list_hotel_properties


async def answer_missing_files(bid: Bid, turn: AgentTurn) -> Reply:
    """Lists the gaps in a period. If the question names none, it checks the deadlines."""
    HotelMemory(topic="files").save(turn)
    known = (await turn.call(list_hotel_properties)).items
    said = read_scope(turn.request, known, turn.now)
    if not (said.dated and said.periods):
        return overdue_reply(await turn.call(check_daily_files))
    periods = await fetch_periods(turn, said.scope().or_all(known))
    lines = [_gaps(period, said.today) for period in periods]
    return Reply(answer=Text.lines(lines) if lines else NO_PROPERTY)


def _gaps(period: Period, today: date) -> Text:
    if missing := missing_ranges(period, today):
        return Text("{property} has no file for {days}.", property=period.property, days=missing)
    days = str(days_of(period))
    return Text("{property} has every day of {days}.", property=period.property, days=days)
