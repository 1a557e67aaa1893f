"""Why a reservation was left out, or how it counted."""

from counterfoil_contracts.arr_ingest.days import Outcome
from counterfoil_contracts.arr_ingest.facts import Reservation
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.orchestrator.runs import Citation
from counterfoil_skills import AgentTurn, Arguments, Reply
from skills.hotel.facts import (
    RowsWanted,
    fetch,
    find_reservations,
    list_hotel_properties,
)
from skills.hotel.reading import Memory, Question
from skills.hotel.scope import admitting
from skills.hotel.telling import stretches
from skills.hotel.unread_words import unread
from skills.hotel.words import has, kinds_of_row, phrase
from skills.phrases import say

_NOT_SOLD: tuple[Outcome, ...] = ("excluded", "duplicate", "sharer", "zeroed")
_LISTED_ROWS = 60
_SEARCHED_DAYS = 31


async def answer(question: Question, turn: AgentTurn) -> Reply:
    turn.remember(Memory(topic="reservations").model_dump(mode="json"))
    if not question.numbers:
        return await _left_out(question, turn)
    rows: list[Reservation] = []
    unknown = []
    for number in question.numbers:
        found = (await turn.call(find_reservations, RowsWanted(number=number))).items
        rows += found
        if not found:
            unknown.append(phrase("no_reservation", turn.run.language, number=number))
    return _reply(rows, unknown, turn.run.language)


async def _left_out(question: Question, turn: AgentTurn) -> Reply:
    known = (await turn.call(list_hotel_properties, Arguments())).items
    if not known:
        return Reply(answer=say("no_property", turn.run.language))
    scope = question.asked.among(known)
    turn.remember(Memory(**dict(scope), topic="reservations").model_dump(mode="json"))
    everyone = scope.properties or tuple(k.property for k in known)
    periods = await fetch(turn, scope.model_copy(update={"properties": everyone}), "channel")
    held = sorted({day.business_date for period in periods for day in period.days})
    searches = [(day, property) for day in held for property in scope.properties or [None]]
    kinds = kinds_of_row(question.asked.message)
    rows: list[Reservation] = []
    complete = len(searches) <= _SEARCHED_DAYS
    for day, property in searches[:_SEARCHED_DAYS]:
        wanted = RowsWanted(property=property, business_date=day, outcomes=_NOT_SOLD)
        page = await turn.call(find_reservations, wanted)
        rows += (row for row in page.items if not kinds or kinds & _kinds_of(row))
        if page.next:
            complete = False
            break
    spoken = ", ".join(map(str, scope.periods))
    if not held:
        names = ", ".join(everyone[:20])
        return Reply(answer=phrase("no_days", turn.run.language, property=names, days=spoken))
    note = "not_counted" if not complete else "rows_counted" if rows else "none_left_out"
    notes = [phrase(note, turn.run.language, days=spoken, count=len(rows))]
    notes += (
        f"{period.property}: {phrase('missing_days', turn.run.language, days=stretches(missing))}"
        for period in periods
        if (missing := [day for day in period.missing_days if day <= turn.run.today])
    )
    if len(rows) > _LISTED_ROWS:
        notes.append(phrase("more_rows", turn.run.language, count=_LISTED_ROWS))
    reply = _reply(rows, notes, turn.run.language)
    heeded = (has.patterns[cue] for cue in ("left_out", "reservation", "why"))
    left = unread(question.asked.rest_among(known), (k.property for k in known), heeded)
    return admitting(reply, left, turn.run.language)


def _kinds_of(row: Reservation) -> set[str]:
    return kinds_of_row(row.detail if row.reason == "status" else row.reason)


def _why(row: Reservation, language: Language) -> str:
    if row.counts_on:
        return phrase("moved_away", language, **dict(row))
    if row.nightly_rates:
        rates = " + ".join(f"{rate.nights} × {rate.price}" for rate in row.nightly_rates)
        return phrase("nightly_rates", language, **dict(row), rates=rates)
    without_room = row.outcome == "sold" and not row.rooms
    return phrase("no_room" if without_room else row.reason, language, **dict(row))


def _reply(rows: list[Reservation], notes: list[str], language: Language) -> Reply:
    """No guest is named: an answer is kept in its conversation, which a model may come to read."""
    lines = [
        phrase("reservation", language, **dict(row), why=_why(row, language))
        for row in rows[:_LISTED_ROWS]
    ]
    citations = tuple(map(Citation.of, dict.fromkeys(row.origin_receipt for row in rows)))
    return Reply(answer="\n".join([*notes, *lines]), citations=citations)
