"""Answers about reservations: how one was counted, and which were left out."""

from collections.abc import Sequence
from datetime import date

from counterfoil_contracts.arr_ingest.days import Outcome
from counterfoil_contracts.arr_ingest.facts import Reservation
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Citation
from counterfoil_skills import AgentTurn, Reply
from skills.hotel.bids import Bid, confirmation_numbers
from skills.hotel.cues import row_kinds
from skills.hotel.memory import HotelMemory
from skills.hotel.questions.reading import read_message
from skills.hotel.replies import (
    MAX_LISTED_PROPERTIES,
    missing_day_notes,
    no_data,
)
from skills.hotel.reservation_format import describe_reservation
from skills.hotel.scope import ScopeReading
from skills.hotel.tools import (
    ReservationsQuery,
    fetch_periods,
    find_reservations,
)
from skills.hotel.topic_words import refuse_other_words

_NOT_SOLD: tuple[Outcome, ...] = ("excluded", "duplicate", "sharer", "zeroed")
_MAX_LISTED_ROWS = 60
_MAX_SEARCHES = 31
_WHICH_RESERVATION = Text("Which reservation? Give its confirmation number, or a day.")


async def answer_reservations(bid: Bid, turn: AgentTurn) -> Reply:
    HotelMemory(topic="reservations").save(turn)
    scope = await read_message(turn, bid.earlier)
    if isinstance(scope, Reply):
        return scope
    hotels = [term.name for term in scope.wording.claimed if term.kind == "hotel"]
    if not (numbers := confirmation_numbers(turn.request.message, scope, hotels)):
        return await _list_left_out(turn, scope, f"{turn.request.message}\n{bid.earlier}")
    if refused := refuse_other_words("reservation", scope, turn.request.message, numbers):
        return refused
    rows: list[Reservation] = []
    notes = []
    for number in numbers:
        found = (await turn.call(find_reservations, ReservationsQuery(number=number))).items
        rows += found
        if not found:
            note = Text(
                "No current day of your properties holds the reservation {number}. Either it was "
                "in no export, or its day has not been sent.",
                number=number,
            )
            notes.append(note)
    return _reply(rows, notes)


async def _list_left_out(turn: AgentTurn, said: ScopeReading, message: str) -> Reply:
    if not said.periods:
        HotelMemory(topic="reservations", properties=said.properties, unanswered=message).save(turn)
        return Reply(answer=said.clarification or _WHICH_RESERVATION, status="blocked")
    if refused := refuse_other_words("left_out", said, message):
        return refused
    scope = said.scope()
    HotelMemory(**dict(scope), topic="reservations").save(turn)
    covered, ranges = scope.or_all(said.hotels), [str(days) for days in scope.periods]
    periods = await fetch_periods(turn, covered)
    if not (days := sorted({day.business_date for period in periods for day in period.days})):
        return Reply(answer=no_data(covered.properties[:MAX_LISTED_PROPERTIES], ranges))

    rows, complete = await _unsold_rows(turn, days, scope.properties)
    if kinds := row_kinds(message):
        rows = [row for row in rows if kinds & _kinds_of(row)]
    notes = [_count(rows, ranges, complete), *missing_day_notes(periods, turn.run.today)]
    return _reply(rows, notes)


async def _unsold_rows(
    turn: AgentTurn, days: Sequence[date], properties: Sequence[str]
) -> tuple[list[Reservation], bool]:
    """The rows, and whether those are all of them."""
    queries = [
        ReservationsQuery(property=property, business_date=day, outcomes=_NOT_SOLD)
        for day in days
        for property in [*properties] or (None,)
    ]
    rows: list[Reservation] = []
    for query in queries[:_MAX_SEARCHES]:
        page = await turn.call(find_reservations, query)
        rows += page.items
        if page.next:
            return rows, False
    return rows, len(queries) <= _MAX_SEARCHES


def _kinds_of(row: Reservation) -> set[str]:
    return row_kinds(row.detail if row.reason == "status" else row.reason)


def _count(rows: Sequence[Reservation], ranges: Sequence[str], complete: bool) -> Text:
    if not complete:
        return Text(
            "I can't count them all for {days}. Ask about a shorter period or one hotel, or see "
            "each day's workbook.",
            days=ranges,
        )
    if not rows:
        return Text("No such row was left out of the committed files of {days}.", days=ranges)
    return Text(
        "Such rows left out of the committed files of {days}: {count}.",
        days=ranges,
        count=len(rows),
    )


def _reply(rows: Sequence[Reservation], notes: Sequence[Text]) -> Reply:
    lines = [*notes]
    if len(rows) > _MAX_LISTED_ROWS:
        lines.append(
            Text(
                "I list the first {count} here. Each day's workbook has them all.",
                count=_MAX_LISTED_ROWS,
            )
        )
    lines += map(describe_reservation, rows[:_MAX_LISTED_ROWS])
    citations = tuple(map(Citation.of, dict.fromkeys(row.origin_receipt for row in rows)))
    return Reply(answer=Text.lines(lines), citations=citations)
