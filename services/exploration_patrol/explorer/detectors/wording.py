"""Replies that are wrong by their own words."""

import re
from collections.abc import Iterator

from counterfoil_contracts.i18n import Language
from counterfoil_text.language import language_of
from exploration_patrol.explorer.detectors.sighting import Sighting, quoted
from exploration_patrol.explorer.outcome import says, unsaid_phrases
from exploration_patrol.explorer.trail import Trail
from exploration_patrol.explorer.words import CUES, fold

_NAMES = {"en": "English", "zh": "Chinese"}
_HAN = re.compile(r"[\u4e00-\u9fff]")
_OTHER_SCRIPTS = re.compile(r"[\u0370-\u06ff\u0900-\u0e7f\u3040-\u30ff\uac00-\ud7af]")
_WORD = re.compile(r"(?<![\w@./-])[A-Za-z][a-z]+(?![\w@/-])", re.ASCII)


def broken_replies(trail: Trail) -> Iterator[Sighting]:
    written = ""
    for exchange in trail.exchanges:
        written += f"\n{fold(exchange.move.text)}"
        to = quoted(exchange.move.text)
        if exchange.reading.is_empty:
            subject = ", ".join(fact.label for fact in exchange.move.facts) or exchange.move.act
            yield Sighting("empty_reply", subject, f"said nothing to {to}", [exchange])
        errors = (match[0] for match in CUES["raw_error"].finditer(exchange.reading.text))
        if error := next((error for error in errors if error not in written), None):
            summary = f"answered {to} with {quoted(exchange.reading.reply)}"
            yield Sighting("raw_error", re.sub(r"\d+", "0", error), summary, [exchange])


def wrong_language(trail: Trail) -> Iterator[Sighting]:
    language = trail.scenario.language
    for exchange in trail.in_earnest:
        if exchange.reading.is_broken or language_of(exchange.move.text, language) != language:
            continue
        texts = [exchange.reading.reply]
        # A question in the wrong language is enough, if it is longer than a term such as "SKU?".
        if len(asked := " ".join(exchange.reading.requests)) > (6 if language == "en" else 20):
            texts.append(asked)
        own = "|".join(re.escape(fact.value) for fact in exchange.held) or "$"
        if any(_is_foreign(re.sub(own, " ", t, flags=re.IGNORECASE), language) for t in texts):
            summary = f"answered my {_NAMES[language]} with {quoted(exchange.reading.reply)}"
            yield Sighting("wrong_language", language, summary, [exchange])


def wrong_answers(trail: Trail) -> Iterator[Sighting]:
    goal, earnest = trail.scenario.goal, trail.in_earnest
    # What is right for the goal's own facts need not be right for others.
    if not earnest or any(fact.made_up and fact.kind == "code" for fact in earnest[-1].held):
        return
    for phrase in goal.must_not_say:
        for exchange in earnest:
            quotes_me = fold(phrase) in fold(exchange.move.text) and exchange.reading.is_fallback
            if says(phrase, exchange.reading.text) and not quotes_me:
                yield Sighting("wrong_answer", phrase, f"said {quoted(phrase)}", [exchange])
    if any(f.made_up and not f.is_sample for f in earnest[-1].held) or not _had_its_say(trail):
        return
    last = next((e for e in reversed(earnest) if not e.reading.is_fallback), earnest[-1])
    for phrase in unsaid_phrases(trail):
        yield Sighting("wrong_answer", phrase, f"never said {quoted(phrase)}", [last])


def _had_its_say(trail: Trail) -> bool:
    """Whether the target came to the end of its answer, on a path that the goal had chosen."""
    if not trail.of("open", "choose") or any(not e.move.facts for e in trail.of("guess")):
        return False
    last = trail.exchanges[-1]
    if trail.ending in ("reached", "finished"):
        return trail.ending == "reached" or last.move.act not in ("guess", "decline")
    # A question's answer may well end in an offer, or a question back.
    is_question = trail.scenario.goal.text.endswith(("?", "？")) and not trail.scenario.goal.facts
    answers = len(last.reading.sentences) > len(last.reading.requests) and last.move.plain
    offers = trail.ending == "confirmation" and not last.reading.has("confirmation")
    return is_question and answers and offers


def _is_foreign(reply: str, language: Language) -> bool:
    if reply.isupper() and len(reply.split()) > 2:  # or it is a code
        reply = reply.lower()
    chinese, words = len(_HAN.findall(reply)) / 1.5, _WORD.findall(reply)
    if len(_OTHER_SCRIPTS.findall(reply)) > max(chinese, len(words), 3):
        return True
    if language == "zh":
        return len(words) >= (3 * chinese or 1) and fold(reply).strip(".! ") != "ok"
    foreign = len({match[0] for match in CUES["foreign"].finditer(fold(reply))})
    return chinese >= max(3 * len(words), 1) or foreign >= max(2, len(words) / 5)
