from pathlib import Path

from counterfoil_skills import (
    AgentTurn,
    Arguments,
    Chat,
    ParsedMessage,
    Reply,
    Routine,
    Skill,
    Tables,
)
from counterfoil_text.data_files import data_file, toml_file
from skills.hotel import deadlines, facts, figures, reservations, rule_sets, rules, tables
from skills.hotel.context_keys import HotelContext
from skills.hotel.reading import Memory, Question, parse
from skills.hotel.telling import days_of, stretches
from skills.hotel.words import phrase
from skills.phrases import say


async def answer(question: ParsedMessage, turn: AgentTurn) -> Reply:
    if not isinstance(question, Question):  # an operator's SOP has sent it here
        turn.remember({})
        return Reply(answer=say("which_period", turn.run.language), status="blocked")
    asked = question.asked
    if question.missing_slots:
        pending = Memory(topic=question.topic, properties=asked.usual, unanswered=asked.message)
        turn.remember(pending.model_dump(mode="json"))
        no_number = question.topic == "reservations" and not asked.doubt
        which = phrase("which_reservation", turn.run.language) if no_number else None
        return Reply(answer=which or asked.question(turn.run.language), status="blocked")
    return await _ANSWERS[question.topic](question, turn)


async def _missing_files(question: Question, turn: AgentTurn) -> Reply:
    language = turn.run.language
    turn.remember(Memory(topic="files").model_dump(mode="json"))
    if not question.asked.dated or question.asked.missing or question.asked.latest:
        return deadlines.tell(await turn.call(deadlines.check_daily_files, Arguments()), language)
    known = (await turn.call(facts.list_hotel_properties, Arguments())).items
    scope = question.asked.among(known)
    everyone = {"properties": scope.properties or tuple(k.property for k in known)}
    lines = [
        phrase("days_lacking", language, property=period.property, days=stretches(missing))
        if (missing := [day for day in period.missing_days if day <= turn.run.today])
        else phrase("days_complete", language, property=period.property, days=days_of(period))
        for period in await facts.fetch(turn, scope.model_copy(update=everyone), "channel")
    ]
    return Reply(answer="\n".join(lines) or say("no_property", language))


_ANSWERS = {
    "figures": figures.answer,
    "reservations": reservations.answer,
    "rules": rules.explain,
    "put_rules": rules.put_live,
    "files": _missing_files,
}

skill = Skill(
    **toml_file("skills.hotel", "card.toml"),
    roles=["revenue"],
    chat=Chat(parse, answer, phrase.both("example")),
    context_keys=HotelContext,
    tables=Tables(tables.metadata, Path(__file__).parent / "migrations"),
    tools=[
        facts.list_hotel_properties,
        facts.get_hotel_figures,
        facts.find_reservations,
        rule_sets.get_rule_set,
        rule_sets.put_rule_set,
        deadlines.check_daily_files,
    ],
    sop=data_file("skills.hotel", "sop.md"),
    routines={
        "missing_file_alert": Routine(deadlines.alert, deadlines.check_daily_files),
        "channel_brief": Routine(figures.brief, facts.get_hotel_figures, intent="query"),
    },
    features=(deadlines.feature,),
)
