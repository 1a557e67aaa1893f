"""Detects faults in a reply's own text: empty, a raw error, the wrong language, a wrong answer."""

import re
from collections.abc import Iterator

from counterfoil_contracts.i18n import Language, Text
from counterfoil_text.language import language_of
from exploration_patrol.explorer.detectors.detection import Detection, quoted
from exploration_patrol.explorer.lexicon import CUES, fold
from exploration_patrol.explorer.phrases import says, unsaid_phrases
from exploration_patrol.explorer.transcript import Transcript

_HAN = re.compile(r"[\u4e00-\u9fff]")
_OTHER_SCRIPTS = re.compile(r"[\u0370-\u06ff\u0900-\u0e7f\u3040-\u30ff\uac00-\ud7af]")
_WORD = re.compile(r"(?<![\w@./-])[A-Za-z][a-z]+(?![\w@/-])", re.ASCII)


def broken_replies(transcript: Transcript) -> Iterator[Detection]:
    written = ""
    for turn in transcript.turns:
        written += f"\n{fold(turn.move.text)}"
        message = quoted(turn.move.text)
        if turn.analysis.is_empty:
            subject = ", ".join(fact.label for fact in turn.move.facts) or turn.move.act
            yield Detection(
                "empty_reply", subject, Text("said nothing to {message}", message=message), [turn]
            )
        errors = (match[0] for match in CUES["raw_error"].finditer(turn.analysis.text))
        if error := next((error for error in errors if error not in written), None):
            summary = Text(
                "answered {message} with {reply}",
                message=message,
                reply=quoted(turn.analysis.reply),
            )
            yield Detection("raw_error", re.sub(r"\d+", "0", error), summary, [turn])


def wrong_language(transcript: Transcript) -> Iterator[Detection]:
    language = transcript.scenario.language
    for turn in transcript.real_turns:
        if turn.analysis.is_broken or language_of(turn.move.text, language) != language:
            continue
        texts = [turn.analysis.reply]
        # A question in the wrong language is enough, if it is longer than a term such as "SKU?".
        if len(asked := " ".join(turn.analysis.requests)) > (6 if language == "en" else 20):
            texts.append(asked)
        own = "|".join(re.escape(fact.value) for fact in turn.held) or "$"
        if any(_is_foreign(re.sub(own, " ", t, flags=re.IGNORECASE), language) for t in texts):
            reply = quoted(turn.analysis.reply)
            summary = (
                Text("answered my Chinese with {reply}", reply=reply)
                if language == "zh"
                else Text("answered my English with {reply}", reply=reply)
            )
            yield Detection("wrong_language", language, summary, [turn])


def wrong_answers(transcript: Transcript) -> Iterator[Detection]:
    goal, real = transcript.scenario.goal, transcript.real_turns
    # The goal's phrases apply to its own facts, and may not hold for made-up ones.
    if not real or any(fact.made_up and fact.kind == "code" for fact in real[-1].held):
        return
    for phrase in goal.must_not_say:
        for turn in real:
            quotes_me = fold(phrase) in fold(turn.move.text) and turn.analysis.is_fallback
            if says(phrase, turn.analysis.text) and not quotes_me:
                summary = Text("said {phrase}", phrase=quoted(phrase))
                yield Detection("wrong_answer", phrase, summary, [turn])
    if any(f.made_up and not f.is_sample for f in real[-1].held) or not _finished_answering(
        transcript
    ):
        return
    last = next((t for t in reversed(real) if not t.analysis.is_fallback), real[-1])
    for phrase in unsaid_phrases(transcript):
        summary = Text("never said {phrase}", phrase=quoted(phrase))
        yield Detection("wrong_answer", phrase, summary, [last])


def _finished_answering(transcript: Transcript) -> bool:
    """Whether the target came to the end of its answer, on a path that the goal had chosen."""
    if not transcript.of("open", "choose") or any(not t.move.facts for t in transcript.of("guess")):
        return False
    last = transcript.turns[-1]
    if transcript.ending in ("reached", "wrong_result"):
        return True
    if transcript.ending in ("finished", "unfounded"):
        return last.move.act not in ("guess", "decline") and not last.move.framed
    # A complete answer to a question may end in an offer, or in another question.
    is_question = (
        transcript.scenario.goal.text.endswith(("?", "？")) and not transcript.scenario.goal.facts
    )
    answers = len(last.analysis.sentences) > len(last.analysis.requests) and last.move.plain
    offers = transcript.ending == "confirmation" and not last.analysis.has("confirmation")
    return is_question and answers and offers


def _is_foreign(reply: str, language: Language) -> bool:
    if reply.isupper() and len(reply.split()) > 2:  # a shorter one may be a code
        reply = reply.lower()
    chinese, words = len(_HAN.findall(reply)) / 1.5, _WORD.findall(reply)
    if len(_OTHER_SCRIPTS.findall(reply)) > max(chinese, len(words), 3):
        return True
    if language == "zh":
        return len(words) >= (3 * chinese or 1) and fold(reply).strip(".! ") != "ok"
    foreign = len({match[0] for match in CUES["foreign"].finditer(fold(reply))})
    return chinese >= max(3 * len(words), 1) or foreign >= max(2, len(words) / 5)
