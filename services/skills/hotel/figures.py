"""Answers about a day or a range, alone or beside another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from operator import attrgetter

from counterfoil_contracts.arr_ingest.periods import Dimension, KnownProperty, Period
from counterfoil_contracts.orchestrator.runs import SuggestedAction
from counterfoil_skills import AgentTurn, Arguments, Reply
from counterfoil_text.calendar import Days
from counterfoil_text.cues import common
from counterfoil_text.names import unknown_codes
from skills.hotel import series
from skills.hotel.context_keys import HotelContext
from skills.hotel.facts import fetch, list_hotel_properties
from skills.hotel.reading import Memory, Question
from skills.hotel.scope import Scope, admitting, citations_of, unknown_name
from skills.hotel.selection import Selection
from skills.hotel.telling import Telling, days_of
from skills.hotel.unread_words import unread
from skills.hotel.words import channel_cues, has, is_agency, phrase
from skills.phrases import say

_NAMED_BY: tuple[Dimension, ...] = ("channel", "room_type", "rate_code")
_UNKNOWABLE = ("occupancy", "booking_date")
_STEPS = ("per_day", "per_week", "per_month", "per_quarter")


@dataclass(frozen=True)
class _Found:
    by: Dimension
    periods: list[Period]
    selection: Selection
    names: set[str]
    unread: list[str]


async def answer(question: Question, turn: AgentTurn) -> Reply:
    asked, language = question.asked, turn.run.language
    caveat = [phrase(f"no_{cue}", language) for cue in _UNKNOWABLE if has(cue, asked.message)]
    if asked.missing:
        return Reply(answer="\n".join(caveat))
    known = (await turn.call(list_hotel_properties, Arguments())).items
    if not known:
        return Reply(answer="\n".join([*caveat, say("no_property", language)]))
    scope = asked.among(known)
    found = await _find(question, turn, scope, known)
    if stranger := unknown_codes(asked.message, " ".join(found.unread), found.names):
        return unknown_name(stranger[0], known, language)

    selection, periods = found.selection, found.periods
    if question.carries_on and not selection and found.by == question.memory.selected_by:
        selection = question.memory.selection
    said = {"by": question.by, "step": question.step, "manner": question.manner}
    memory = Memory(**dict(scope), **said, selection=selection, selected_by=found.by)
    turn.remember(memory.model_dump(mode="json"))
    telling = _telling(question, turn, selection)
    if telling.manner.extremes and not (question.by or question.step or telling.ranks_hotels):
        caveat.append(phrase("ranks_groups", language))
    if question.step:
        periods = await series.by_step(turn, periods, question.step, selection)
        telling = replace(telling, grouped=True, selection=Selection(), part=selection)
    reply = _reply(telling, scope, periods, known)
    reply = reply.model_copy(update={"answer": "\n".join([*caveat, reply.answer])})
    return admitting(reply, found.unread, language)


async def _find(
    question: Question, turn: AgentTurn, scope: Scope, known: Sequence[KnownProperty]
) -> _Found:
    """A name that is no channel's may be a room type's or a rate code's."""
    carried = question.memory.selected_by if question.carries_on else "channel"
    best = await _read(question, turn, scope, known, question.by or carried)
    names = set(best.names)
    for by in _NAMED_BY:
        if best.unread and by != best.by:
            other = await _read(question, turn, scope, known, by)
            names |= other.names
            best = other if other.selection and not (best.selection or question.says_by) else best
    return replace(best, names=names)


async def _read(
    question: Question, turn: AgentTurn, scope: Scope, known: Sequence[KnownProperty], by: Dimension
) -> _Found:
    periods, message = await fetch(turn, scope, by), question.asked.message
    properties = {k.property for k in known}
    groups = {group.name for period in periods for group in period.groups} - properties
    selection = Selection.read(message, groups, channels=by == "channel")
    heeded = [*_UNKNOWABLE, *_STEPS, "gross", f"by_{by}"]
    heeded += channel_cues() * (by == "channel")
    heeded += ["agencies"] * any(map(is_agency, groups if by == "channel" else ()))
    currencies = (total.currency for period in periods for total in period.totals)
    names = {*properties, *groups, *currencies}
    cues = [has.patterns[cue] for cue in heeded]
    cues += (common.patterns[cue] for cue in ("without", "without_before") if selection.but)
    left = unread(question.asked.rest_among(known), names, cues)
    # A table has one dimension, so a second one that was asked for is owned up to as well.
    splits = ["each_channel"] * (by != "channel")
    if not question.step and any(days.count > 1 for days in scope.periods):
        splits += _STEPS
    unmet = (has.patterns[cue].search(question.asked.rest) for cue in splits)
    return _Found(by, periods, selection, names, [*(split[0] for split in unmet if split), *left])


def _telling(question: Question, turn: AgentTurn, selection: Selection) -> Telling:
    message, manner = question.asked.message, question.manner
    several_periods = len(question.asked.periods) > 1
    if several_periods and common("differs", message):
        manner = manner.model_copy(update={"extremes": ()})  # each group's line gives its change
    ranks_hotels = common("all_properties", message) and not question.by and not question.step
    return Telling(
        turn.run.language,
        turn.run.today,
        grouped=bool(question.by or (manner.extremes and not ranks_hotels) or manner.shares),
        selection=selection,
        manner=manner,
        ranks_hotels=ranks_hotels,
        contrasts=common("compares", message) and not several_periods,
    )


async def brief(turn: AgentTurn) -> Reply:
    """The day that has just been committed, or else each latest, beside the day before it."""
    known = (await turn.call(list_hotel_properties, Arguments())).items
    context = turn.request.context
    committed = (context.model_extra or {}).get("event", {}).get("business_date")
    chosen = [k for k in known if HotelContext.of(turn.request).property in (None, k.property)]
    if not chosen:
        return Reply(answer=say("no_property", turn.run.language), quiet=True)
    day = date.fromisoformat(committed) if committed else max(k.last_day for k in chosen)
    days = Days.around(day, "day")
    scope = Scope(periods=(days, days.earlier("day")), properties=tuple(k.property for k in chosen))
    periods = await fetch(turn, scope, "channel")
    return _reply(Telling(turn.run.language, turn.run.today), scope, periods, known)


def _reply(
    telling: Telling, scope: Scope, periods: Sequence[Period], known: Sequence[KnownProperty]
) -> Reply:
    language = telling.language
    with_data: defaultdict[str, list[Period]] = defaultdict(list)
    for period in periods:
        if period.days:
            with_data[period.property].append(period)
    parts = ["\n".join(lines) for own in with_data.values() for lines in _told(telling, own)]
    covered = [k for k in known if k.property in scope.properties or not scope.properties]
    for days in scope.periods:
        having = {p.property: p for p in periods if p.days and str(days_of(p)) == str(days)}
        if len(having) > 1:
            parts.append("\n".join(telling.together([*having.values()])))
        if lacking := [k for k in covered if k.property not in having]:
            names = ", ".join(k.property for k in lacking)
            held = phrase("held", language, first=lacking[0].first_day, last=lacking[0].last_day)
            none = phrase("no_days", language, property=names, days=days)
            parts.append(f"{none} {held}" if len(lacking) == 1 else none)
    if not with_data:
        return Reply(answer="\n".join(parts))
    as_report = phrase("as_report", language, **dict(scope.periods[0]))
    return Reply(
        answer="\n\n".join([*parts, phrase("not_adr", language)]),
        citations=citations_of(periods),
        suggested_actions=(SuggestedAction(label=as_report, message=as_report),),
    )


def _told(telling: Telling, own: list[Period]) -> Iterator[Iterator[str]]:
    yield from map(telling.period, own)
    earlier, later = min(own, key=attrgetter("first")), max(own, key=attrgetter("first"))
    if len(own) == 2 and not (later.last <= earlier.last or later.first == earlier.first):
        yield telling.change(earlier, later)  # a day is not measured against its own month
