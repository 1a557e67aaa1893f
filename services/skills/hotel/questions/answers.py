"""Answers a question about figures, and writes the daily brief."""

from collections.abc import Iterator, Mapping, Sequence

from counterfoil_contracts.arr_ingest.figures import MAX_PERIOD_DAYS, FiguresUnavailable
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import SuggestedAction
from counterfoil_skills import AgentTurn, Reply
from counterfoil_text.calendar import DAY, Days
from skills.hotel.bids import Bid
from skills.hotel.context_keys import HotelContext
from skills.hotel.figure_tools import HotelValues
from skills.hotel.memory import HotelMemory
from skills.hotel.questions import notes
from skills.hotel.questions.dates import arrivals_of, nights_of
from skills.hotel.questions.doubts import WHICH_FIGURE, Said, check_words
from skills.hotel.questions.figure_format import figure_lines
from skills.hotel.questions.lines import Table, fetch_table
from skills.hotel.questions.offers import nearest, refusal
from skills.hotel.questions.parser import parse_question
from skills.hotel.questions.plan import Plan, plan_of
from skills.hotel.questions.question import Question, Unanswerable
from skills.hotel.questions.rankings import Ranking
from skills.hotel.questions.reading import read_message, read_terms
from skills.hotel.replies import NO_PROPERTY, cite, join_lines
from skills.hotel.reservation_answers import answer_reservations
from skills.hotel.scope import WHICH_PERIOD, Scope, ScopeReading
from skills.hotel.tools import list_hotel_properties

_BRIEF = Question(measures=("arr", "revenue", "room_nights"), amounts=("net",), by=("channel",))
_FREE_ROOMS = {"complimentary", "house_use"}


async def answer_figures(bid: Bid, turn: AgentTurn) -> Reply:
    scope = await read_message(turn, bid.earlier)
    if isinstance(scope, Reply):
        return scope
    previous, message = bid.memory.question, f"{turn.request.message}\n{bid.earlier}"
    terms, values = await read_terms(turn, scope, needs_values=bool(previous and previous.choices))
    question = parse_question(terms, scope, message, previous)
    periods = _periods(question, scope)
    if question.measures and {*question.measures} <= _FREE_ROOMS and not nights_of(scope.hotels):
        return await answer_reservations(bid, turn)  # arrivals have them only as rows
    try:
        check_words(Said(message, terms, scope, question))
        if not periods:
            HotelMemory(properties=scope.properties, unanswered=message).save(turn)
            return Reply(answer=scope.clarification or WHICH_PERIOD, status="blocked")
        names_hotels = any(term.kind in ("hotel", "everywhere") for term in terms)
        if question == Question() and not (previous or names_hotels):
            raise Unanswerable(WHICH_FIGURE, "not_understood")
        plan = plan_of(question, scope.hotels, periods, values, scope.today)
        reply = await _reply(turn, plan, weekend=scope.dates.weekend)
    except Unanswerable as why:
        return _refuse(turn, why, question, scope, values)
    except FiguresUnavailable as refused:
        return _refuse(turn, Unanswerable(refused.detail), question, scope, values)
    answered = Scope(periods=periods, properties=scope.properties, ahead=question.is_of_the_books)
    HotelMemory(**dict(answered), question=question).save(turn)
    return reply


async def channel_brief(turn: AgentTurn) -> Reply:
    """The day that has just been committed, or else the latest, beside the day before it."""
    context, known = HotelContext.of(turn.request), (await turn.call(list_hotel_properties)).items
    hotels = [each for each in known if each.last_day and context.property in (None, each.property)]
    if not hotels:
        return Reply(answer=NO_PROPERTY, quiet=True)
    latest = max(days.last for days in arrivals_of(hotels))
    day = Days.around(context.committed_day() or latest, "day")
    return await _reply(
        turn, plan_of(_BRIEF, hotels, (day, day.earlier("day")), {}, turn.run.today)
    )


def _periods(question: Question, scope: ScopeReading) -> tuple[Days, ...]:
    """Without a period, the books are all the nights to come. Rooms are left only on those."""
    if question.measures == ("rooms_left",) and len(scope.periods) == 1:
        [days] = scope.periods
        if days.first < scope.today < days.last:
            return (Days(first=scope.today, last=days.last),)
    if scope.periods or scope.clarification or not question.is_of_the_books:
        return scope.periods
    last = min(
        (hotel.last_night for hotel in scope.hotels if hotel.last_night), default=scope.today
    )
    last = min(max(last, scope.today), scope.today + DAY * (MAX_PERIOD_DAYS - 1))
    return (Days(first=scope.today, last=last),)


def _refuse(
    turn: AgentTurn,
    why: Unanswerable,
    question: Question,
    scope: ScopeReading,
    values: Mapping[str, HotelValues],
) -> Reply:
    HotelMemory().save(turn)  # or a follow-up would go on as if the words had been understood
    return refusal(why, nearest(question.but(by=question.by + why.instead_by), scope, values))


async def _reply(turn: AgentTurn, plan: Plan, *, weekend: bool = False) -> Reply:
    tables = [await fetch_table(turn, plan, section) for section in plan.sections]
    results = [result for table in tables for result in table.results]
    if not (turn.origins or any(result.totals for result in results)):
        return Reply(answer=Text.lines([notes.reading(plan, tables[0]), *notes.no_data(plan)]))
    if not any(Ranking(plan, table).is_possible for table in tables):
        raise Unanswerable(Text("I can't rank by the change, since one side has no figures."))
    versions = {version.origin.receipt_id: version for r in results for version in r.versions}
    citations = cite(turn.origins, versions.values())

    def lines() -> Iterator[str]:
        for table in tables:
            yield notes.reading(plan, table)
            yield from _figures(plan, table)
            yield ""

    remarks = [
        *notes.definitions(plan, weekend=weekend),
        *notes.cautions(plan, tables),
        *notes.sources([*versions.values()], len(citations)),
    ]
    return Reply(
        answer=join_lines(lines(), ending=remarks),
        citations=citations,
        suggested_actions=tuple(_suggestions(plan, tables)),
    )


def _figures(plan: Plan, table: Table) -> Iterator[Text]:
    if table.lines:
        yield from figure_lines(plan, table)
    elif any(result.totals for result in table.results):
        yield Text("There were no such bookings.")
    else:
        yield from notes.no_data(plan)


def _suggestions(plan: Plan, tables: Sequence[Table]) -> Iterator[SuggestedAction]:
    if plan.reads("arrivals"):
        days = tables[0].section.periods[0]
        report = Text(
            "Make a channel report for {first} to {last}", first=days.first, last=days.last
        )
        yield SuggestedAction(label=report, message=report)
