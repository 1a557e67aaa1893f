"""Answers about the rules, and requests to put a rule set live."""

import io

from counterfoil_contracts.actors import revenue_role
from counterfoil_contracts.arr_ingest.rule_sets import (
    DEFAULT_PROPERTY,
    MAX_RULES_BYTES,
    InvalidRules,
)
from counterfoil_contracts.artifact_store import GetReceipt
from counterfoil_contracts.orchestrator.capabilities import ProposedRules
from counterfoil_contracts.orchestrator.runs import Citation
from counterfoil_skills import AgentTurn, Arguments, Reply
from counterfoil_text.names import named, unknown_codes
from skills.hotel import rule_texts
from skills.hotel.facts import list_hotel_properties
from skills.hotel.reading import Memory, Question
from skills.hotel.rule_sets import RulesWanted, get_rule_set, origin_of, put_rule_set
from skills.hotel.words import has, phrase

_EXPLAINED_PROPERTIES = 3


async def explain(question: Question, turn: AgentTurn) -> Reply:
    known, chosen = await _properties(question, turn)
    parts, citations = [phrase("definition", turn.run.language)], []
    properties = chosen or known or [DEFAULT_PROPERTY]
    for property in properties[:_EXPLAINED_PROPERTIES]:
        rules = await turn.call(get_rule_set, RulesWanted(property=property))
        citations.append(Citation.of(origin_of(rules)))
        if has("rules", question.asked.message):
            told = dict(rules) | {"property": property, "owner": rules.property}
            parts.append(phrase("rules_in_force", turn.run.language, **told))
    if has("rules", question.asked.message) and (others := properties[_EXPLAINED_PROPERTIES:]):
        parts.append(
            phrase("rules_of_others", turn.run.language, properties=", ".join(others[:20]))
        )
    return Reply(answer="\n\n".join(parts), citations=tuple(dict.fromkeys(citations)))


async def put_live(question: Question, turn: AgentTurn) -> Reply:
    request = turn.request
    earlier = Memory.model_validate(request.memory if request.follows else {}).unanswered
    earlier_words, earlier_text = rule_texts.apart(earlier)
    words, pasted = rule_texts.apart(request.message)
    all_words = f"{words}\n{earlier_words}"
    text = pasted or rule_texts.in_context(request.context) or earlier_text
    known, chosen = await _properties(question, turn)
    version_no = rule_texts.version_in(all_words)
    text = text or await _attached(turn)
    if text is None and version_no is None and (proposed := _proposed(words, chosen, turn)):
        text, chosen = proposed.text, [proposed.property]
    chosen = chosen or known

    if len(chosen) != 1 or (text is None and version_no is None):
        pending = all_words + (f"\n```\n{text}```" if text else "")
        turn.remember(Memory(topic="put_rules", unanswered=pending).model_dump(mode="json"))
        lacking = "which_property" if text or version_no else "which_rules"
        asking = phrase(lacking, turn.run.language, properties=", ".join(known[:20]) or "–")
        return Reply(answer=asking, status="blocked")
    turn.remember(Memory(topic="put_rules").model_dump(mode="json"))
    if text is None:
        wanted = get_rule_set.read_arguments({"property": chosen[0], "version_no": version_no})
        text = (await turn.call(get_rule_set, wanted)).text
    await turn.call(
        put_rule_set, put_rule_set.read_arguments({"property": chosen[0], "text": text})
    )
    raise AssertionError("a risky call ends its run")


async def _properties(question: Question, turn: AgentTurn) -> tuple[list[str], list[str]]:
    """The account's, and those that the message names. One may have rules before it has a day."""
    asked = question.asked
    words = rule_texts.apart(asked.message)[0]
    committed = (await turn.call(list_hotel_properties, Arguments())).items
    known = sorted({*(k.property for k in committed), *turn.actor.own_properties()})
    chosen = named(words, known) or unknown_codes(words, words.lower(), ())
    if not chosen and has("default_property", words):
        chosen = [DEFAULT_PROPERTY]
    return known, chosen or list(asked.usual)


def _proposed(words: str, properties: list[str], turn: AgentTurn) -> ProposedRules | None:
    """A registered rule set, if the message names it or no other could be meant."""
    offered = {
        name: ProposedRules.model_validate(definition)
        for name, definition in turn.registered("rule").items()
    }
    fitting = [offered[name] for name in named(words, offered)] or [
        rules
        for rules in offered.values()
        if rules.property in properties
        or (not properties and turn.actor.holds(revenue_role(rules.property)))
    ]
    return fitting[0] if len(fitting) == 1 else None


async def _attached(turn: AgentTurn) -> str | None:
    if len(ids := turn.request.context.attachment_ids) != 1:
        return None
    receipt = await turn.ask(GetReceipt(artifact_id=ids[0], revision=1))
    if receipt.file.size > MAX_RULES_BYTES:
        raise InvalidRules(f"A rule set has at most {MAX_RULES_BYTES:,} bytes.")
    await turn.read_file(receipt.file, sink := io.BytesIO())
    try:
        return sink.getvalue().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidRules("The rule set is not UTF-8 text. Save it as UTF-8.") from None
