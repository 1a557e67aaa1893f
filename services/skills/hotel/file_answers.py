"""Answers about missing daily files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_contracts.i18n import Text
from counterfoil_skills import AgentTurn, Reply
from counterfoil_text.calendar import Days
from counterfoil_text.vocabulary import MAX_CHARACTERS
from skills.hotel.bids import Bid
from skills.hotel.deadlines import check_daily_files, overdue_reply
from skills.hotel.figure_tools import Gap, query_hotel_figures
from skills.hotel.memory import HotelMemory
from skills.hotel.questions.reading import read_message
from skills.hotel.scope import read_scope
from skills.hotel.topic_words import refuse_other_words


async def answer_missing_files(bid: Bid, turn: AgentTurn) -> Reply:
    """Lists the gaps in a period. If the question names none, it checks the deadlines."""
    HotelMemory(topic="files").save(turn)
    scope = await read_message(turn)
    if isinstance(scope, Reply):
        # A deadline may be set before any day is committed.
        scope = read_scope(replace(turn.request, message=turn.request.message[:MAX_CHARACTERS]))
    if refused := refuse_other_words("files", scope, turn.request.message):
        return refused
    if scope.clarification:
        return Reply(answer=scope.clarification, status="blocked")
    if not (scope.hotels and scope.dated and scope.periods):
        return overdue_reply(await turn.call(check_daily_files))
    lines: list[Text] = []
    for days in scope.periods:
        query = {"properties": scope.properties, "first": days.first, "last": days.last}
        found = await turn.call(query_hotel_figures, query | {"metrics": ("rooms", "occupancy")})
        for hotel in scope.hotels:
            lines += list(_gaps(hotel, found.missing, scope.today)) or [
                Text("{property} has every day of {days}.", property=hotel.property, days=str(days))
            ]
    return Reply(answer=Text.lines(lines))


def _gaps(hotel: KnownProperty, gaps: Sequence[Gap], today: date) -> Iterator[Text]:
    """A day that has not come is not missing, and nor is a report that the hotel never sends."""

    def missing(report: str) -> list[str]:
        own = (gap for gap in gaps if (gap.property, gap.report) == (hotel.property, report))
        return [str(Days(first=g.first, last=min(g.last, today))) for g in own if g.first <= today]

    if (hotel.first_day or not hotel.first_night) and (arrivals := missing("arrivals")):
        yield Text("{property} has no file for {days}.", property=hotel.property, days=arrivals)
    if hotel.first_night and (nights := missing("history_forecast")):
        yield Text(
            "{property} has no History and Forecast for {days}.",
            property=hotel.property,
            days=nights,
        )
