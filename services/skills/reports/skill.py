import asyncio
from dataclasses import dataclass, replace

from counterfoil_contracts.arr_ingest.periods import KnownProperty, Period
from counterfoil_contracts.values import Page
from counterfoil_skills import AgentTurn, Chat, Fit, ParsedMessage, Reply, Request, Skill
from counterfoil_text.cues import Cues, asks_for_file, common
from counterfoil_text.data_files import data_file, toml_file
from counterfoil_text.names import unknown_codes
from skills.hotel.context_keys import HotelContext
from skills.hotel.scope import Asked, Scope, admitting, citations_of, unknown_name
from skills.hotel.unread_words import unread
from skills.phrases import say
from skills.reports.page import phrase, render
from skills.reports.section import Section

has = Cues("skills.reports")

# The hotel skill's tools, known here by their names and by arr-ingest's contracts alone.
PROPERTIES, FIGURES = "list_hotel_properties", "get_hotel_figures"
EXPORT = "export_file"
_FOLLOW_UP_CHARACTERS = 40


@dataclass(frozen=True, kw_only=True)
class Order(ParsedMessage):
    asked: Asked


def parse(request: Request) -> Order:
    asked, words = Asked.read(request), request.message
    fit = Fit.NONE
    if asks_for_file(words) and not has("another_subject", words):
        about_figures = common("about_a_hotel", words) or asked.dated or asked.periods
        fit = Fit.SURE if about_figures else Fit.POSSIBLE
    elif request.follows and asked.dated and len(words) < _FOLLOW_UP_CHARACTERS:
        fit = Fit.POSSIBLE
        asked = asked.completing(str(request.memory.get("unanswered", "")), request)
    return Order(
        Fit.NONE if common("about_expenses", words) else fit,
        "draft",
        (FIGURES, EXPORT),
        asked.slots(),
        asked.missing,
        wants_file=True,
        for_model=True,
        asked=asked,
    )


async def answer(order: Order, turn: AgentTurn) -> Reply:
    asked, language = order.asked, turn.run.language
    if order.missing_slots:
        turn.remember({"unanswered": asked.message, "properties": [*asked.usual]})
        return Reply(answer=asked.question(language), status="blocked")
    listed: Page[KnownProperty] = await turn.call(PROPERTIES, {})
    if not (known := listed.items):
        return Reply(answer=say("no_property", language), status="failed")
    scope = asked.among(known)
    sections = await _sections(turn, scope)
    names = [*(k.property for k in known), *(g.name for s in sections for g in s.channels.groups)]
    if stranger := unknown_codes(asked.message, asked.rest, names):
        return unknown_name(stranger[0], known, language)
    turn.remember(scope.model_dump(mode="json"))

    covered = scope.properties or tuple(k.property for k in known)
    days = ", ".join(map(str, scope.periods))
    if not sections:
        nothing = phrase("nothing", language, days=days, properties=", ".join(covered[:20]))
        return Reply(answer=nothing, status="failed")
    reported = list(dict.fromkeys(section.channels.property for section in sections))
    without_data = [property for property in covered if property not in reported]
    html = await asyncio.to_thread(render, sections, without_data, turn.run.today, language)
    name = " ".join([phrase("title", language), *reported[: len(reported) == 1], days])
    file = await turn.call(EXPORT, {"fileName": f"{name[:200]}.html", "html": html})

    ready = {"properties": ", ".join(reported), "days": days, "download_url": file.download_url}
    lines = [phrase("ready", language, **ready)]
    lines += (
        f"{section.channels.property}: {phrase('missing', language, days=missing)}"
        for section in sections
        if (missing := ", ".join(map(str, section.missing(turn.run.today))))
    )
    if empty := [str(d) for d in scope.periods if all(str(d) != str(s.days) for s in sections)]:
        lines.append(phrase("missing", language, days=", ".join(empty)))
    if lesser := has("other_format", asked.message):
        lines.append(phrase("only_html", language))
    citations = citations_of(section.channels for section in sections)
    reply = Reply(answer="\n".join(lines), citations=citations, degraded=lesser)
    left = unread(asked.rest_among(known), covered, [has.patterns["other_format"]])
    return admitting(reply, left, language)


async def _sections(turn: AgentTurn, scope: Scope) -> list[Section]:
    sections: list[Section] = []
    for days in scope.periods:
        wanted = {"first": days.first, "last": days.last, "properties": scope.properties}
        channels: Page[Period] = await turn.call(FIGURES, wanted)
        by_day: Page[Period] = await turn.call(FIGURES, wanted | {"by": "business_date"})
        daily = {period.property: period for period in by_day.items}
        sections += (
            Section(period, daily[period.property])
            for period in channels.items
            if period.days and period.property in daily
        )
    sections.sort(key=lambda section: (section.channels.property, -section.days.first.toordinal()))
    return [_compared(section, sections) for section in sections]


def _compared(section: Section, sections: list[Section]) -> Section:
    own = [s.channels for s in sections if s.channels.property == section.channels.property]
    earlier = min(own, key=lambda period: period.first)
    is_later = len(own) == 2 and earlier.last < section.channels.first
    return replace(section, earlier=earlier) if is_later else section


skill = Skill(
    **toml_file("skills.reports", "card.toml"),
    chat=Chat(parse, answer, phrase.both("example")),
    context_keys=HotelContext,
    sop=data_file("skills.reports", "sop.md"),
)
