"""Answers about the rules, and to requests to put a rule set live."""

import io
import re
from collections.abc import Iterable
from dataclasses import replace

from counterfoil_contracts.actors import revenue_role
from counterfoil_contracts.arr_ingest.rule_sets import (
    DEFAULT_PROPERTY,
    MAX_RULES_BYTES,
    InvalidRules,
)
from counterfoil_contracts.artifact_store import GetReceipt
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.capabilities import ProposedRules
from counterfoil_contracts.orchestrator.runs import Citation
from counterfoil_skills import AgentTurn, Reply
from counterfoil_text import plain
from counterfoil_text.data_files import toml_file
from counterfoil_text.names import named, unknown_codes
from counterfoil_text.vocabulary import MAX_CHARACTERS, Vocabulary
from skills.hotel.bids import Bid
from skills.hotel.context_keys import HotelContext
from skills.hotel.cues import mentions
from skills.hotel.memory import HotelMemory
from skills.hotel.pasted_rules import split_rules, version_in, without_version
from skills.hotel.replies import MAX_LISTED_PROPERTIES, join_lines
from skills.hotel.rule_tools import RuleSetQuery, get_rule_set, origin_of, put_rule_set
from skills.hotel.scope import ScopeReading, read_scope
from skills.hotel.tools import list_hotel_properties
from skills.hotel.topic_words import refuse_other_words

_MAX_SHOWN_RULE_SETS = 3
_PUTS_LIVE = Vocabulary(toml_file("skills.hotel", "vocabulary.toml")["puts_live"])

_DEFINITION = Text(
    "Occupancy is rooms occupied over rooms available, ADR is room revenue over rooms occupied, "
    "and RevPAR is room revenue over rooms available, all from History and Forecast. "
    "ARR is revenue over room nights, for the rooms that arrive on a day, at the prices of the "
    "property's rule set. Excluded statuses, pseudo rooms, unlisted rate codes, duplicates and "
    "sharers don't count; complimentary and house-use rooms are zeroed and left out of the "
    "average. It is not a night's ADR."
)
_WHICH_RULES = Text(
    "Which rule set? Paste its YAML below your message, attach it, or name an earlier version. It "
    "will wait for your confirmation before it goes live."
)


async def explain_rules(bid: Bid, turn: AgentTurn) -> Reply:
    """Defines the ratios, and shows the rule sets if the question mentions rules."""
    known, chosen, scope = await _properties(bid, turn)
    if refused := refuse_other_words("rules", scope, turn.request.message, chosen):
        return refused
    properties = chosen or known or [DEFAULT_PROPERTY]
    lines: list[str] = [_DEFINITION]
    citations = []
    for property in properties[:_MAX_SHOWN_RULE_SETS]:
        rules = await turn.call(get_rule_set, RuleSetQuery(property=property))
        citations.append(Citation.of(origin_of(rules)))
        heading = Text(
            "{property} uses version {version_no} of the rules of {owner}:",
            property=property,
            version_no=rules.version_no,
            owner=rules.property,
        )
        lines += ["", heading, rules.text]
    if others := properties[_MAX_SHOWN_RULE_SETS:][:MAX_LISTED_PROPERTIES]:
        hint = Text("Name another property to see its rules: {properties}", properties=others)
        lines += ["", hint]
    shows_rules = mentions("rules", turn.request.message)
    answer = join_lines(lines) if shows_rules else _DEFINITION
    return Reply(answer=answer, citations=tuple(dict.fromkeys(citations)))


async def put_rules_live(bid: Bid, turn: AgentTurn) -> Reply:
    """Asks for the rule set or the property if either is missing, and then for a confirmation."""
    earlier_prose, earlier_text = split_rules(bid.memory.unanswered)
    prose, pasted = split_rules(turn.request.message)
    all_prose = f"{prose}\n{earlier_prose}"
    known, chosen, _ = await _properties(bid, turn)
    version_no = version_in(all_prose)
    given = pasted or HotelContext.of(turn.request).rules_text() or earlier_text
    text = given or await _attached_text(turn)
    if text is None and version_no is None and (proposed := _registered(prose, chosen, turn)):
        text, chosen = proposed.text, [proposed.property]
    if unread := _unread_in(prose, [*known, *chosen, *turn.registered("rule")]):
        HotelMemory(topic="put_rules", unanswered=f"\n```\n{text}```" if text else "").save(turn)
        answer = Text(
            "I can't take {words} into account, so I have proposed nothing. A rule set goes live "
            'whole, for one property, as soon as you confirm. Say "put these rules live for '
            'PROPERTY", or name a version.',
            words=[f"“{word}”" for word in unread],
        )
        return Reply(answer=answer, status="blocked")
    chosen = chosen or known

    if len(chosen) != 1 or (text is None and version_no is None):
        unanswered = all_prose + (f"\n```\n{text}```" if text else "")
        HotelMemory(topic="put_rules", unanswered=unanswered).save(turn)
        which_property = Text(
            "For which property? Yours: {properties}.",
            properties=known[:MAX_LISTED_PROPERTIES] or None,
        )
        answer = which_property if text or version_no else _WHICH_RULES
        return Reply(answer=answer, status="blocked")
    HotelMemory(topic="put_rules").save(turn)
    # Arguments in a dict are validated by the call, so the user's wrong value gets a refusal.
    if text is None:
        version = {"property": chosen[0], "version_no": version_no}
        text = (await turn.call(get_rule_set, version)).text
    live = await turn.call(put_rule_set, {"property": chosen[0], "text": text})
    return put_rule_set.reply_to(live)


def _unread_in(prose: str, names: Iterable[str]) -> list[str]:
    rest = without_version(plain(prose))
    for name in sorted(names, key=len, reverse=True):
        whole = rf"(?<!\w){re.escape(plain(name))}(?!\w)"
        rest = re.sub(whole, ";", rest, flags=re.IGNORECASE | re.ASCII)
    return _PUTS_LIVE.unread(rest)


async def _properties(bid: Bid, turn: AgentTurn) -> tuple[list[str], list[str], ScopeReading]:
    """The account's properties, and the ones that are meant. One may have rules but no day yet."""
    prose = "\n".join(split_rules(text)[0] for text in (turn.request.message, bid.earlier))
    committed = (await turn.call(list_hotel_properties)).items
    scope = read_scope(replace(turn.request, message=prose[:MAX_CHARACTERS]), committed)
    known = sorted({*(k.property for k in committed), *turn.actor.own_properties()})
    by_name = [term.name for term in scope.wording.claimed if term.kind == "hotel"]
    chosen = named(prose, known) or by_name or unknown_codes(prose, prose.lower(), ())
    if not chosen and mentions("default_property", prose):
        chosen = [DEFAULT_PROPERTY]
    return known, chosen or list(scope.properties), scope


def _registered(prose: str, properties: list[str], turn: AgentTurn) -> ProposedRules | None:
    """A registered rule set, if the message names it or no other could be meant."""
    offered = {
        name: ProposedRules.model_validate(definition)
        for name, definition in turn.registered("rule").items()
    }
    fitting = [offered[name] for name in named(prose, offered)] or [
        rules
        for rules in offered.values()
        if rules.property in properties
        or (not properties and turn.actor.holds(revenue_role(rules.property)))
    ]
    return fitting[0] if len(fitting) == 1 else None


async def _attached_text(turn: AgentTurn) -> str | None:
    if len(ids := turn.request.context.attachment_ids) != 1:
        return None
    receipt = await turn.ask(GetReceipt(artifact_id=ids[0], revision=1))
    if receipt.file.size > MAX_RULES_BYTES:
        raise InvalidRules(
            Text("A rule set has at most {limit:number} bytes.", limit=MAX_RULES_BYTES)
        )
    await turn.read_file(receipt.file, sink := io.BytesIO())
    try:
        return sink.getvalue().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidRules(Text("The rule set is not UTF-8 text. Save it as UTF-8.")) from None
