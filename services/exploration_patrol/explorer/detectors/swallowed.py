"""Detects a field whose value is a sentence of the user's, and not the value in that sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from counterfoil_contracts.i18n import Text
from counterfoil_text.normalize import blank
from exploration_patrol.explorer.copies import Copy, copies, word_count
from exploration_patrol.explorer.detectors.detection import Detection, label_text, quoted
from exploration_patrol.explorer.facts import NAMED, GoalFact
from exploration_patrol.explorer.layout import as_fields, is_label, lead_of
from exploration_patrol.explorer.lexicon import find, fold, has, terms
from exploration_patrol.explorer.phrases import claimed_phrases
from exploration_patrol.explorer.question_matcher import FactRequest
from exploration_patrol.explorer.transcript import Transcript, TranscriptTurn

_VALUE_END = re.compile(r"[ ,]*(?:$|[\n.。;|/)\"」]|[^\n,.:]{1,20}:)")
_IN_A_WORD = re.compile(r"[a-z0-9]{2}")
_FULL_STOP = re.compile(r"[.。!?]")
_SENTENCE_END = re.compile(r"[.。!?]|\n(?![^\n:]{1,25}:)")


@dataclass(frozen=True)
class Swallowed:
    said: TranscriptTurn
    field: GoalFact | None
    """None if the reply doesn't show which fact's place the sentence took."""
    stated: str
    is_free_text: bool
    """A note or a description may rightly hold any sentence."""


def swallowed(transcript: Transcript, turn: TranscriptTurn) -> Iterator[Swallowed]:
    if turn.analysis.is_broken or turn.analysis.is_fallback:
        return
    text = as_fields(turn.analysis.text)
    for said in transcript.turns[: transcript.turns.index(turn) + 1]:
        if said.move.act not in ("nonsense", "open", "answer", "correct", "nudge"):
            continue
        found = (
            _Suspect(transcript, said, turn, text, c) for c in copies(fold(said.move.text), text)
        )
        if each := next((each for each in found if each.is_a_value), None):
            stated = text[each.copy.start : each.copy.end]
            yield Swallowed(said, each.field, turn.analysis.as_written(stated), each.is_free_text)


def swallowed_sentences(transcript: Transcript) -> Iterator[Detection]:
    for turn in transcript.real_turns:
        for each in (each for each in swallowed(transcript, turn) if not each.is_free_text):
            shown = [turn] if each.said is turn else [each.said, turn]
            stated = quoted(each.stated)
            if each.field:
                label = label_text(each.field.label, transcript)
                summary = Text("took my words {stated} as my {label}", stated=stated, label=label)
            else:
                summary = Text("took my words {stated} as a value", stated=stated)
            subject = each.field.label if each.field else each.said.move.act
            yield Detection("swallowed_sentence", subject, summary, shown)


@dataclass(frozen=True)
class _Suspect:
    """Words that the user `said`, where a later reply, or the next one, has them too."""

    transcript: Transcript
    said: TranscriptTurn
    turn: TranscriptTurn
    text: str
    copy: Copy

    @property
    def is_a_value(self) -> bool:
        if not word_count(self._frame) or not (self.copy.from_start or self.copy.to_end):
            return False
        if self._is_labelled:
            return self._is_the_users or self._fills_the_field
        return self._is_the_users and self._replaces_a_fact and self._is_kept

    @cached_property
    def field(self) -> GoalFact | None:
        """The fact that the target was asking for, or else the one whose label leads the copy."""
        if self.said.move.act == "answer":
            return self.said.move.facts[0]
        if self._pending and self._pending.basis != "blind":
            return self._pending.facts[0]
        return next(filter(self._names, self._missing), None)

    @property
    def _pending(self) -> FactRequest | None:
        before = self.transcript.before(self.said)
        return before.analysis.ask if before else None

    @property
    def is_free_text(self) -> bool:
        field, before = self.field, self.transcript.before(self.said)
        question = " ".join(before.analysis.requests[-1:]) if before else ""
        if field and (field.kind != "text" or field.concept) and not field.is_free_text:
            return False
        if field and field.is_address:
            return self.said.move.act == "answer"
        return bool(field and field.is_free_text) or has("free_text", f"{question} {self._lead}")

    @cached_property
    def _lead(self) -> str:
        return lead_of(self.text, self.copy.start)

    @cached_property
    def _parts(self) -> list[str]:
        """The copied words before and after the value that the message gave."""
        message, source = fold(self.said.move.text), self.copy.source
        for fact in self.said.move.facts:
            # "Label: value" is no sentence, and the target may well write the same.
            if label := find(fact.label, message):
                message = blank(message, *label.span())
        values = (find(fact.value, message) for fact in self.said.move.facts)
        spans = sorted(value.span() for value in values if value)
        if not spans:
            return [message[source]]
        (start, _), (_, end) = spans[0], spans[-1]
        return [
            message[source.start : min(start, source.stop)],
            message[max(end, source.start) : source.stop],
        ]

    @property
    def _frame(self) -> str:
        """The copied words that are neither a value nor its label."""
        move = self.said.move
        is_bare = move.act == "answer" and not move.framed
        return "" if is_bare else " ".join(self._parts)

    @property
    def _has_the_value(self) -> bool:
        copied = self.text[self.copy.start : self.copy.end]
        return any(fact.is_in(copied) for fact in self.said.move.facts)

    @property
    def _is_the_users(self) -> bool:
        """Whether the copy is more than a target might write in its own words."""
        copy, words = self.copy, word_count(self._frame)
        if self.said.move.act == "nonsense":
            return copy.from_start and words >= 1
        if self.said.move.act == "correct":
            return copy.from_start and words >= 1 and has("correcting", self._frame)
        if self.said.move.act != "answer":
            is_long = copy.is_whole or (copy.from_start and words >= 3)
            return is_long and has("first_person", self._frame)
        before, after = word_count(self._parts[0]), word_count(self._parts[-1])
        if (copy.is_whole and after) or (copy.from_start and has("first_person", self._frame)):
            return words >= 1
        if before:
            holds_enough = self._has_the_value or self._is_cut_in_a_word or words >= 2
            is_unlikely = self._is_cut_in_a_word or (after and self.turn is not self.said)
            is_in_place = is_label(self._lead) or has("before_a_value", self._lead)
            return (
                copy.from_start
                and holds_enough
                and bool(is_unlikely or is_in_place or self._keeps_its_capital)
            )
        # A target may thank the user after a value, but not in the middle of its summary.
        rest = _SENTENCE_END.split(self.text[copy.end :])[0]
        is_as_typed = fold(self.said.move.text)[copy.source] == self.text[copy.start : copy.end]
        goes_on = any(fact.is_in(rest) for fact in self.turn.held if fact != self.field)
        return self._has_the_value and is_as_typed and goes_on

    @property
    def _is_labelled(self) -> bool:
        return is_label(self._lead) and self.field is not None and self._names(self.field)

    @property
    def _fills_the_field(self) -> bool:
        """After the field's own label, less is enough: the whole message, or its first words."""
        copy, act = self.copy, self.said.move.act
        if act == "answer":
            return copy.from_start and (self._has_the_value or self._ends_the_value)
        is_enough = copy.is_whole or word_count(self._frame) >= 2
        if act == "correct" and copy.to_end and self._has_the_value:
            is_enough = word_count(self._frame) >= 1
        elif not (copy.from_start and self._ends_the_value):
            is_enough = copy.is_whole
        return is_enough and self.field in self._missing

    @property
    def _ends_the_value(self) -> bool:
        return self._is_cut_in_a_word or _VALUE_END.match(self.text, self.copy.end) is not None

    @property
    def _is_cut_in_a_word(self) -> bool:
        """As a field of limited length would cut it, after its first word."""
        message, source = fold(self.said.move.text), self.copy.source
        edge = message[source.stop - 1 : source.stop + 1]
        return word_count(message[source]) >= 2 and _IN_A_WORD.fullmatch(edge) is not None

    @property
    def _keeps_its_capital(self) -> bool:
        """A target's own words have no capital in the middle of a sentence."""
        first_words = re.escape(self.said.move.text[: self.copy.source.stop])
        return (
            re.search(rf"[a-z] (?=[A-Z](?! )){first_words}", self.turn.analysis.reply) is not None
        )

    def _names(self, fact: GoalFact) -> bool:
        label = self._lead.strip(" :\"'「[]【】-*")
        if has("quoting", self._lead) and not fact.asked_by(label) >= NAMED:
            return False
        words = " ".join(label.split()[-2:])
        pending = self._pending
        question = pending.question if pending and pending.facts[0].label == fact.label else ""
        asked = terms(words) & terms(question or self.transcript.question_for(fact.label))
        return max(fact.asked_by(label), fact.asked_by(words.split(" ")[-1])) >= NAMED or bool(
            asked
        )

    @cached_property
    def _missing(self) -> list[GoalFact]:
        """The facts that the reply doesn't state outside the copy."""
        state = self.turn.analysis.state
        rest = self.text.replace(self.text[self.copy.start : self.copy.end], " ")
        return [fact for fact in (*state.unsaid, *state.said) if not fact.is_in(rest)]

    @property
    def _replaces_a_fact(self) -> bool:
        """A target may repeat a message beside the value that it rightly took from it."""
        if has("quoting", self._lead):
            return False
        if self.field:
            return any(fact.label == self.field.label for fact in self._missing)
        is_other_field = is_label(self._lead) and not has("before_a_value", self._lead.rstrip(": "))
        return bool(self._missing) and not (
            is_other_field
            or any(fact.is_free_text and not fact.is_address for fact in self._missing)
        )

    @property
    def _is_kept(self) -> bool:
        """Whether the reply sums up or moves on. A target that only chats repeats messages too."""
        analysis, is_next = self.turn.analysis, self.turn is self.said
        is_in_place = has("before_a_value", self._lead)
        if not (self.field or any(turn.analysis.asks_by_name for turn in self.transcript.turns)):
            return is_in_place and not is_next and analysis.has("consent")
        paragraph = _FULL_STOP.split(self.text[: self.copy.start])[-1]
        if has("quoting", paragraph) and not is_in_place:
            return False
        if is_next and analysis.is_refusal:
            return False
        if any(fact not in self.said.move.facts for fact in analysis.echoes) and not analysis.ask:
            return self.field is not None or is_in_place or not is_next
        if analysis.has("consent") or claimed_phrases(self.transcript, self.turn):
            return not is_next or (is_in_place and self.field is not None)
        return self._moves_on and not self._is_stated_later

    @property
    def _moves_on(self) -> bool:
        """Whether it uses the words as the value, as "Thanks, My name is Alice. When?" does."""
        ask, before = self.turn.analysis.ask, self.transcript.before(self.said)
        if not (self.field and ask and before and before.analysis.asks_by_name):
            return False
        is_in_quotes = self._lead.endswith(('"', "'", "「"))
        is_another = ask.facts[0].label != self.field.label and self.turn.analysis.asks_by_name
        return is_another and not is_in_quotes

    @property
    def _is_stated_later(self) -> bool:
        """A later summary shows what the target kept, and is judged by itself."""
        later = self.transcript.turns[self.transcript.turns.index(self.turn) + 1 :]
        return any(turn.analysis.is_recap for turn in later)
