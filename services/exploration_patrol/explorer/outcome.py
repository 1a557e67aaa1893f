"""Decides how a conversation ended. Without evidence that the target did the task, it did not."""

from functools import cached_property
from itertools import pairwise
from typing import Literal

from exploration_patrol.explorer.copies import own_words
from exploration_patrol.explorer.facts import GoalFact, facts_of
from exploration_patrol.explorer.lexicon import CUES, fold, has
from exploration_patrol.explorer.mentions import mentions
from exploration_patrol.explorer.nonsense import NonsenseReplies
from exploration_patrol.explorer.phrases import claimed_phrases, says, unsaid_phrases
from exploration_patrol.explorer.transcript import Transcript, TranscriptTurn

Ending = Literal["reached", "stopped_at_summary", "handed_off", "not_reached"]
"""How a conversation ended. `stopped_at_summary` is at a correct one, which it may not confirm."""


def ending_of(transcript: Transcript) -> Ending:
    if transcript.ending == "reached" and not unsaid_phrases(transcript):
        return "reached"
    if transcript.ending == "confirmation" and _Evidence(transcript).awaits_consent:
        return "stopped_at_summary"
    return "handed_off" if transcript.ending == "hand_off" else "not_reached"


def shows_success(transcript: Transcript) -> bool:
    """Whether the last reply claims success, and a target that only chats would not have."""
    phrases = claimed_phrases(transcript, transcript.turns[-1])
    return any(map(_Evidence(transcript).supports, phrases))


class _Evidence:
    """What a conversation shows of the target: that it took the facts, or that it only chats."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript, self._last = transcript, transcript.turns[-1]
        self._goal = transcript.scenario.goal
        self._labels = {*facts_of(self._goal)}
        opening = {fact.label for turn in transcript.of("open") for fact in turn.move.facts}
        self._to_ask = self._labels - opening
        self._messages = [fold(turn.move.text) for turn in transcript.turns]
        self._nonsense = NonsenseReplies(transcript)

    def supports(self, phrase: str) -> bool:
        turns = self._transcript.real_turns
        if phrase not in self._goal.success:  # it is part of an answer, which any reply may give
            return not (self._only_echoes(phrase, turns) or self._nonsense.state([phrase]))
        if self._recalls_the_facts:
            return True
        if self._only_echoes(phrase, [self._last]) or self._nonsense.state(self._goal.success):
            return False
        if self._asked_for_most or self._declines(phrase):
            return True
        is_too_soon = any(
            turn.analysis.state.unsaid and says(phrase, turn.analysis.text) for turn in turns[:-1]
        )
        return self._has_enough_facts and not (is_too_soon or self._nonsense.agree)

    @property
    def awaits_consent(self) -> bool:
        """Whether the last reply asks to go ahead with the task. "Are you sure?" may be chat."""
        analysis = self._last.analysis
        own = self._own(self._last) + " ".join(option.text for option in analysis.options)
        asks_for_consent = has("consent", own) or has("keyword", own)
        has_every_fact = not analysis.state.unsaid
        if self._recalls_the_facts:
            return asks_for_consent or has_every_fact or bool(analysis.echoes)
        if self._nonsense.ask_to_confirm or self._nonsense.agree:
            return False
        if self._asked_for_most and (asks_for_consent or has_every_fact):
            return True
        if not (self._asked_for_most or self._has_enough_facts):
            return False
        if has_every_fact and (asks_for_consent or (self._nonsense.refuse and analysis.is_recap)):
            return True
        # A task bot may ask "Paris, is that right?" before it has every fact.
        checks_a_value = analysis.echoes and has("confirmation", CUES["doubt"].sub("", own))
        return bool(checks_a_value) and self._nonsense.refuse

    def _declines(self, phrase: str) -> bool:
        """A goal may accept "There is no data yet" as its outcome, which needs no facts."""
        stating = (each for each in self._last.analysis.sentences if says(phrase, each))
        denials = (each for each in stating if has("denial", each) and not has("assent", each))
        return self._nonsense.refuse and any(denials)

    def _only_echoes(self, phrase: str, turns: list[TranscriptTurn]) -> bool:
        """A phrase that the user said first is evidence only in a reply that adds something."""
        if not any(says(phrase, message) for message in self._messages):
            return False
        if self._recalls_the_facts or self._asked_for_most:
            return False
        said = {mention.text for message in self._messages for mention in mentions(message)}
        for turn in (turn for turn in turns if says(phrase, turn.analysis.text)):
            own = self._own(turn)
            rest = own.replace(fold(phrase), " ")
            has_news = any(mention.text not in said for mention in mentions(rest))
            if has_news or has("done", rest) or has("result", own):
                return False
            if says(phrase, own) and self._nonsense.refuse and self._answered:
                return False
        return True

    @cached_property
    def _recalls_the_facts(self) -> bool:
        """Whether a reply gave back values from an earlier message, as a summary does."""
        if self._nonsense.repeat_it and not self._asked:
            return False
        for turn in self._transcript.real_turns:
            echoes = {fact.label for fact in turn.analysis.echoes} & self._labels
            if len(echoes) < 2 or echoes <= {fact.label for fact in turn.move.facts}:
                continue
            is_whole = echoes == self._labels and not turn.analysis.has("quoting")
            if is_whole or self._asked or (self._nonsense.refuse and self._answered):
                return True
        return False

    @cached_property
    def _answered(self) -> list[tuple[GoalFact, TranscriptTurn]]:
        """The facts that the target accepted, each with the turn whose reply it answered."""
        return [
            (fact, asking)
            for asking, turn in pairwise(self._transcript.turns)
            if turn.move.act in ("answer", "guess") and not turn.analysis.is_fallback
            for fact in turn.move.facts
            if fact.label in self._labels and fact in turn.held
            if asking.analysis.ask or fact.asked_by(self._own(asking))
        ]

    @cached_property
    def _asked(self) -> set[str]:
        """The labels of the facts that the target asked for recognisably, in words of its own."""
        return {fact.label for fact, asking in self._answered if self._asks_for(fact, asking)}

    def _asks_for(self, fact: GoalFact, turn: TranscriptTurn) -> bool:
        ask = turn.analysis.ask
        if ask and fact not in turn.held and fact.is_in(turn.analysis.text):
            return True  # it offers the value as a choice
        question = own_words(ask.question, self._messages) if ask else self._own(turn)
        return bool(fact.asked_by(question)) and not has("why", question)

    @property
    def _asked_for_most(self) -> bool:
        return len(self._asked) >= max(2, len(self._to_ask) / 2)

    @property
    def _has_enough_facts(self) -> bool:
        """A target that says when it is lost may ask in any words, and may not need every fact."""
        is_listening = self._nonsense.refuse and bool(self._answered)
        return is_listening or len(self._asked) * 2 >= len(self._to_ask)

    def _own(self, turn: TranscriptTurn) -> str:
        return own_words(turn.analysis.body, self._messages)
