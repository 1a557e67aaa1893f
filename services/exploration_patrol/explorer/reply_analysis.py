"""Classifies what a reply asks for: a fact, a choice, a yes, or nothing."""

from difflib import SequenceMatcher
from functools import cached_property

from exploration_patrol.explorer.lexicon import has
from exploration_patrol.explorer.question_matcher import FactRequest, QuestionMatcher


class ReplyAnalysis(QuestionMatcher):
    @cached_property
    def is_known_fallback(self) -> bool:
        return any(_alike(self.text, known) for known in self.state.fallbacks)

    @cached_property
    def is_fallback(self) -> bool:
        learned = self.is_known_fallback and not self._asks_clearly and not self.options
        return learned or self.has("fallback")

    @property
    def _asks_clearly(self) -> bool:
        """A target may answer nonsense with its first question, which is then not a fallback."""
        if (ask := self.matched) is None:
            return False
        return ask.sure or not (has("yes_or_no", ask.question) or has("keyword", ask.question))

    @cached_property
    def ask(self) -> FactRequest | None:
        """The facts that the reply asks for. In doubt it is None, and `wants_a_yes` applies."""
        if self.is_known_fallback:
            return self.matched if self._asks_clearly else None
        if self.matched or not self.guessed:
            return self.matched
        # In a fallback reply, only a question that was seen before asks for a fact.
        earlier = {*self.state.meanings, *(question for question, _ in self.state.misses)}
        return self.guessed if not self.is_fallback or self.guessed.question in earlier else None

    @property
    def asks_by_name(self) -> bool:
        """Whether it asks for a fact as a form would. Small talk asks "why" about anything."""
        ask = self.ask
        if ask is None or has("why", ask.question):
            return False
        return ask.basis == "named" or bool(ask.facts[0].asked_by(ask.question))

    @cached_property
    def wants_a_yes(self) -> bool:
        """Whether anything said next might be taken for consent."""
        said = bool(self.state.said)
        if self.ask:
            return False
        if self.has("confirmation") or any(has("confirmation", o.text) for o in self.options):
            return said or len(self.options) < 3
        if self.is_fallback and not self.is_recap:
            return False
        if self.options:
            return bool(self.echoes)
        if self.has("keyword") and said:
            return not self.has("done")
        questions = [s for s in self.requests if "?" in s and not has("closing", s)]
        if any(not has("open_question", question) for question in questions):
            return True
        return self.is_recap and (bool(questions) or not self.has("done"))

    @property
    def offers_an_extra(self) -> bool:
        """Whether it offers an optional extra, before the target has enough facts to commit."""
        on_the_way = self.wants_a_yes and self.state.unsaid and not self.echoes
        commits = self.has("commitment") or self.has("wants_a_no") or self.options
        return bool(on_the_way and not commits) and self.has("extra")

    @property
    def explains(self) -> bool:
        """Whether it gives a reason beside its question, which it did not give the first time."""
        preambles = self.state.preambles.get(self.ask.facts[0].label, ()) if self.ask else ()
        remarks = [s for s in self.sentences if s not in self.requests]
        new = [remark for remark in remarks if remark not in preambles or has("format", remark)]
        new = [remark for remark in new if not (self.ask and self.ask.question in remark)]
        return self.is_refusal or any(not has("acknowledgement", remark) for remark in new)

    @cached_property
    def gist(self) -> str:
        """What stays the same when a target repeats itself with another preamble."""
        if self.ask:
            return self.ask.question
        return " ".join(option.text for option in self.options) or self.text


def _alike(one: str, other: str) -> bool:
    return SequenceMatcher(None, one[:400], other[:400]).ratio() > 0.85
