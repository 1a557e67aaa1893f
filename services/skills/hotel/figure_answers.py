"""Answers about the figures of a day or a range, alone or compared with another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from counterfoil_contracts.arr_ingest.periods import Dimension, Period
from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import SuggestedAction
from counterfoil_skills import AgentTurn, Reply
from counterfoil_text.calendar import Days
from counterfoil_text.cues import common
from counterfoil_text.names import unknown_codes
from skills.hotel.answer_format import AnswerFormat
from skills.hotel.context_keys import HotelContext
from skills.hotel.cues import CHANNEL_CUES, is_agency, mentions
from skills.hotel.group_filter import GroupFilter
from skills.hotel.memory import HotelMemory
from skills.hotel.question_parser import Question
from skills.hotel.replies import (
    NO_PROPERTY,
    citations_of,
    flag_unread,
    join_lines,
    no_data,
    unknown_name,
)
from skills.hotel.scope import Scope, days_of
from skills.hotel.series import fetch_series
from skills.hotel.tools import fetch_periods, list_hotel_properties
from skills.hotel.unread_words import unread_words

_NAMED_DIMENSIONS: tuple[Dimension, ...] = ("channel", "room_type", "rate_code")
_STEP_CUES = ("per_day", "per_week", "per_month", "per_quarter")
_CAVEATS_BY_CUE = {
    "occupancy": Text(
        "Arrivals can't tell occupancy or RevPAR: the export has neither the rooms available nor "
        "the guests who stay on. I can give ARR, revenue, room nights and rooms sold."
    ),
    "booking_date": Text("I count rooms by their day of arrival, not by the day they were booked."),
}
_RANKS_GROUPS = Text(
    "I rank the totals and averages below. A single booking's rate is in its day's workbook."
)
_NOT_ADR = Text("ARR is the booked rate of arriving rooms, not a night's ADR.")


@dataclass(frozen=True)
class _Lookup:
    """The figures by one dimension, and how much of the question that dimension explains."""

    by: Dimension
    periods: list[Period]
    group_filter: GroupFilter
    known_names: set[str]
    unread: list[str]


async def answer_figures(question: Question, turn: AgentTurn) -> Reply:
    requested = question.requested
    caveats = [text for cue, text in _CAVEATS_BY_CUE.items() if mentions(cue, requested.message)]
    if requested.missing_slots:
        return Reply(answer=Text.lines(caveats))
    if not (known := (await turn.call(list_hotel_properties)).items):
        return Reply(answer=Text.lines([*caveats, NO_PROPERTY]))
    scope = requested.resolve(known)
    found = await _best_lookup(question, turn, scope, known)
    if unknown := unknown_codes(requested.message, " ".join(found.unread), found.known_names):
        return unknown_name(unknown[0], known)

    group_filter, periods = found.group_filter, found.periods
    if question.is_follow_up and not group_filter and found.by == question.memory.selected_by:
        group_filter = question.memory.selection
    HotelMemory(
        **dict(scope),
        by=question.by,
        step=question.step,
        manner=question.options,
        selection=group_filter,
        selected_by=found.by,
    ).save(turn)
    layout = _format_for(question, turn, group_filter)
    if layout.options.extremes and not (question.by or question.step or layout.ranks_hotels):
        caveats.append(_RANKS_GROUPS)
    if question.step:
        periods = await fetch_series(turn, periods, question.step, group_filter)
        layout = replace(
            layout, lists_groups=True, group_filter=GroupFilter(), applied_filter=group_filter
        )
    return flag_unread(_reply(layout, scope, periods, known, caveats), found.unread)


async def channel_brief(turn: AgentTurn) -> Reply:
    """The day that has just been committed, or else the latest, beside the day before it."""
    known = (await turn.call(list_hotel_properties)).items
    context = HotelContext.of(turn.request)
    if not (chosen := [k for k in known if context.property in (None, k.property)]):
        return Reply(answer=NO_PROPERTY, quiet=True)
    day = Days.around(context.committed_day() or max(k.last_day for k in chosen), "day")
    scope = Scope(periods=(day, day.earlier("day"))).or_all(chosen)
    return _reply(AnswerFormat(turn.run.today), scope, await fetch_periods(turn, scope), known)


async def _best_lookup(
    question: Question, turn: AgentTurn, scope: Scope, known: Sequence[KnownProperty]
) -> _Lookup:
    """Tries the other dimensions on unread words: "STE" is no channel, but may be a room type."""
    previous = question.memory.selected_by if question.is_follow_up else "channel"
    best = await _look_up(question, turn, scope, known, question.by or previous)
    names = set(best.known_names)
    for by in _NAMED_DIMENSIONS:
        if best.unread and by != best.by:
            other = await _look_up(question, turn, scope, known, by)
            names |= other.known_names
            if other.group_filter and not (best.group_filter or question.names_dimension):
                best = other
    return replace(best, known_names=names)


async def _look_up(
    question: Question, turn: AgentTurn, scope: Scope, known: Sequence[KnownProperty], by: Dimension
) -> _Lookup:
    periods, requested = await fetch_periods(turn, scope, by), question.requested
    properties = {k.property for k in known}
    groups = {group.name for period in periods for group in period.groups} - properties
    currencies = {total.currency for period in periods for total in period.totals}
    names = properties | groups | currencies
    group_filter = GroupFilter.parse(requested.message, groups, channels=by == "channel")

    applied = [*_CAVEATS_BY_CUE, *_STEP_CUES, "gross", f"by_{by}"]
    if by == "channel":
        applied += [*CHANNEL_CUES, "agencies"] if any(map(is_agency, groups)) else CHANNEL_CUES
    patterns = [mentions.patterns[cue] for cue in applied]
    if group_filter.but:
        patterns += (common.patterns["without"], common.patterns["without_before"])
    unread = unread_words(requested.remainder(known), names, patterns)
    return _Lookup(by, periods, group_filter, names, _ignored_splits(question, scope, by) + unread)


def _ignored_splits(question: Question, scope: Scope, by: Dimension) -> list[str]:
    """An answer has one dimension. These are the words that ask for a second one."""
    cues = [] if by == "channel" else ["each_channel"]
    if not question.step and any(days.count > 1 for days in scope.periods):
        cues += _STEP_CUES
    matches = (mentions.patterns[cue].search(question.requested.without_dates) for cue in cues)
    return [match[0] for match in matches if match]


def _format_for(question: Question, turn: AgentTurn, group_filter: GroupFilter) -> AnswerFormat:
    message, options = question.requested.message, question.options
    several_periods = len(question.requested.periods) > 1
    if several_periods and common("differs", message):
        options = options.model_copy(update={"extremes": ()})  # each group's line gives its change
    ranks_hotels = mentions("all_properties", message) and not question.by and not question.step
    return AnswerFormat(
        turn.run.today,
        lists_groups=bool(question.by or (options.extremes and not ranks_hotels) or options.shares),
        group_filter=group_filter,
        options=options,
        ranks_hotels=ranks_hotels,
        compares_groups=common("compares", message) and not several_periods,
    )


def _reply(
    layout: AnswerFormat,
    scope: Scope,
    periods: Sequence[Period],
    known: Sequence[KnownProperty],
    caveats: Sequence[Text] = (),
) -> Reply:
    with_data = [period for period in periods if period.days]
    paragraphs = _paragraphs(layout, scope, with_data, known)
    if not with_data:
        return Reply(answer=Text.lines([*caveats, *(line for p in paragraphs for line in p)]))

    def lines() -> Iterator[str]:
        yield from caveats
        for paragraph in paragraphs:
            yield from paragraph
            yield ""
        yield _NOT_ADR

    days = scope.periods[0]
    report = Text("Make a channel report for {first} to {last}", first=days.first, last=days.last)
    return Reply(
        answer=join_lines(lines()),
        citations=citations_of(periods),
        suggested_actions=(SuggestedAction(label=report, message=report),),
    )


def _paragraphs(
    layout: AnswerFormat, scope: Scope, periods: Sequence[Period], known: Sequence[KnownProperty]
) -> Iterator[Iterable[Text]]:
    """Each property's figures, then for each period their sum and the properties without data."""
    by_property: defaultdict[str, list[Period]] = defaultdict(list)
    for period in periods:
        by_property[period.property].append(period)
    for own in by_property.values():
        yield from map(layout.period, own)
        earlier, later = min(own, key=attrgetter("first")), max(own, key=attrgetter("first"))
        nested = later.last <= earlier.last or later.first == earlier.first
        if len(own) == 2 and not nested:  # a day is not measured against its own month
            yield layout.change(earlier, later)

    covered = [k for k in known if k.property in scope.properties or not scope.properties]
    for days in scope.periods:
        hotels = {p.property: p for p in periods if str(days_of(p)) == str(days)}
        if len(hotels) > 1:
            yield layout.combined([*hotels.values()])
        if lacking := [k for k in covered if k.property not in hotels]:
            yield [_no_data_note(lacking, days)]


def _no_data_note(lacking: Sequence[KnownProperty], days: Days) -> Text:
    if len(lacking) > 1:
        return no_data([k.property for k in lacking], [str(days)])
    return Text(
        "{property} has no committed data for {days}. Its days run from {first} to {last}.",
        property=lacking[0].property,
        days=str(days),
        first=lacking[0].first_day,
        last=lacking[0].last_day,
    )
